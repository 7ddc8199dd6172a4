"""A press does only what the owner saw, when they made it, and leaves a record."""

import os
import re
import signal

import psutil
import pytest
from playwright.sync_api import expect
from support.board import press
from support.hubs import APP, CI
from support.shell import commit, git, script

from hub_checks.base.hub import Hub
from hub_checks.features.guard import held_calls
from hub_checks.model import approvals


def hold_calls(hub, count):
    own = Hub(str(hub.root))
    for number in range(count):
        action = {"tool": "mcp__tracker__close", "arguments": {"ticket": number}, "directory": "/"}
        approvals.add(
            own, approvals.Approval(held_calls.KIND, action, f"close ticket {number}", APP, "agent")
        )
    return lambda: [approval.id for approval in approvals.pending(own)]


def test_no_press_lands_on_a_card_that_has_slid_under_the_pointer(hub, open_board, page):
    waiting = hold_calls(hub, 30)
    first, second, *_, last = waiting()
    open_board(hub)
    assert page.evaluate("document.documentElement.scrollHeight") < 1800
    page.locator(f"#{first}").get_by_label("Why not").press("Enter")
    reject = page.locator(f"#{first}").get_by_role("button", name="Reject")
    expect(reject).to_be_enabled()
    assert len(waiting()) == 30
    box = reject.bounding_box()
    place = box["x"] + 9, box["y"] + 9
    page.mouse.click(*place)
    page.locator(f"#{first}").wait_for(state="detached")
    assert (
        page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('article').id", [*place]) == second
    )
    page.mouse.click(*place)
    expect(page.locator("#toast")).to_contain_text("only just moved")
    assert len(waiting()) == 29

    page.locator(f"#{last}").get_by_role("link").click()
    page.locator(f"#{last}").get_by_label("Why not").fill("Still needed")
    press(page.locator(f"#{last}"), "Reject", "Rejected")
    page.reload()
    expect(page.locator("#decided .tag")).to_have_text(["rejected", "rejected"])
    expect(page.locator("#decided")).to_contain_text("Still needed")


def test_a_suspended_board_says_so_and_runs_nothing_later(hub, open_board, page):
    waiting = hold_calls(hub, 1)
    board = open_board(hub)
    expect(page.get_by_role("button", name="Approve")).to_be_enabled()
    clock = board.ask("clock")[1]
    # tmux would continue a pane's own process at once, so it is held too.
    pid = int(board.pane.tmux("display", "-p", "-t", board.pane.target, "#{pane_pid}"))
    held = [psutil.Process(pid).ppid(), pid]
    try:
        for one in held:
            os.kill(one, signal.SIGSTOP)
        page.get_by_role("button", name="Approve").click()
        expect(page.locator("output")).to_contain_text("nothing was done")
        expect(page.locator("#offline")).to_contain_text("does not answer")
        page.wait_for_timeout(2500)
    finally:
        for one in held:
            os.kill(one, signal.SIGCONT)
    expect(page.locator("#offline")).to_be_hidden()
    late = board.ask("do/approve", {"id": waiting()[0], "clock": clock}, Origin=board.origin)
    assert "too late" in late[1]
    assert len(waiting()) == 1


@pytest.mark.long
def test_a_push_shows_its_diff_truly_and_stays_when_refused_or_void(hub, ask_to_push, open_board, page):
    repo = ask_to_push.repo
    commit(repo, "Query", {"a.sql": "-- comment\nSELECT 1;\n"})
    git(repo, "push", "origin", "main", "main:moving")
    refused = ask_to_push("main", {"a.sql": "++ x\nSELECT 1;\n"}, "Count\n\nThe body says why.\n- and lists")
    void = ask_to_push("moving", {"b": "1\n"})
    git(repo, "push", "origin", "HEAD~1:moving")
    script(ask_to_push.forge / "hooks/pre-receive", "echo The branch is protected; exit 1")
    open_board(hub)
    card = page.locator(f"#{refused}")
    expect(card.locator(".cut")).to_have_text("--- comment")
    expect(card.locator(".add")).to_have_text("+++ x")
    expect(card.locator(".diff")).to_contain_text("The body says why.")
    expect(page.locator(f"#{void}")).to_contain_text("has moved on the remote")
    expect(page.locator(f"#{void}").get_by_role("button")).to_have_text(["Drop"])
    press(card, "Approve", "The branch is protected")
    page.reload()
    expect(card.get_by_role("button")).to_have_text(["Try again", "Drop"])
    expect(page.locator("#broken")).to_contain_text("The branch is protected")
    expect(page.locator("#decided .tag")).to_have_text("failed")


def first_id(heard):
    return re.search(r"\[(m[\w-]+)\]", heard)[1]


@pytest.mark.long
def test_the_owner_and_an_agent_talk(hub, open_board, page):
    session = hub.session(CI)
    board = open_board(hub, "agents")
    page.get_by_label("To", exact=True).select_option(CI)
    for text in ("First", "Second"):
        page.get_by_label("Message to a folder").fill(text)
        press(page.locator("#messages"), "Send", f"a session in {CI}")
        expect(page.locator("#messages ul")).to_contain_text(text)
    box, held = page.get_by_label("Message to a folder"), []
    expect(box).to_have_value("")
    page.route("**/do/send", lambda route: held.append(route))
    box.fill("Slow")
    with page.expect_request("**/do/send"):
        box.press("Enter")
    box.fill("Typed meanwhile")
    page.locator("#peek").evaluate("peek => peek.show()")
    held[0].fulfill(body="Sent at last")
    expect(page.locator("#toast")).to_have_text("Sent at last")
    expect(box).to_have_value("Typed meanwhile")
    expect(page.locator("#peek")).to_have_attribute("open", "")
    page.unroute("**/do/send")
    heard = session.start() + session.prompt()
    assert all(words in heard for words in ("From the owner", "> First", "> Second"))
    assert "peer's words" not in heard

    session.run("send", first_id(heard), "Which **region**?")
    for number in range(13):
        board.press("send", to=APP, text=f"Note {number}")
    assert "has answered you" in hub.run("status").stdout
    page.goto(board.url)
    expect(page.locator("#needs_you strong")).to_have_text("region")
    page.get_by_label(f"Reply to {session.address}").fill("North")
    press(page, "Reply", "Queued")
    expect(page.locator("#needs_you")).not_to_contain_text("has answered you")
    heard = session.prompt()
    assert "> North" in heard
    session.run("send", first_id(heard), "Thanks")
    press(page, "Mark as read", "Marked as read")
    expect(page.locator("#needs_you")).not_to_contain_text("has answered you")
    page.goto(f"{board.url}agents")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator("#messages strong")).to_have_text("region")
