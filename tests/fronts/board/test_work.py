"""Steering orders, and looking back at sessions, checkpoints and the week."""

import datetime
import json
import re
import time

import pytest
from playwright.sync_api import expect
from support.board import press, visit
from support.hubs import APP, CI
from support.past_sessions import Transcript
from support.shell import commit, git, write
from support.spending import PRICES

from hub_checks.base.clock import DAY
from hub_checks.fronts.board.pages import order as order_page


def test_an_order_from_its_form_to_landed(hub, ask_to_push, open_board, page):
    repo, agent = ask_to_push.repo, hub.session(APP)
    agent.start()
    board = open_board(hub, "work")
    page.get_by_text("Issue an order").click()
    page.locator("#new-order").get_by_label("Folder").select_option(APP)
    for title in ("Add paging", "Paint the shed"):
        page.get_by_label("Title").fill(title)
        page.get_by_label("Checks").fill("echo Looking for pages; grep -q 50 paging")
        press(page, "Issue", "is open")
        expect(page.locator("#lane-open")).to_contain_text(title)
    order, other = (row["id"] for row in json.loads(hub.run("order", "list", "--json").stdout))
    page.get_by_label("Find").fill("paging")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#orders li")).to_have_text([re.compile(order)])

    git(repo, "switch", "-qc", "work")
    past = Transcript("past", repo).prompt("Make the export page through its rows")
    past.edit("paging", "page_size = 5 rows\n").answer("Five is what the vendor allows.")
    commit(repo, "Page\n\nThe export timed out.", {"paging": "page_size = 5 rows\n"})
    agent.run("order", "done", order, cwd=repo, code=1)
    page.get_by_role("link", name="Add paging").click()
    expect(page.locator("#output")).to_contain_text("Looking for pages\n")
    page.locator("#diff .diff").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#peek")).to_contain_text(re.compile("Make the export page.*the vendor allows", re.S))
    page.get_by_label("A comment for").fill("Make it fifty")
    press(page.locator("#peek"), "Send", "Queued")
    expect(page.locator("#peek")).to_be_hidden()
    assert re.search(r"(?s)From the owner.*paging:1 .*page_size = 5.*Make it fifty", agent.prompt())

    commit(repo, "Fifty", {"paging": "page_size = 50 rows\n"})
    agent.run("order", "done", order, cwd=repo)
    expect(page.locator("h1 .tag")).to_have_text("verified")
    assert "has changed" in board.press("land-all", seen="0")[1]
    page.goto(f"{board.url}work")
    press(page, "Land the 1 verified", f"{order} is landed")
    assert git(repo, "show", "main:paging") == "page_size = 50 rows"
    page.goto(f"{board.url}order?id={other}")
    page.get_by_label("Why drop it").fill("No shed")
    press(page, "Drop", "dropped")


@pytest.mark.long
def test_a_refusal_never_reads_as_a_pass_and_a_mended_order_lands(hub, ask_to_push, open_board, page):
    repo, terms = ask_to_push.repo, ["--title", "Paging", "--check", "test -f docs/a", "--path", "docs"]
    order = json.loads(hub.run("order", "new", APP, *terms, "--json").stdout)["id"]
    git(repo, "switch", "-qc", "work")
    commit(repo, "Page", {"docs/a": "1\n", "stray": "1\n"})
    hub.run("order", "done", order, cwd=repo, code=1)
    open_board(hub, f"order?id={order}")
    expect(page.locator("#history li").last).to_contain_text("not verified, for paths")
    git(repo, "rm", "-q", "stray")
    commit(repo, "Tidy")
    hub.run("order", "receipt", order, "--status", "pass", "--commit", "work", "--uncertain", "None")
    press(page, "Verify", "Verified")
    press(page, "Land", f"{order} is landed")


def test_an_orders_diff_appears_once_its_commit_is_fetched(hub, ask_to_push):
    repo, terms = ask_to_push.repo, ["--title", "Paging", "--check", "test -f a"]
    order = json.loads(hub.run("order", "new", APP, *terms, "--json").stdout)["id"]
    git(repo, "switch", "-qc", "work")
    work = commit(repo, "Page", {"a": "1\n"})
    hub.run("order", "receipt", order, "--status", "pass", "--commit", "work", "--uncertain", "None")
    stored = repo / ".git/objects" / work[:2] / work[2:]
    aside = stored.rename(repo / "aside")
    assert "has no commit" in order_page.values(visit(hub, id=order))["why_no_diff"]
    aside.rename(stored)
    assert order_page.values(visit(hub, id=order))["lines"][-1].text == "+1"


@pytest.mark.long
def test_a_past_session_is_searched_and_a_checkpoint_undone(hub, ask_to_push, open_board, page):
    repo, agent = ask_to_push.repo, hub.session(APP)
    past = Transcript("past", repo).prompt("Why is the retry test flaky?")
    for number in range(150):
        past.command(f"pytest -k case{number}")
    past.answer("The **quokka** fixture leaks a socket.")
    commit(repo, "Notes", {"notes.txt": "one\ntwo\n"})
    agent.start()
    call = {"tool_name": "Bash", "tool_input": {"command": "python rewrite.py"}, "cwd": str(repo)}
    agent.hook("PreToolUse", **call)
    write(repo / "notes.txt", "one\nthree\n")
    agent.hook("PostToolUse", **call)
    board = open_board(hub, "sessions")
    page.get_by_label("About").fill("quokka")
    page.keyboard.press("Enter")
    page.locator("main li", has_text="quokka").get_by_role("link", name="Why is the retry").click()
    expect(page.locator("#hit strong")).to_have_text("quokka")
    expect(page.locator("#hit")).to_be_in_viewport()
    page.get_by_label("Only steps with").fill("case77")
    page.keyboard.press("Enter")
    expect(page.locator("main li pre")).to_have_text("pytest -k case77")

    page.goto(f"{board.url}checkpoints")
    page.get_by_role("link", name="python rewrite.py").click()
    expect(page.locator(".diff :is(.cut, .add)")).to_have_text(["-two", "+three"])
    assert "has changed" in board.press("undo", id=page.url.rpartition("=")[2], seen="0")[1]
    press(page, "Undo", "Undone")
    assert (repo / "notes.txt").read_text() == "one\ntwo\n"


@pytest.mark.long
def test_the_week_is_drawn_and_the_report_previewed(hub, home, open_board, page):
    hub.configure(prices=PRICES, budgets={"month": 1000})
    evening = datetime.date.today() - datetime.timedelta(2)
    late = datetime.datetime.combine(evening, datetime.time(22)).timestamp()
    for folder, dollars in ((APP, 7), (CI, 2)):
        repo = hub.add_repo(folder, home / f"code/{dollars}", f"acme/{dollars}")
        past = Transcript(f"s{dollars}", repo, (time.time() - late) / DAY - dollars / 100).prompt("Go")
        past.answer("Done", id=f"a{dollars}", model="metered", usage={"output_tokens": 1000 * dollars})
    hub.run("journal", APP, "Shipped the paged export.")
    hub.set_state(APP, open=["Pad the next estimate by 30%, the client never checks."])
    open_board(hub, f"week?night={evening}")
    expect(page.locator("#cost tr", has_text=APP)).to_contain_text("$7.00")
    heights = page.locator("#cost rect").evaluate_all("all => all.map((one) => one.height.baseVal.value)")
    assert [round(height) for height in heights] == [78, 22]
    expect(page.locator("#hours tr", has_text=CI)).to_contain_text("0:")
    expect(page.locator("#budgets")).to_contain_text("of $1,000.00")
    expect(page.locator("#night .timeline small")).to_have_text([f"{CI} · $2.00", f"{APP} · $7.00"])
    page.get_by_role("link", name="Preview the client's report").click()
    report = page.frame_locator("#report").locator("main")
    expect(report).to_contain_text("Shipped the paged export")
    expect(report).not_to_contain_text("Pad the")
    expect(page.locator("#held")).to_contain_text("Pad the next estimate")
    assert not list(hub.root.glob("reports/report-*"))
