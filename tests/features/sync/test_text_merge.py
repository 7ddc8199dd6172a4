import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub_checks.features.sync.text_merge import CLASH, merge
from hub_checks.model.notes.state_parser import parse

PATHS = st.sampled_from(["ops/x/STATE.md", "ops/x/note.md", "journal/2027-01-01.md"])
# Few distinct lines, so that sides repeat each other and the base.
COMMON = st.sampled_from(
    ["## Live", "## Open", "**Open**", "### Sub", "", "- a", "- b", "  - nested", "text", "```", "---"]
)
LINES = st.lists(COMMON | st.from_regex(r"(- |  - |)[c-k]{2}", fullmatch=True), max_size=14)


@st.composite
def edited(draw, base, label):
    lines = list(base)
    for number in range(draw(st.integers(0, 5))):
        at = draw(st.integers(0, len(lines)))
        new = draw(
            st.lists(
                COMMON | st.sampled_from([f"- {label}{number}", f"  {label}{number}", f"## {label}"]),
                max_size=2,
            )
        )
        lines[at : at + draw(st.integers(0, 3))] = new
    return lines


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def merged(base, ours, theirs, path="ops/x/STATE.md"):
    return merge(path, *(None if side is None else side.encode() for side in (base, ours, theirs))).decode()


@settings(max_examples=600)
@given(st.data(), PATHS, LINES, st.booleans())
def test_a_merge_never_drops_a_line_that_either_side_added(data, path, base, has_base):
    ours, theirs = data.draw(edited(base, "ours")), data.draw(edited(base, "theirs"))
    result = merge(path, text(base) if has_base else None, text(ours), text(theirs))
    if result is None:
        assert not has_base  # Both files are then kept whole.
        return
    lines = set(result.decode().split("\n"))
    assert (set(ours) | set(theirs)) - set(base if has_base else []) <= lines
    assert lines <= {*ours, *theirs, "", f"- {CLASH}", f"# {CLASH}"}


@given(st.data(), PATHS, LINES)
def test_an_edit_against_no_edit_or_the_same_edit_is_that_edit(data, path, base):
    side = text(data.draw(edited(base, "new")))
    assert merge(path, text(base), side, text(base)) == side
    assert merge(path, text(base), text(base), side) == side
    assert merge(path, text(base), side, side) == side


BASE = "Updated: 2027-01-01\n\n## Live\n- build 1\n\n## Open\n- one\n- two\n\n## Waiting on\n"


def test_state_merges_by_section_and_item():
    ours = (
        BASE.replace("01-01", "01-03").replace("- one\n", "").replace("build 1\n", "build 1\n- one\n")
        + "- legal\n"
    )
    theirs = (
        BASE.replace("01-01", "01-02").replace("- two", "- two, half done\n  - detail\n- three")
        + "- legal\n- vendor\n"
    )
    result = merged(BASE, ours, theirs)
    assert parse(result)[0] == {
        "Live": ["build 1", "one"],
        "Open": ["two, half done; detail", "three"],
        "Waiting on": ["legal", "vendor"],
    }
    assert result.count("Updated") == result.count("Updated: 2027-01-03") == 1


def test_a_real_clash_keeps_both_and_says_so():
    result = merged(BASE, BASE.replace("build 1", "build 2"), BASE.replace("build 1", "build 3"))
    assert parse(result)[0]["Live"] == [CLASH, "build 3", "build 2"]


@pytest.mark.parametrize("path", ["ops/x/STATE.md", "note.md"])
def test_neighbouring_edits_and_delete_against_edit_are_no_clash(path):
    assert "- 1\n- 2\n" in merged(BASE, BASE.replace("one", "1"), BASE.replace("two", "2"), path)
    result = merged(BASE, BASE.replace("- one\n", ""), BASE.replace("one", "1"), path)
    assert ("- 1\n" in result, CLASH in result) == (True, False)


def test_an_item_added_to_a_section_that_the_other_side_deleted_keeps_its_heading():
    result = merged(
        BASE, BASE.replace("## Open\n- one\n- two\n\n", ""), BASE.replace("two\n", "two\n- three\n")
    )
    assert parse(result)[0]["Open"] == ["three"]


def test_line_endings_and_a_bom_are_not_edits():
    ours = "\ufeff" + BASE.replace("one", "1").replace("\n", "\r\n")
    assert merged(BASE, ours, BASE.replace("two", "2").rstrip()) == ours[1:].replace("two", "2")


def test_front_matter_stays_front_matter():
    sides = (f"---\ndescription: {word}\n---\nBody\n" for word in "abc")
    assert merged(*sides, "memory/a.md").startswith(f"---\n# {CLASH}\ndescription: c\ndescription: b\n---")


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("## A\n- a\n## B\n- b\n", "## A\n- a\n- new\n", "## A\n- a\n- new\n## B\n- b\n"),
        ("## A\n- a\n## B\n- b\n", "## A\n- a\n### Sub\n- s\n", "## A\n- a\n### Sub\n- s\n## B\n- b\n"),
        ("## Renamed\n- a\n", "## A\n- a\n- new\n", "## Renamed\n- a\n- new\n"),
        ("Intro\n", "## A\n- a\n- new\n", "Intro\n## A\n- new\n"),
    ],
)
def test_an_added_line_stays_under_its_heading(ours, theirs, expected, swap):
    assert merged("## A\n- a\n", *((theirs, ours) if swap else (ours, theirs)), "memory/db.md") == expected


@pytest.mark.parametrize(
    "theirs", [BASE.replace("- one\n", "") + "- one\n", BASE.replace("one", "one\n  - but")]
)
def test_an_item_that_ends_up_in_two_places_is_a_clash(theirs):
    assert (
        merged(BASE, BASE.replace("- one\n", "").replace("build 1", "build 1\n- one"), theirs).count(CLASH)
        == 1
    )


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("distinct", [40_000, 3])
def test_a_long_table_with_many_edits_merges(distinct):
    rows = [f"row {number % distinct}" for number in range(40_000)]
    edited_rows = [f"{row},{number}" if number % 2 == 0 else row for number, row in enumerate(rows)]
    assert merge("t.csv", text(rows), text(edited_rows), text([*rows, "last"])) == text(
        [*edited_rows, "last"]
    )
