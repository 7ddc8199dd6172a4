import pytest

from hub_checks.flows.updating.short_rules import merge

LONG = b"# Role\n\n## Rules\n\n- A long one,\n  on two lines.\n- A long second.\n\n## Tools\n\n- Slack.\n"
SHORT = b"# Role\n\n## Rules\n\n- First.\n- Second.\n\n## Tools\n\n- Search.\n"


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("mine", "merged", "kept"),
    [
        (LONG, SHORT, []),
        (LONG + b"Mine \xff.\n", SHORT + b"Mine \xff.\n", []),
        (LONG.replace(b"Role", b"My role"), SHORT.replace(b"Role", b"My role"), []),
        (LONG.replace(b"- A long s", b"- Mine.\n- A long s"), SHORT.replace(b"d.\n", b"d.\n- Mine.\n"), []),
        (
            LONG.replace(b"## T", b"## Own\n\nMine.\n\n## T"),
            SHORT.replace(b"## T", b"## Own\n\nMine.\n\n## T"),
            [],
        ),
        (
            LONG.replace(b"second", b"last"),
            LONG.replace(b"second", b"last").replace(b"Slack", b"Search"),
            ["Rules"],
        ),
        (LONG.partition(b"## Tools")[0], SHORT.partition(b"## Tools")[0], []),
        (b"All my own.\n", b"All my own.\n", []),
    ],
)
def test_the_owners_edits_survive_and_the_rest_is_shortened(mine, merged, kept, ending):
    assert merge(mine.replace(b"\n", ending), LONG, SHORT) == (merged.replace(b"\n", ending), kept)
