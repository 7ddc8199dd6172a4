"""What the guard cannot check does not run."""

import json
import os
import sys

import pytest
from support.hubs import APP
from support.shell import run, script, write

FORCE = "git push --force origin main"


def by_claudes_settings(hub, command, **env):
    """The reason for a denial, or None."""
    hooks = json.loads((hub / ".claude/settings.json").read_text())["hooks"]
    payload = {
        "session_id": "one",
        "cwd": str(hub.root),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    line = hooks["PreToolUse"][0]["hooks"][0]["command"]
    output = run(
        "/bin/sh", "-c", line, env={"CLAUDE_PROJECT_DIR": hub.root, **env}, stdin=json.dumps(payload)
    )
    answer = json.loads(output.stdout or "{}").get("hookSpecificOutput", {})
    return answer["permissionDecisionReason"] if answer.get("permissionDecision") == "deny" else None


@pytest.fixture
def venv(hub):
    """A venv of the hub's own, with the libraries of a Python that is no longer there."""
    borrowed = (hub / ".local/venv").resolve()
    (hub / ".local/venv").unlink()
    for name in ("hub-requirements.txt", "hub-home.json"):
        write(hub / ".local/venv" / name, (borrowed / name).read_bytes())
    (hub / ".local/venv/lib/python3.9/site-packages").mkdir(parents=True)
    (hub / ".local/venv/bin").mkdir()
    return hub / ".local/venv"


@pytest.mark.parametrize("python", ["/gone/python3.9", os.path.realpath(sys.executable)])
def test_after_python_is_upgraded_only_everyday_commands_pass(hub, venv, python):
    (venv / "bin/python").symlink_to(python)
    assert "not set up" in by_claudes_settings(hub, FORCE)
    assert by_claudes_settings(hub, "bin/setup") is None
    assert by_claudes_settings(hub, "git status") is None


def test_with_no_python_or_one_that_cannot_start_nothing_passes(hub, venv, tmp_path):
    assert "bin/setup" in by_claudes_settings(hub, FORCE, PATH=tmp_path / "empty")
    script(venv / "bin/python", "echo 'Library not loaded' >&2; exit 134")
    assert "bin/setup" in by_claudes_settings(hub, FORCE)
    write(venv / "bin/python", "")
    assert "bin/setup" in by_claudes_settings(hub, FORCE)


@pytest.mark.parametrize(
    "module",
    ["features/guard/policy.py", "features/guard/tool_calls.py", "model/sessions/registry.py", "../run.py"],
)
def test_a_damaged_runtime_lets_nothing_dangerous_pass(hub, module):
    write(hub / ".hub/hub_checks" / module, "<<<<<<< ours\n")
    assert "bin/" in by_claudes_settings(hub, FORCE)


def test_a_fault_after_the_guard_has_passed_a_call_does_not_block_it(hub):
    write(hub / ".hub/hub_checks/features/peers/claims/edits.py", "<<<<<<< ours\n")
    edit = {"session_id": "one", "tool_name": "Write", "tool_input": {"file_path": str(hub / APP / "a.md")}}
    output = hub.run("hook", "claude", "PreToolUse", APP, stdin=json.dumps(edit)).stdout
    assert ("hook failed" in output, "deny" in output) == (True, False)


@pytest.mark.parametrize(
    ("host", "event"),
    [("codex", "PreToolUse"), ("gemini", "BeforeTool"), ("copilot", "preToolUse"), ("cursor", "preToolUse")],
)
def test_the_router_stops_a_call_when_the_guard_cannot_start(hub, home, host, event):
    hub.run("connect", host)
    write(hub / ".hub/run.py", "<<<<<<< ours\n")
    result = run("sh", home / ".local/share/agent-hub/route", host, event, cwd=hub.root, code=2)
    assert "bin/setup" in result.stderr
