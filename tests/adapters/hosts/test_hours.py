"""Whose time it is when the real clients run."""

import json

import pytest
from support.bare_hubs import bare_hub
from support.shell import git, wait_for

from hub_checks.base.hub import Hub
from hub_checks.features.history import intake
from hub_checks.model.sessions import activity

pytestmark = pytest.mark.long
HOSTS = ["claude", "codex", "gemini", "copilot", "opencode"]


def marks(root):
    hub = Hub(str(root))
    sessions = [
        session for month in activity.months(hub) for session in activity.of_month(hub, month).values()
    ]
    return sorted((mark for session in sessions for mark in session), key=lambda mark: mark[1])


def kinds(root):
    return [mark[0] for mark in marks(root) if mark[0] != activity.AGENT]


@pytest.mark.parametrize("host", HOSTS)
def test_a_headless_run_is_nobodys_time_with_hooks_or_without(request, host, hub, tmp_path):
    client, plain = request.getfixturevalue(host), bare_hub(tmp_path.resolve() / "plain")
    git(plain, "init")
    client.trust(plain)
    client.run(plain, "run the nightly checks")
    assert intake.take_all(Hub(str(plain))).new == 1
    assert (bool(marks(plain)), kinds(plain)) == (True, [])

    hub.run("connect", host)
    client.trust(hub.root)
    client.run(hub.root, "run the nightly checks")
    hub.wait_for_write_up()
    [heard] = hub.root.glob(".git/hub/activity/*/*.heard")
    assert heard.read_text().split()[0] == activity.TASK
    assert kinds(hub.root) == []


@pytest.mark.parametrize("host", HOSTS)
def test_a_prompt_in_the_terminal_is_the_persons_time(request, host, hub, tmux):
    client = request.getfixturevalue(host)
    hub.run("connect", host)
    pane = client.open_ui(tmux, hub.root)
    client.model.steps = ["First answer."]
    pane.say("Say something")
    pane.wait_for("First answer.")
    assert sum(row["minutes"] for row in json.loads(hub.run("usage", "--hours", "--json").stdout)) in (5, 6)


def test_an_approval_counts_when_it_is_given_and_not_when_the_command_ends(claude, hub, tmux, tmp_path):
    pane = claude.open_ui(tmux, hub.root)
    claude.model.steps = [claude.shell(f"touch {tmp_path}/began; sleep 8"), "It ran."]
    pane.say("Run it")
    pane.wait_for("Do you want to proceed?")
    pane.press_until("Enter", (tmp_path / "began").exists)
    wait_for(lambda: activity.APPROVAL in kinds(hub.root))
    assert marks(hub.root)[-1][1] < (tmp_path / "began").stat().st_mtime + 8 - 1
