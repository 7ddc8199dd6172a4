"""Each kind of approval, decided from the page."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.comms import ALWAYS
from support.github import ME
from support.hubs import APP
from support.shell import commit, git, script, write
from support.slack import TEAM
from support.standing import PrivateEtc

pytest_plugins = ["support.comms", "support.github"]


def bring_up(page, approval):
    """Only a few are open at once."""
    page.goto(f"{page.url.rpartition('/')[0]}/now?open={approval}")


def approve(page, approval, shown, answer):
    if not page.locator(f"article#{approval}").count():
        bring_up(page, approval)
    expect(page.locator(f"#{approval}")).to_contain_text(shown)
    page.locator(f"#{approval}").get_by_role("button", name="Approve").click()
    expect(page.locator("#toast")).to_contain_text(answer)


def require_done_once(hub, board, **approvals):
    records = json.loads(hub.run("ledger", "show", "--json").stdout)
    for approval in approvals.values():
        assert "nothing called" in board.press("approve", id=approval)[1]
        first, second = (each["kind"] for each in records if each.get("approval") == approval)
        assert (first, second == "failure") == ("approve", False)


@pytest.mark.long
def test_what_the_guard_held_in_away_mode(hub, home, tmp_path, open_board, page):
    etc = PrivateEtc(tmp_path / "etc")
    etc.run("sh", "-c", json.loads(hub.run("away", "on", "--json").stdout)["command"].removeprefix("sudo "))
    checkout = hub.add_repo(APP, home / "code/infra")
    write(checkout / "deploy.sh", 'echo Which region?; read region; echo "$region" >> shipped')
    commit(checkout)
    settings = write(checkout / ".claude/settings.json", '{"a": 1}\n')

    def hold(tool, **arguments):
        payload = {"session_id": "one", "cwd": str(checkout), "tool_name": tool, "tool_input": arguments}
        hook = (hub / "bin/hub", "hook", "claude", "PreToolUse", APP)
        said = etc.run(*hook, stdin=json.dumps(payload), env={"CLAUDE_PROJECT_DIR": hub.root}).stdout
        return re.search(r"queued as (a-\w+)", said)[1]

    command, second = hold("Bash", command="sh deploy.sh"), hold("Bash", command="sh deploy.sh again")
    edit = hold("Edit", file_path=str(settings), old_string='"a": 1', new_string='"a": 2')
    call = hold("mcp__tracker__delete_ticket", text="<b>Hello</b>")
    write(settings, "{}\n")
    board = open_board(hub, f"now?open={edit}", inside=etc.words)
    expect(page.locator("#health")).to_contain_text("Away")
    expect(page.locator(f"#{edit}")).to_contain_text("has changed since")
    expect(page.locator(f"#{edit}").get_by_role("button")).to_have_text(["Drop"])
    write(settings, '{"a": 1}\n')
    expect(page.locator(f"#{edit} .add")).to_have_text('+{"a": 2}')

    approve(page, command, "sh deploy.sh", "board's terminal")
    board.pane.wait_for("Which region?")
    approve(page, second, "sh deploy.sh again", "still running")
    approve(page, call, '"text": "<b>Hello</b>"', "Done: allow one call")
    board.pane.press("north", "Enter")
    expect(page.locator("#decided")).to_contain_text("Done: run deploy.sh")
    approve(page, edit, '-{"a": 1}', "Done: edit")
    require_done_once(hub, board, command=command, edit=edit, call=call)
    assert ((checkout / "shipped").read_text(), settings.read_text()) == ("north\n", '{"a": 2}\n')

    board.pane.tmux("send-keys", "-R", "-t", board.pane.target)
    approve(page, second, "again", "board's terminal")
    board.pane.wait_for("Which region?")
    board.pane.press("C-c")
    expect(page.locator("#offline")).to_contain_text("has stopped")
    assert json.loads(hub.run("ledger", "show", "--json").stdout)[-1]["kind"] == "failure"


@pytest.mark.long
def test_a_waiver_a_team_a_message_and_a_review(
    hub, ask_to_push, slack, github, on_path, tmp_path, open_board, page
):
    script(on_path / "codex", '[ "$1" = --version ] || exec sleep 120')
    hub.configure(**slack.settings(tmp_path), comms=ALWAYS)
    hub.configure(identity__gh_account=ME, github__owners=["acme"])
    agent = hub.session(APP)
    agent.start()
    terms = ["--title", "Paging", "--why", "Big", "--check", "test -f a", "--bounds", "None", "--no-tests"]
    terms += ["--path", "docs"]
    order = json.loads(hub.run("order", "new", APP, *terms, "--json").stdout)["id"]
    git(ask_to_push.repo, "switch", "-qc", "work")
    commit(ask_to_push.repo, "Page", {"a": "1\n"})
    counts = ["--passed", 0, "--failed", 0, "--skipped", 0, "--uncertain", "The last page"]
    hub.run("order", "receipt", order, "--status", "pass", "--commit", "work", *counts)
    hub.run("order", "verify", order, code=1)
    waiver = agent.data("order", "waive", order, "paths", "--why", "A <b>typo</b>")["approval"]
    team = agent.data("team", "start", APP, "Paginate the export", "--host", "codex")["approval"]
    draft = write(tmp_path / "draft.md", f"to: {TEAM} top-level\n---\nIt is live, as a < b.\n")
    message = agent.data("comms", "send", draft)[0]["approval"]
    pull = github.add(requested=[ME])
    hub.run("comms", "tick")
    hub.run("comms", "review", "acme/api#1")
    nit = {"path": "app.py", "line": 2, "body": "Name it for what it holds."}
    fields = {
        "head": pull["headRefOid"],
        "body": "One name.",
        "comments": [nit],
        "findings": [{"kind": "nit"}],
    }
    file = write(tmp_path / "review.json", json.dumps(fields))
    review = agent.data("comms", "review", "acme/api#1", "--post", file)["approval"]

    board = open_board(hub, "comms")
    expect(page.locator("#queue")).to_contain_text("acme/api#1")
    expect(page.locator("#drafts")).to_contain_text("It is live, as a < b.")
    github.add(requested=[ME])
    hub.run("comms", "tick")
    expect(page.locator("#queue")).to_contain_text("acme/api#2")
    bring_up(page, waiver)
    expect(page.locator(f"#{waiver} .add")).to_have_text("+1")
    expect(page.get_by_role("link", name=f"the order {order}")).to_be_visible()
    approve(page, waiver, "Because: A <b>typo</b>", f"{order} is verified")
    approve(page, message, "> It is live, as a < b.", "Approved.")
    approve(page, review, nit["body"], "acme/api")
    try:
        approve(page, team, "Paginate the export", "Its id is")
        require_done_once(hub, board, waiver=waiver, team=team, message=message, review=review)
        assert len(slack.mine()) == sum(path.endswith("/reviews") for _, path, _ in github.requests) == 1
        assert 'data-is="sent"' in board.ask("comms")[1]
        page.goto(f"{board.url}agents")
        for button, state in (("Stop", "stopped"), ("Resume", "starting")):
            page.get_by_role("button", name=button).click()
            expect(page.locator("[id^=agent-orchestrator] .tag")).to_have_text(state)
            expect(page.get_by_role("button", name=button)).to_have_count(0)
        board.pane.press("C-c")
        expect(page.locator("#offline")).to_contain_text("has stopped")
        assert "orchestrator" in hub.run("status").stdout.partition("Working now")[2]
    finally:
        hub.run("team", "stop", code=None)
