import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.model.notes import code_table
from hub_checks.model.notes.code_commands import Commands, read, with_commands

TABLE = """## Code

| Repo | Checkout | CI |
|---|---|---|
| acme/a | `~/a` | [[ci|CI]] |
| acme/b | |

More.
"""
LAYOUTS = [
    TABLE,
    "\ufeff" + TABLE.replace("\n", "\r\n"),
    f"<!--\n{TABLE}-->\n```\n{TABLE}```\n{TABLE}",
    "> Repo | Checkout\n> -|-\n> acme/a | ~/a\n> acme/b | ~/b",
    "| Repo | Checkout |\n|-|-|\n| acme/a | |\n\n<!-- Old. -->\n| acme/b | |",
    "| Test | Repo | Tests |\n|-|-|-|\n| - | acme/b | in CI only |\n| | acme/a |\n",
]


def test_a_table_gains_the_columns_and_keeps_the_rest():
    assert with_commands(TABLE, "acme/b", Commands("npm test", "npm ci")) == (
        "## Code\n\n| Repo | Checkout | CI | Test | Prepare | Bring |\n|---|---|---|---|---|---|\n"
        "| acme/a | `~/a` | [[ci|CI]] | | | |\n| acme/b | | | `npm test` | `npm ci` | |\n\nMore.\n"
    )


@given(st.sampled_from(LAYOUTS), st.text("ab |&*<>_-$'\"", min_size=1).map(lambda text: f"make {text}x"))
def test_a_command_reads_back_and_the_repos_stay(text, command):
    edited = with_commands(text, "acme/b", Commands(command))
    assert (read(edited, "acme/b"), read(edited, "acme/a")) == (Commands(command), Commands())
    assert code_table.parse(code_table.as_read(edited)) == code_table.parse(code_table.as_read(text))


@pytest.mark.parametrize("bring", ["`.env`, `data/*`", ".env, data/*"])
def test_a_row_written_by_hand(bring):
    text = f"| Repo | Test command | Prepare | Bring |\n|-|-|-|-|\n| a/b | make test | none | {bring} |"
    assert read(text, "a/b") == Commands("make test", "", (".env", "data/*"))


def test_a_list_of_repos_is_left_as_it_is():
    assert with_commands(text := "## Code\n- acme/a: ~/a\n", "acme/a", Commands("pytest")) == text
