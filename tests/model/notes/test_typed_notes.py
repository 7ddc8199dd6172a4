"""Notes as people type them, in Obsidian too."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.shell import write

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions import attention
from hub_checks.model.notes import code_table, journal, memory
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.reminder_parser import open_items
from hub_checks.model.notes.state import State
from hub_checks.model.notes.state_editor import edited, sections

TODAY = "2031-05-06"
BROKEN_TITLES = [
    *(
        "Broken (prod)",
        "Broken: prod",
        "Broken — prod",
        "Broken in prod",
        "Broken / degraded",
        "Broken builds",
    ),
    *("Prod: broken", "Prod (broken)", "Currently broken", "What's broken?", "Broken things", "Broken (2)"),
    *("🔥 Broken", "Broken 🔥", "⚠️ Broken [prod]", ":fire: Broken", "1.2 Broken", "IV. Broken", "b) Broken"),
    *(
        "[[Broken]]",
        "[[ops/x/incidents|Broken]]",
        "[Broken](https://example.com/a:b)",
        "==Broken==",
        "`Broken`",
    ),
    *(
        "Broken #prod",
        "Broken {#top}",
        "Broken ^a1b2",
        '<span style="color: red">Broken</span>',
        "Failing (CI)",
    ),
    *("Broken %%check daily%%", "Broken (not fixed yet)", "Live but broken", "Not working"),
]
BROKEN_NOTES = [
    *(f"## {title}\n- api 500s\n" for title in BROKEN_TITLES),
    *(
        f"{label}\n- api 500s\n"
        for label in ("**Broken (prod)**", "Broken (prod):", "🔥 **Broken**", "*Broken*")
    ),
    "**Broken (prod):** api 500s\n",
    "**Broken** — api 500s\n",
    "broken:: api 500s\n",
    "# Broken (prod)\n- api 500s\n",
    "# Broken in prod\n- api 500s\n",
    "## Broken: api 500s\n",
    "## Broken\n### api 500s\n",
    *(
        f"## Broken\n{title}\n- api 500s\n"
        for title in ("### Live", "### In progress", "### Waiting on the vendor", "**Staged**", "Live:")
    ),
    "## Broken\nLive: api 500s\n",
    "## Broken\n**api 500s**\n",
    "## Broken\napi 500s\n---\n",
    "## Broken\nUpdated on prod and api 500s\n",
    "## Broken\n- [!] api 500s\n- [-] old\n- ~~old~~\n- [x] old\n  and wrapped\n",
    "## Broken\n- none\n## Staged\n## Broken\n- api 500s\n",
    "## Broken\nNext: restart\n- api 500s\n",
    "## Staged\n### Broken (prod)\n- api 500s\n",
    "## Broken\nWhat | Since\n---|---\napi 500s | May\n",
    "## Services\n| Name | State |\n|---|---|\n| api 500s | 🔴 Broken |\n",
    "> [!danger] Broken\n> - api 500s\n",
    "> [!bug]- api 500s\n",
    "> [!warning] Broken (prod)\n> api 500s\n",
    "> [!broken]\n> api 500s\n",
    "## Broken\n> [!note] Seen at noon\n> - api 500s\n",
    "> ## Broken\n> - api 500s\n",
    "- ## Broken\n  - api 500s\n",
    "    ## Broken\n    - api 500s\n",
    "<details><summary>Broken</summary>\n\n- api 500s\n</details>\n",
    "<h2>Broken</h2>\n<ul>\n<li>api 500s</li>\n</ul>\n",
    "---\nbroken: api 500s\n---\n",
    "---\ntags: [a]\nbroken:\n  - api 500s\n---\n",
    "---\n## Broken\n- api 500s\n---\n",
    "<!-- never closed\n## Broken\n- api 500s\n",
    "%%\n## Broken\n- old\n%%\n## Broken\n- api 500s %%old%%\n",
    "```mermaid\n%% one\n```\n## Broken\n- api 500s\n```mermaid\n%% two\n```\n",
]
OTHER = "\n## Open\n- other\n"


@pytest.mark.parametrize("text", BROKEN_NOTES)
def test_what_is_broken_is_read_and_can_be_edited(text):
    before = sections(text + OTHER)
    (item,) = before["Broken"]
    assert "api 500s" in item
    assert "old" not in item
    assert before["Open"] == ["other"]
    assert sorted(sections(edited(text + OTHER, "Broken", ["new"], [], TODAY))["Broken"]) == sorted(
        [item, "new"]
    )
    assert not sections(edited(text + OTHER, "Broken", [], ["api 500s"], TODAY)).get("Broken")
    assert sections(edited(text + OTHER, "Broken", ["new"], None, TODAY)) == {**before, "Broken": ["new"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Broken (prod)\n## Broken (staging)\n- None.\n- [ ]", {"Broken": []}),
        ("## Broken (fixed)\n- a\n## Down the road\n- b", {"Broken (fixed)": ["a"], "Down the road": ["b"]}),
        ("## Open\n### Fix the broken deploy\n- a", {"Open": ["Fix the broken deploy: a"]}),
        (
            "## Broken\n- Nothing is live\n## Live\n- Nothing is live",
            {"Broken": ["Nothing is live"], "Live": []},
        ),
        ("# Broken-link checker\n## Live\n- a", {"Live": ["a"]}),
        (
            "## Live (prod)\n### Web\n- a\n## What's next\n- b",
            {"Live": ["prod: Web: a"], "Next session starts with": ["b"]},
        ),
        ("## Staging\n### Live\n- a\n## Prod\n### Live\n- b", {"Live": ["Staging: a", "Prod: b"]}),
        ("## Live\n> [!todo] Later\n> - [/] a\n\n- b", {"Live": ["Later: a", "b"]}),
        ("## Live\n> [!bug] a\n\n- b", {"Live": ["b"], "Broken": ["a"]}),
        ("## Waiting on [[People/Sam|Sam]]\n- a", {"Waiting on": ["Sam: a"]}),
        (
            "## Open\n- ~~Friday~~ Monday\n- `100%%` and `%%d`",
            {"Open": ["~~Friday~~ Monday", "`100%%` and `%%d`"]},
        ),
        ("---\nbroken: false\nopen: true\nwaiting-on: [a, b]\n---", {"Waiting on": ["a", "b"]}),
    ],
)
def test_sections(text, expected):
    assert sections(text) == expected


@pytest.mark.parametrize("item", ["Broken: api", "**Broken (prod):** api", "api #broken", "api is DOWN"])
@pytest.mark.parametrize("title", ["Live", "Open"])
def test_an_item_can_raise_the_alarm_itself(title, item):
    found = State(APP, sections(f"## {title}\n- {item}\n- fix the broken link"))
    assert attention.broken_items(found) == [item]


@given(
    st.lists(st.sampled_from([line for text in BROKEN_NOTES[-30:] for line in text.split("\n")]), max_size=12)
)
def test_any_mix_is_edited_rightly_or_refused(lines):
    text = "\n".join(lines)
    try:
        after = sections(edited(text, "Broken", ["new"], None, TODAY))
    except HubError:
        return
    assert after.pop("Broken") == ["new"]
    assert all(after.get(title, []) == items for title, items in sections(text).items() if title != "Broken")


def test_a_callout_that_is_given_other_items_stays_a_callout():
    after = edited("> [!bug] Login loop\n> - since noon\n", "Broken", ["new"], ["Login"], TODAY)
    assert after.endswith("> [!bug]\n> - new\n")


def test_a_qualified_heading_reaches_every_front_and_the_editor(hub):
    path = write(hub / APP / "STATE.md", "## Broken (prod)\n- [ ] api 500s\n\n## Broken (staging)\n- slow\n")
    for shown in (hub.context(), hub.run("status").stdout, hub.run("briefing", "--plain").stdout):
        assert "prod: api 500s" in shown
        assert "Broken: nothing" not in shown
    hub.run("state", APP, "broken (Prod)", "--add", "no logins")
    hub.run("state", APP, "Broken (staging)", "--set")
    assert path.read_text().endswith(
        "## Broken (prod)\n- [ ] api 500s\n- [ ] no logins\n\n## Broken (staging)\n"
    )


def test_what_is_not_understood_is_never_nothing(hub):
    write(hub / APP / "STATE.md", "## Live\n- v2\n## Decisions\n- Postgres\n")
    assert "Broken: nothing" in hub.run("status").stdout
    write(hub / APP / "STATE.md", "## Live\n- v2\n## Kaputt\n- api 500s\n")
    for command in (["status"], ["briefing", "--plain"]):
        assert f"Broken: none listed; not understood: {APP} (Kaputt)" in hub.run(*command).stdout
    assert "1 not understood" in hub.run("status", "--line").stdout
    write(hub / APP / "STATE.md", "")
    assert f"not understood: {APP} (no sections)" in hub.run("status").stdout


@pytest.mark.parametrize(
    ("text", "due", "words"),
    [
        ("- [ ] Call Sam 📅 2027-03-05", "2027-03-05", "Call Sam"),
        ("- [/] Call Sam ⏳ 2027-03-01 📅 2027-03-05", "2027-03-05", "Call Sam ⏳ 2027-03-01"),
        ("- [ ] Call Sam (@2027-03-05 14:00)", "2027-03-05 14:00", "Call Sam"),
        ("- [ ] Call Sam [due:: 2027-03-05]", "2027-03-05", "Call Sam"),
        ("- [[2027-03-05]] 14:00-15:00 Call Sam %%soon%%", "2027-03-05 14:00", "Call Sam"),
        ("- [-] 2027-03-01 old\n- ~~2027-03-01 old~~\n- [>] 2027-03-05 Call Sam", "2027-03-05", "Call Sam"),
        ("## 2027-03-05\n- Call Sam", "2027-03-05", "Call Sam"),
        ("## 2027-03-05 Call Sam", "2027-03-05", "Call Sam"),
        ("**2027-03-05**\nCall Sam", "2027-03-05", "Call Sam"),
        ("> [!todo] Soon\n> - 2027-03-05: Call Sam", "2027-03-05", "Call Sam"),
        ("---\ncreated: 2027-01-01\ntags:\n  - a\n---\n- 2027-03-05: Call Sam", "2027-03-05", "Call Sam"),
        ("| What | When |\n|---|---|\n| Call Sam | 2027-03-05 |", "2027-03-05", "Call Sam | 2027-03-05"),
        ("Call Sam on 2027-03-05.", "2027-03-05", "Call Sam on 2027-03-05."),
        ("- 2027-03-05 UTC migration", "2027-03-05", "UTC migration"),
        ("Updated: 2020-01-01\n\nSee ticket 12.\n\n- 2027-03-05: Call Sam", "2027-03-05", "Call Sam"),
        ("Call Sam on March 5.", "", "Call Sam on March 5."),
        ("- Move 2027-03-01 to 2027-03-05", "", "Move 2027-03-01 to 2027-03-05"),
    ],
)
def test_reminders(text, due, words):
    assert [item[:2] for item in open_items(text)] == [(due, words)]


def test_finishing_a_reminder_leaves_every_other_byte(hub):
    kept = "\ufeff---\r\ntags: [a]\r\n---\r\n%% mine %%\r\n"
    path = write(hub / "REMINDERS.md", f"{kept}- [ ] Call 📅 2020-01-01\r\n  Sam\r\n- 2999-01-01: Later\r\n")
    hub.run("remind", "--done", json.loads(hub.run("remind", "--json").stdout)[0]["id"])
    assert path.read_bytes().decode() == f"{kept}- 2999-01-01: Later\r\n"


@pytest.mark.parametrize(
    "text",
    [
        "> [!info] Code\n> | Repo | Checkout |\n> |---|---|\n> | acme/infra | ~/infra |\n",
        "| 📦 Repo | [[Path]] |\n|-|-|\n| ~~acme/old~~ | |\n| [[acme/infra|Infra]] | ~/infra %%mine%% |\n",
        "%%\n| Repo | Path |\n|-|-|\n| acme/old | |\n%%\n| Repo | Path |\n|-|-|\n| acme/infra | ~/infra |\n",
        "## Code\n- `acme/infra`, checked out at `~/infra`\n- src/api: the back end\n",
    ],
)
def test_repos(text):
    assert code_table.parse(text) == [["acme/infra", "~/infra", ""]]
    assert [row[0] for row in code_table.parse(code_table.with_row(text, "a/b", ""))] == ["acme/infra", "a/b"]


@pytest.mark.parametrize(
    "text",
    [
        "%% draft %%\nTwo nodes",
        "> [!note]\n> Two nodes",
        "> [!tip] Two nodes",
        "```\nTwo nodes\n```",
        "***\nTwo nodes",
    ],
)
def test_a_memory_is_described_by_its_first_words(tmp_path, text):
    write(tmp_path / "memory/nodes.md", text)
    assert [fact.description for fact in memory.read_memories(Viewer.of_owner(Hub(str(tmp_path))), None)] == [
        "Two nodes"
    ]


def test_wikilinks_in_a_memory_and_its_index(hub):
    write(hub / APP / "memory/nodes.md", '---\nrests_on:\n  - "[[ACCESS]]"\n---\nTwo nodes')
    write(hub / APP / "memory/MEMORY.md", "- [[nodes]]\n- Deploys follow RELEASE.md strictly\n")
    brief = hub.context(APP)
    assert "Deploys follow" in brief
    assert "[[nodes]]" not in brief
    assert "not found" not in brief


@pytest.mark.parametrize(
    ("text", "clock", "words"),
    [
        ("## 2:30 PM - ops/ci-cd\nDone.", "14:30", "Done."),
        ("## **14:30** [[ops/ci-cd/STATE|CI]]\nDone.", "14:30", "Done."),
        ("## 2020-01-01 14:30 UTC · ops/ci-cd\nDone.", "14:30", "Done."),
        ("## ops/ci-cd (14:30)\nDone.", "14:30", "Done."),
        ("## 14:30 #ops/ci-cd\nDone.", "14:30", "Done."),
        ("## 14:30 ci-cd\nDone.", "14:30", "Done."),
        ("## 14:30 ops/ci-cd: Done.", "14:30", "Done."),
        ("## 14:30 ops/ci-cd all done", "14:30", "all done"),
        ("---\ntags: [daily]\n---\n%% hint %%\n## ops/ci-cd\nDone.", "00:00", "Done."),
    ],
)
def test_journal_entries(tmp_path, text, clock, words):
    (tmp_path / CI).mkdir(parents=True)
    write(tmp_path / "journal/2020-01-01.md", text)
    for folder in (None, CI):
        found = journal.newest_first(Viewer.of_owner(Hub(str(tmp_path))), [], folder)
        assert [(entry.clock, entry.folder, entry.text) for entry in found] == [(clock, CI, words)]


def test_a_line_added_to_an_entry_is_news_of_that_entrys_folder(hub):
    hub.configure(private=[CI])
    path = hub / f"journal/{time.strftime('%Y-%m-%d', time.gmtime())}.md"
    write(path, f"## 00:01 UTC · {CI}\nFirst.\n")
    other, own = hub.session(APP, "other"), hub.session(None, "main")
    other.start(), own.start()
    write(path, path.read_text() + "hush\n")
    assert "hush" not in other.prompt()
    assert f"{CI}: First. hush" in own.prompt()
