"""Reading the notes, the journal and the monitors, and the small edits to them."""

import json
import re
import time

import pytest
from playwright.sync_api import expect
from support.board import press, visit
from support.hubs import APP, CI
from support.shell import run, script, write

from hub_checks.base.clock import DAY, day_of
from hub_checks.fronts.board.actions import notes
from hub_checks.fronts.board.pages import note as note_page
from hub_checks.fronts.board.visit import fingerprint

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="9" height="9"/></svg>'
RUNBOOK = """---
primary:
  host: db1
replica:
  host: db2
---
# Failover

![The rack](img/rack.svg)

See [the end](#last-step), [access](ACCESS.md#code) or https://example.com/status now.[^1]

- [x] Page the team
- [ ] ==Promote== it

| Step | Minutes |
|:-:|--:|
| Drain | 5 |

> [!warning] Never both
> Two primaries lose data.

```python
def promote(): return "db2"
```

```mermaid
flowchart LR
  db1 -->|replicates| db2
```

{filler}
## Last step

[^1]: It is public.
"""


def test_a_runbook_reads_as_on_a_forge(hub, open_board, page):
    write(hub / APP / "img/rack.svg", PICTURE)
    write(hub / APP / "failover.md", RUNBOOK.replace("{filler}", "Filler.\n\n" * 60))
    hub.set_state(
        APP, broken=["The **replica** lags; see [the runbook](failover.md)"], waiting=["Vendor: a key"]
    )
    open_board(hub, "folders")
    card = page.locator(f'[id="folder-{APP}"]')
    expect(card.locator(".tag")).to_have_text(["1 broken", "1 waiting"])
    expect(card.locator("strong")).to_have_text("replica")
    card.get_by_role("link", name="the runbook").click()
    note = page.locator(".note")
    expect(note.locator(".front-matter")).to_have_text("primary: host: db1 replica: host: db2")
    expect(note.get_by_alt_text("The rack")).to_have_js_property("naturalWidth", 40)
    expect(note.get_by_role("link", name="https://example.com/status")).to_have_attribute("target", "_blank")
    assert [box.is_checked() for box in note.get_by_role("checkbox").all()] == [True, False]
    expect(note.locator("mark")).to_have_text("Promote")
    expect(note.get_by_role("cell", name="5")).to_have_css("text-align", "right")
    expect(note.locator(".callout[data-is=warning] .title")).to_have_text("Never both")
    expect(note.locator(".footnotes")).to_contain_text("It is public.")
    expect(note.locator("code .k").first).to_have_text("def")
    expect(note.locator(".diagram img")).to_have_attribute("src", re.compile("replicates"), timeout=90_000)
    assert (
        note.locator(".diagram img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
    )
    note.get_by_role("link", name="the end").click()
    expect(note.get_by_role("heading", name="Last step")).to_be_in_viewport()
    note.get_by_role("link", name="access").click()
    expect(page.locator(":target")).to_have_id("at-code")


@pytest.mark.long
def test_a_folder_is_read_and_edited(hub, open_board, page):
    hub.set_state(APP, open=["Rotate the keys", "Rotate the keys of staging"])
    hub.run("remember", APP, "database", "Staging runs Postgres 14.", "--internal")
    hub.run("remember", APP, "spare", "The spare laptop is in the blue cupboard.")
    write(hub / APP / "memory/old.md", "---\nstatus: superseded\n---\nBuilds run on Jenkins.\n")
    hub.run("archive", CI)
    board = open_board(hub, "folders")
    page.locator("#archived").get_by_role("link", name=CI).click()
    page.get_by_role("link", name="ACCESS.md").click()
    expect(page).to_have_title(re.compile(f"archive/{CI}/ACCESS.md"))

    page.goto(f"{board.url}folder?name={APP}")
    press(page, "Done: Rotate the keys", "Open has 1 item")
    assert "Done: Rotate the keys\n" in hub.journal()
    page.get_by_label("Section").select_option("Broken")
    page.get_by_label("A new item").fill("Login *fails*")
    press(page, "Add", "Broken has 1 item")
    expect(page.locator("#state li span")).to_have_text(["Login fails", "Rotate the keys of staging"])

    page.get_by_role("link", name="database").click()
    page.get_by_text("Correct this memory").click()
    page.get_by_label("The fact").fill("Staging runs Postgres 16.")
    press(page, "Save", "Retired")
    expect(page.locator("#memories")).to_contain_text("Postgres 16")
    assert "internal" in (hub / APP / "memory/database.md").read_text()
    assert "Postgres 14" in (hub / APP / "retired-memory/database.md").read_text()
    assert "has changed" in board.press("forget", path=f"{APP}/memory/spare.md", seen="0")[1]
    page.get_by_role("link", name="spare").click()
    press(page, "Forget it", "Removed")
    page.get_by_role("link", name="What could be tidied").click()
    expect(page.locator("#tidy .cut").last).to_contain_text("Jenkins")
    press(page, "Accept", "Mended")
    assert sorted(path.name for path in (hub / APP / "memory").glob("*.md")) == ["MEMORY.md", "database.md"]


def test_what_is_ticked_stays_as_internal_as_it_was(hub):
    hidden = {
        "Internal: chase the invoice": "Open",
        "Renew the lease": "Open",
        "Move desks": "Internal notes",
    }
    state = "## Open\n- Ship it\n- Internal: chase the invoice\n- Renew the lease <!-- internal -->\n"
    write(hub / APP / "STATE.md", f"{state}\n## Internal notes\n- Move desks\n")
    for item, section in {"Ship it": "Open", **hidden}.items():
        notes.tick(visit(hub, folder=APP, section=section, seen=fingerprint(item)))
    assert "\nDone: Ship it\n" in hub.journal()
    assert re.findall(r"\[internal\] Done: (.*)", hub.journal()) == list(hidden)


def correct(hub, name, text):
    path = f"{APP}/memory/{name}.md"
    seen = fingerprint(note_page.values(visit(hub, path=path))["fact"].signature)
    return notes.correct(visit(hub, path=path, seen=seen, text=text)), (hub / path).read_text()


def test_a_corrected_memory_stays_internal(hub):
    for name, field in {"tone": "type: feedback", "pay": "description: '[internal] Late'"}.items():
        write(hub / APP / f"memory/{name}.md", f"---\n{field}\n---\nBefore.\n")
        assert "internal: true" in correct(hub, name, "After.")[1]


def test_a_memory_that_rests_on_what_is_gone_can_be_corrected(hub):
    write(hub / APP / "memory/port.md", "---\nrests_on: [gone.py, ACCESS.md]\n---\nIt is 80.\n")
    told, text = correct(hub, "port", "It is 81.")
    assert "no longer rests on gone.py" in told
    assert ("ACCESS.md" in text, "gone.py" in text, "It is 81." in text) == (True, False, True)


@pytest.mark.long
def test_the_journal_holds_still_and_search_is_filtered(hub, tmp_path, open_board, page):
    days = [day_of(time.time() - ago * DAY) for ago in (40, 30)]
    old = write(hub / f"journal/{days[0]}.aaaaaaaa.md", f"## 09:00 UTC · {CI}\nA zebra was seen.\n")
    many = "".join(f"## 10:{minute % 60:02} UTC · {CI}\nEntry {minute}\n" for minute in range(70))
    write(hub / f"journal/{days[1]}.aaaaaaaa.md", many)
    hub.run("journal", APP, f"{'A long *story*. ' * 400}The end.")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key := tmp_path / "key")
    sections = f"# Keys\n\n{key.read_text()}\n\n## Stripes\n\nA **zebra** runs.\n\n## Spots\n\nA leopard.\n"
    write(hub / APP / "keys.md", sections)
    board = open_board(hub, "journal")
    expect(page.locator("#entries")).to_contain_text("The end.")
    before = page.locator("#entries li").all_inner_texts()
    hub.run("journal", APP, "Just now")
    expect(page.locator("#show-news")).to_be_visible()
    assert page.locator("#entries li").all_inner_texts() == before
    page.get_by_role("link", name="Older entries").click()
    expect(page.locator("#entries")).to_contain_text("A zebra")
    both = "\n".join([*before, *page.locator("#entries li").all_inner_texts()])
    assert sorted(map(int, re.findall(r"Entry (\d+)", both))) == list(range(70))

    page.get_by_label("Folder").select_option(APP)
    page.get_by_label("Up to").fill(days[1])
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator("#entries")).to_contain_text("No entries")
    with old.open("a") as file:
        file.write(f"## 11:00 UTC · {APP}\nAdded by hand.\n")
    page.locator("#show-news").click()
    expect(page.locator("#entries li")).to_contain_text("Added by hand.")

    page.goto(f"{board.url}search?q=zebra")
    expect(page.locator("main li")).to_have_count(2)
    page.get_by_label("Folder").select_option(APP)
    page.get_by_role("button", name="Search").click()
    expect(page.locator("main li")).to_have_count(1)
    expect(page.locator("main li strong")).to_have_text("zebra")
    page.get_by_role("link", name="Stripes").click()
    expect(page.locator("#hit")).to_have_text("Stripes")
    assert "keys.md" not in board.ask(f"search?q=zebra&until={days[1]}")[1]


@pytest.mark.long
def test_no_doubtful_monitor_is_green_and_one_can_be_snoozed(hub, tmp_path, open_board, page):
    monitors, flag = hub / APP / "monitors.d", tmp_path / "down"
    script(monitors / "steady.sh", "echo fine")
    script(
        monitors / "flaps.sh",
        f"if rm {flag} 2>/dev/null; then echo fine; else touch {flag}; echo ALERT down; fi",
    )
    script(
        monitors / "slips.sh",
        f"# monitor: failures=3\ntest -e {tmp_path}/slipping && echo ALERT slow || echo fine",
    )
    for turn in range(4):
        if turn == 2:
            write(tmp_path / "slipping", "")
        hub.run("monitor", code=None)
    script(monitors / "new.sh", "echo fine")
    script(monitors / "old.sh", "echo fine")
    then = int(time.time() - 10 * DAY)
    write(hub / "monitors/aaaaaaaa.tsv", f"{then}\tok\t{APP}/monitors.d/old.sh\t{then}\tfine\t\t{then}\n")
    open_board(hub, "monitors")
    shown = {
        card.locator("h2").inner_text().split()[0]: card.locator(".tag").inner_text()
        for card in page.locator("article").all()
    }
    assert shown == {
        "flaps.sh": "flapping",
        "slips.sh": "failing",
        "new.sh": "unknown",
        "old.sh": "unknown",
        "steady.sh": "ok",
    }
    assert re.search(r"FAILING .*slips.sh: its last 2", hub.run("monitor", "status").stdout)
    card = page.locator("article", has_text="flaps.sh")
    expect(card.locator(".days b").last).to_have_attribute("data-is", "alert")
    card.get_by_role("combobox").select_option("4h")
    press(card, "Snooze", "is snoozed until")
    ends = [
        row["snoozed"] for row in json.loads(hub.run("monitor", "status", "--json").stdout) if row["snoozed"]
    ]
    assert [round((end - time.time()) / 3600) for end in ends] == [4]
    press(card, "End the snooze", "no longer snoozed")
