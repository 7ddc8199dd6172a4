"""A real client, steered from the board."""

import json

from playwright.sync_api import expect
from support.board import press
from support.hubs import APP
from support.pane import Pane
from support.secrets import token
from support.shell import wait_for
from support.teams import MANUAL, Cast


def test_a_team_is_started_and_its_dialog_answered_from_the_page(
    hub, claude, repo, tmp_path, open_board, page
):
    # The board gives a client no options, so the mode is in its settings.
    (claude.config_dir / "settings.json").write_text(json.dumps({"permissions": {"defaultMode": MANUAL[1]}}))
    cast = Cast(claude, lambda name, event: [f"touch {tmp_path}/approved"] if event == "start" else [])
    board = open_board(hub, "agents")
    page.get_by_text("Start a team", exact=True).click()
    page.locator("#new-team").get_by_label("Folder").select_option(APP)
    page.get_by_label("Task").fill("Paginate the export")
    press(page, "Start", "Started team")
    page.goto(board.url)
    expect(page.get_by_role("button", name="1. Yes", exact=True)).to_be_visible(timeout=60_000)
    address = page.locator("#dialogs [name=to]").input_value()
    assert "screen has changed" in board.press("answer", to=address, key="1", seen="0")[1]
    assert not (tmp_path / "approved").exists()
    press(page, "1. Yes", "Pressed 1")
    wait_for((tmp_path / "approved").exists)
    assert "Paginate the export" in cast.saw["orchestrator"]
    assert json.loads(hub.run("ledger", "show", "--json").stdout)[-1]["keys"] == ["1"]

    order = json.loads(hub.run("order", "new", APP, "--title", "Halve", "--check", "false", "--json").stdout)[
        "id"
    ]
    hub.run("team", "stop")
    page.goto(f"{board.url}order?id={order}")
    press(page, "Start a team on it", "Started team")
    wait_for(lambda: order in cast.saw["orchestrator"], 60)


def test_a_session_in_tmux_opens_as_a_terminal_that_takes_typing(hub, claude, repo, tmux, open_board, page):
    secret = token()
    claude.model.steps = [f"The key is {secret}"]
    work = [hub / "bin/work", APP, "--here", "--no-remote", "--", *MANUAL]
    pane = Pane.start(tmux, hub.root, *work).wait_until_ready(claude.ui_ready)
    open_board(hub, "agents")
    page.get_by_role("link", name="Open its terminal").click()
    terminal = page.locator("#terminal .xterm-rows")
    expect(terminal).to_contain_text(claude.ui_ready, timeout=90_000)
    page.keyboard.type("Say héllo; /1")
    expect(terminal).to_contain_text("Say héllo; /1")
    page.keyboard.press("Enter")
    expect(terminal).to_contain_text("The key is [masked")
    assert "Say héllo; /1" in claude.model.saw()
    assert secret in pane.screen()
    page.keyboard.press("F6")
    expect(page.get_by_role("button", name="Escape")).to_be_focused()
    pane.say("/exit")
    expect(page.locator("main")).to_contain_text("does not run in tmux")
