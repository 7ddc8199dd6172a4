"""What holds on each page of a hub that is in use."""

import json

import pytest
from playwright.sync_api import expect
from support.hubs import APP
from support.past_sessions import Transcript
from support.shell import PROJECT, git, run, script, write
from support.spending import PRICES

from hub_checks.base.files import Lock
from hub_checks.fronts.board.views import PAGES

AXE = "axe-core@4.14.2"
TOO_SMALL = """() =>
    [...document.querySelectorAll("button, select, summary, nav a, input:not([type=checkbox])")]
    .filter((one) => one.checkVisibility() && one.getBoundingClientRect().height < 44)
    .map((one) => one.outerHTML.slice(0, 80))"""
VIOLATIONS = """async () => (await axe.run({iframes: false})).violations
    .map((found) => [found.id, ...found.nodes.slice(0, 3).map((node) => node.html.slice(0, 120))])"""


def axe_source():
    prefix = PROJECT / ".cache" / AXE
    with Lock(f"{prefix}.lock"):
        if not (path := prefix / "node_modules/axe-core/axe.min.js").exists():
            run("npm", "install", "--prefix", prefix, "--ignore-scripts", AXE)
    return path.read_text()


@pytest.mark.long
def test_each_page_is_accessible_titled_and_fits_a_phone(hub, ask_to_push, team, open_board, page):
    repo, agent = ask_to_push.repo, hub.session(APP)
    hub.configure(prices=PRICES, budgets={"month": 10})
    hub.set_state(
        APP,
        broken=["Login fails, see [access](ACCESS.md)"],
        open=["Rotate `keys`"],
        waiting=["Vendor: a key"],
    )
    hub.run("remember", APP, "database", "Staging runs Postgres 16.")
    hub.run("journal", APP, "Shipped **it**:\n- [x] one\n- [ ] two\n\n```sh\nmake 1 # all\n```")
    script(hub / APP / "monitors.d/disk.sh", "echo ALERT full")
    hub.run("monitor", code=None)
    past = Transcript("past", repo).prompt("Find the zebra").command("ls", "No zebra", failed=True)
    past.answer("A zebra", id="a", model="metered", usage={"output_tokens": 9000})
    agent.start()
    order = agent.data("order", "new", APP, "--title", "Paging", "--check", "test -f absent")["id"]
    git(repo, "switch", "-qc", "work")
    call = {"tool_name": "Bash", "tool_input": {"command": "python rewrite.py"}, "cwd": str(repo)}
    agent.hook("PreToolUse", **call)
    write(repo / "README.md", "Changed\n")
    agent.hook("PostToolUse", **call)
    ask_to_push("work", {"paging": "1\n"})
    agent.run("order", "done", order, cwd=repo, code=1)
    checkpoint = json.loads(hub.run("undo", "--list", "--json", cwd=repo).stdout)[-1]["id"]
    board = open_board(hub, f"order?id={order}")
    fields = {
        "folder": f"name={APP}&tidy=yes",
        "note": f"path={APP}/memory/database.md",
        "session": "id=past",
        "checkpoint": f"id={checkpoint}",
        "terminal": f"of=orchestrator-{team['id']}",
        "order": f"id={order}",
        "line": page.locator(".diff a").first.get_attribute("href").partition("?")[2],
        "search": "q=staging",
    }
    axe, titles, faults = axe_source(), set(), {}
    for name in PAGES:
        page.set_viewport_size({"width": 1280, "height": 800})
        page.emulate_media(color_scheme="light")
        assert page.goto(f"{board.url}{name}?{fields.get(name, '')}").status == 200, name
        if name == "terminal":
            expect(page.locator("#terminal")).to_contain_text("Do you trust", timeout=90_000)
        titles.add(page.title())
        page.evaluate(axe)
        found = page.evaluate(VIOLATIONS)
        page.set_viewport_size({"width": 390, "height": 800})
        page.emulate_media(color_scheme="dark")
        found += page.evaluate(VIOLATIONS) + page.evaluate(TOO_SMALL)
        if page.evaluate("document.documentElement.scrollWidth") > 390:
            found.append("too wide")
        if found:
            faults[name] = found
    assert faults == {}
    assert len(titles) == len(PAGES)

    page.goto(f"{board.url}monitors")
    bar = page.locator("footer").bounding_box()
    page.get_by_role("button", name="Snooze").click()
    expect(page.locator("#toast")).to_contain_text("snoozed")
    assert page.locator("footer").bounding_box() == bar
