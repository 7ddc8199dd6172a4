"""Each real client, with a model that never calls a tool of the hub's, is remembered all the same."""

import json
import uuid

import pytest
from support.hubs import APP
from support.shell import write

TASK = "find out why the nightly export hangs"
FINDING = "A longer timeout did not help, because the pool leaks connections."


@pytest.mark.long
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_it_takes_over_a_task_and_the_next_brief_knows_what_it_tried(host, request, hub, tmp_path):
    agent = request.getfixturevalue(host)
    checkout = hub.add_repo(APP, tmp_path / "infra")
    write(checkout / "owners-draft.txt", "From before.")
    write(checkout / "check.sh", "echo 'Error: no free connection' >&2; exit 3")
    limited = hub.session(APP, "limited")
    limited.start()
    limited.prompt(f"Please {TASK}.")
    agent.trust(checkout)
    agent.model.steps = [
        agent.write_file(checkout / "pool.py", "TIMEOUT = 600\n"),
        agent.shell("echo made > by-shell.txt"),
        agent.shell("sh check.sh"),
        f"I was to {TASK}. {FINDING}",
    ]
    hub.run("work", APP, "--here", "--no-remote", "--continue", "--host", host, "--", *agent.headless("go"))
    assert TASK in agent.model.saw(0)

    # Without waiting for the detached write-up.
    stopped = hub.session(APP, "next").start().split("\n## ")[1]
    assert stopped.startswith("Where the last session stopped")
    assert "- Left uncommitted in infra, on main: pool.py, by-shell.txt\n" in stopped
    assert "- Last failing command: `sh check.sh` → Error: no free connection\n" in stopped
    assert f"- Closing words: I was to […]. {FINDING}" in stopped
    hub.wait_for_write_up()
    assert hub.journal().count(f"Session ended · {host} ") == 1
    assert not any(text in hub.journal() for text in ("nightly", "owners-draft", str(tmp_path)))
    assert not (hub / ".local/logs/hooks.log").exists()
    # Only the open session's prompts are still kept as typed.
    assert [path.read_text() for path in (hub / ".git/hub/heard").iterdir()] == [f"Please {TASK}.\0"]

    for name in ("pool.py", "by-shell.txt"):
        why = json.loads(hub.run("why", f"{name}:1", "--json").stdout)
        [found] = why["sessions"]
        assert (found["host"], found["is_certain"]) == (host, True)
        assert FINDING in found["explanation"]
        assert why["journal"][-1]["text"].startswith(f"Session ended · {host} {found['session']} ")


@pytest.mark.long
def test_claude_code_is_killed_and_then_resumed_twice(claude, hub, tmp_path):
    checkout, name = hub.add_repo(APP, tmp_path / "infra"), str(uuid.uuid4())

    def work(*args, **options):
        hub.run("work", APP, "--here", "--no-remote", "--", *claude.headless(TASK), *args, **options)

    claude.model.steps = [
        claude.write_file(checkout / "pool.py", "TIMEOUT = 600\n"),
        claude.shell("sh -c 'echo made > by-shell.txt; sleep 0.5; kill -9 $CLAUDE_PID'"),
    ]
    work("--session-id", name, code=-9)
    claude.model.steps = [claude.write_file(checkout / "retry.py", ""), FINDING]
    work("--resume", name)
    assert "Left uncommitted in infra, on main: pool.py, by-shell.txt" in claude.model.saw()
    claude.model.steps = ["Nothing more to do."]
    work("--resume", name)
    hub.wait_for_write_up()
    crashed, resumed = hub.journal().split("\nSession ended")[1:]
    assert crashed.startswith(f" without closing · claude {name} · ")
    assert ("main: retry.py\n" in resumed, FINDING in resumed, "pool.py" in resumed) == (True, True, False)
