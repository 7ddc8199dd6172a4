from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP

from hub_checks.base.errors import HubError
from hub_checks.model.notes.state_editor import edited, sections

TODAY = "2031-05-06"
DATED = f"Updated: {TODAY}\n"
FORMS = [
    "## Live\n- old one\n  more\n  - nested\n\n## Open\n- other\n",
    "**Live**\n1. old one\n\n**Open**\n1. other\n",
    "Live: old one\nOpen: other\n",
    "**Live:** old one\n\n**Open:** other",
    "- Live: old one\n- Open: other\n",
    "Live\n----\nold one\nwrapped\n\nOpen\n----\nother\n",
    "## Live\n| What | Since |\n|---|---|\n| old one | May |\n\n## Open\nother\n",
    "## Live\n<!-- a\n## Open\n-->\n- old one\n```\n## Open\n```\n## Open\n- other\n",
    "## Live\n### Web\n- old one\n## To do\n- [ ] other\n- [x] done\n",
    "---\nupdated: 2020-01-01\n---\n# App\n## LIVE\n* old one\n## Open\n* other\n",
    "\ufeff# App\r\n\r\n## Live\r\n- old one\r\n## Open\r\n- other\r\n",
]


@pytest.mark.parametrize("text", FORMS)
def test_every_form_can_be_added_to_removed_from_and_replaced(text):
    before = sections(text)
    added = edited(text, "Live", ["new"], [], TODAY)
    assert sorted(sections(added)["Live"]) == sorted([*before["Live"], "new"])
    rest = iter(added.replace(TODAY, "2020-01-01").splitlines())
    assert all(line in rest for line in text.splitlines())
    assert added.count(TODAY) == 1
    assert added.count("\r\n") in (0, added.count("\n"))
    assert sections(edited(text, "Live", [], ["OLD one"], TODAY)) == {**before, "Live": []}
    assert sections(edited(text, "Live", ["b", "a"], None, TODAY)) == {**before, "Live": ["b", "a"]}
    assert sections(edited(text, "Staged", ["a"], [], TODAY)) == {**before, "Staged": ["a"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Live\n\n## Open\n", "## Live\n- new\n\n## Open\n"),
        ("## Live\n- None yet\n", "## Live\n- new\n"),
        ("## Live\n1. a <!-- why -->", "## Live\n1. a <!-- why -->\n2. new\n"),
        ("## Live\n* new\n", "## Live\n* new\n"),
    ],
)
def test_an_item_is_written_like_its_neighbours(before, after):
    assert edited(DATED + before, "Live", ["new"], [], TODAY) == DATED + after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Updated:** 2020/1/2 14:00 by Sam", f"**Updated:** {TODAY} by Sam"),
        ("_Last updated: 3 May_", f"_Last updated: {TODAY}_"),
        ("# App", f"# App\n\nUpdated: {TODAY}"),
    ],
)
def test_the_date_line_keeps_its_form(before, after):
    assert edited(f"{before}\n\n## Live\n", "Live", [], None, TODAY) == f"{after}\n\n## Live\n"


@pytest.mark.parametrize("words", ["build", "missing"])
def test_removing_needs_one_match(words):
    with pytest.raises(HubError, match="only one"):
        edited("## Live\n- build 1\n- build 2\n", "Live", [], [words], TODAY)


@given(st.lists(st.sampled_from([line for form in FORMS[:-1] for line in form.split("\n")]), max_size=14))
def test_any_file_is_edited_rightly_or_refused(lines):
    text = "\n".join(lines)
    try:
        after = sections(edited(text, "Live", ["new"], None, TODAY))
    except HubError:
        return
    assert after.pop("Live") == ["new"]
    assert all(after.get(title, []) == items for title, items in sections(text).items() if title != "Live")


def test_writers_at_once_lose_nothing_and_an_unreadable_file_is_left_alone(hub):
    items, path = [f"item {number}" for number in range(8)], hub / APP / "STATE.md"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda item: hub.run("state", APP, "next", "--add", item), items))
    assert sorted(sections(path.read_text())["Next session starts with"]) == items
    path.write_bytes(b"## Live\n- caf\xe9\n")
    assert "not UTF-8" in hub.run("state", APP, "Live", "--set", code=1).stderr
    assert path.read_bytes() == b"## Live\n- caf\xe9\n"
