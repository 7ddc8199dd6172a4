import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.model.notes.code_table import parse

COLUMNS = {"Repo": "acme/infra", "Checkout": "~/my code/infra", "Default branch": "main", "CI": "a \\| b"}


@given(
    st.permutations(list(COLUMNS)),
    st.sampled_from(["{}", "`{}`", "**{}**", '"{}"']),
    st.sampled_from([str.upper, str.lower, "**{}**".format]),
    st.sampled_from(["| {} |", "|{}|", "  | {} |  ", "{}"]),
    st.sampled_from(["---", ":-:", "-"]),
    st.sampled_from(["## Code\n", "**Code**\n\n", "### Repositories\n\nOur repos:\n\n", ""]),
)
def test_any_way_of_typing_reads_like_the_tidy_one(order, cell, title, row, rule, heading):
    rows = [map(title, order), [rule] * len(order), [cell.format(COLUMNS[name]) for name in order]]
    text = heading + "\n".join(row.format(" | ".join(cells)) for cells in rows)
    assert parse(text) == [["acme/infra", "~/my code/infra", ""]]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("| (none yet) | |", []),
        ("| | |", []),
        ("| acme/api | — |", [["acme/api", "", ""]]),
        ("| acme/api (`main`) | ~/api (main clone) |", [["acme/api", "~/api", ""]]),
        (
            "| [api](https://example.com/acme/api) | at `~/a (1)` |",
            [["https://example.com/acme/api", "~/a (1)", ""]],
        ),
        ("| acme/api |", [["acme/api", "", ""]]),
        ("| [acme/api](https://example.com) | `~/a b` (old laptop) |", [["acme/api", "~/a b", ""]]),
        ("| acme/api (read only) | ~/a\\ b |", [["acme/api", "~/a b", ""]]),
        ("| acme/api | | checkout owned by `ops/ci-cd` |", [["acme/api", "", "ops/ci-cd"]]),
        ("| acme/api | (checkout owned by ops/ci-cd) |", [["acme/api", "", "ops/ci-cd"]]),
        (
            "| a/b | |\n\n| c/d | |\n\n| Machine | IP |\n|---|---|\n| box | |",
            [["a/b", "", ""], ["c/d", "", ""]],
        ),
    ],
)
def test_rows(row, expected):
    assert parse(f"## Code\n| Repo | Checkout |\n|---|---|\n{row}\n") == expected


def test_other_tables_and_examples_are_not_repos():
    example = "| Repo | Checkout |\n|---|---|\n| a/b | |\n"
    assert parse(f"## Services\n| Repo |\n|---|\n| docker |\n\n```\n{example}```\n<!--\n{example}-->") == []
