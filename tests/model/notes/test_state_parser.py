import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.model.notes.state_parser import parse

TITLES = {
    "Live": ["Live", "LIVE", "✅ Live", "1. Live"],
    "Staged": ["Staged", "staged"],
    "Open": ["Open", "Open items", "TODO"],
    "Waiting on": ["Waiting on", "Waiting On", "Waiting for", "Waiting"],
    "Next session starts with": ["Next session starts with", "Next Session", "Next steps"],
}
HEADINGS = [
    "# {}",
    "## {}",
    "#### {}:",
    "## {} ##",
    "##{}",
    "## **{}**",
    "**{}**",
    "**{}:**",
    "__{}__:",
    "{}:",
    "{}\n----",
]
BULLETS = ["- ", "* ", "+ ", "1. ", "12) ", "• ", "  - ", "- [ ] ", "-\t", "-\xa0"]
ITEM = st.from_regex(r"[a-km]{3,8} [a-z0-9é株/.]{1,8}", fullmatch=True)


@pytest.mark.long
@given(st.data(), st.fixed_dictionaries({title: st.lists(ITEM, max_size=3) for title in TITLES}))
def test_any_way_of_typing_reads_like_the_tidy_one(data, sections):
    def pick(options):
        return data.draw(st.sampled_from(options))

    text, heading = (
        pick(["", "# projects/app\n\n", "# Live migration\n", "---\ntags: [a]\n---\n"]),
        pick(HEADINGS),
    )
    for title in data.draw(st.permutations(list(sections))):
        bullet, gap = pick(BULLETS), pick(["\n", "\n\n", "  \n"])
        name = pick([name for name in TITLES[title] if heading[0] in "#*_" or name[0] != "1"])
        text += heading.format(name) + gap + "".join(bullet + item + gap for item in sections[title]) + "\n"
    assert parse(text)[0] == sections


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("## Open\n- one\n  wrapped\n  - child\n- two", {"Open": ["one wrapped; child", "two"]}),
        (
            "## Open\nA paragraph\nof two lines.\n\nAnother.",
            {"Open": ["A paragraph of two lines.", "Another."]},
        ),
        ("## Open\n- [x] done\n- [ ] not yet\n- none\n- (nothing yet)", {"Open": ["not yet"]}),
        ("## Open\n- run:\n```\n## Live\n```", {"Open": ["run: ## Live"]}),
        ("## Open\n<!-- a hint\n## Live -->\n- one", {"Open": ["one"]}),
        ("## Open\n### Live migration\n- plan it", {"Open": ["Live migration: plan it"]}),
        (
            "## Open\n- Next: the tests\n- Live traffic is low",
            {"Open": ["Next: the tests", "Live traffic is low"]},
        ),
        ("## Waiting on Robin\n- the budget", {"Waiting on": ["Robin: the budget"]}),
        ("## Waiting on\n| Who | What |\n|---|---|\n| Robin | budget |", {"Waiting on": ["Robin · budget"]}),
        ("**Live:** v2\nWaiting on: legal", {"Live": ["v2"], "Waiting on": ["legal"]}),
        ("- **Live:** v2\n- **Open:**\n  - one\n  - two", {"Live": ["v2"], "Open": ["one", "two"]}),
        ("## Live (prod)\n- v2\n## Risks\n- disk", {"Live": ["prod: v2"], "Risks": ["disk"]}),
        ("## OpenAPI\n- spec\n## Next.js\n- v15", {"OpenAPI": ["spec"], "Next.js": ["v15"]}),
        ("## Open\n- Updated: the chart", {"Open": ["Updated: the chart"]}),
        ("## Open\n- [x] migrate\n  - [ ] drop old tables", {"Open": ["drop old tables"]}),
        ("## Broken links\n- a\n## Alerts\n- b", {"Broken links": ["a"], "Alerts": ["b"]}),
        ("## Open\n### Blocked\n- a\n### Terraform\n- b", {"Open": ["Terraform: b"], "Waiting on": ["a"]}),
        ("**Staged**\n- Nothing staged.\n\n**Done**\n- old", {"Staged": [], "Done": ["old"]}),
        ("## Broken\n- None currently\n- Nothing starts", {"Broken": ["Nothing starts"]}),
        ("## Open\n```\n- a\n## Blockers\n- b", {"Open": ["a"], "Waiting on": ["b"]}),
        ("\x1b[1m## Live\x1b[0m\n- v2", {"Live": ["v2"]}),
        ("Just a sentence.", {"Notes": ["Just a sentence."]}),
    ],
)
def test_items(text, sections):
    assert parse(text)[0] == sections


@pytest.mark.parametrize(
    "line",
    [
        "Updated: 1970-01-02",
        "**Updated:** 1970-01-02 09:00 UTC",
        "_Last updated: 1970/1/2_",
        "---\nupdated: 1970-01-02\n---",
    ],
)
def test_the_date_line(line):
    assert parse(f"{line}\n## Live") == ({"Live": []}, 86400)


@pytest.mark.parametrize("date", ["01/02/2027", "2027-13-45", "yesterday"])
def test_an_ambiguous_date_is_not_guessed(date):
    assert parse(f"Updated: {date}\n")[1] is None


@given(st.text(st.sampled_from("#*-|:`>= \n\tLiveOpn1.[]x<!")))
def test_any_text_parses(text):
    assert all(item.strip() for items in parse(text)[0].values() for item in items)
