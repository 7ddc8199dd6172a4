"""The commands that clients are given, run as the clients run them. Cursor's payloads follow its docs."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI, Hub
from support.shell import git, new_repo, run, script, write

from hub_checks.adapters.hosts import router

# Looked up before the tests get a PATH of their own.
SHELLS = {name: shutil.which(name) for name in ("sh", "bash", "zsh", "fish")}


@pytest.fixture(params=SHELLS, scope="module")
def shell(request):
    return SHELLS[request.param] or pytest.skip(f"{request.param} is not installed")


def command(home, host, event):
    name = ".claude/settings.json" if host == "claude" else f".{host}/hooks.json"
    item = json.loads((home / name).read_text(encoding="utf-8"))["hooks"][event][0]
    return item.get("hooks", [item])[-1]["command"]


def briefed(home, directory, host="codex", shell="sh", **env):
    """The first line of the brief, or nothing."""
    payload = json.dumps({"session_id": "one", "cwd": str(directory)})
    env = {"CLAUDE_PROJECT_DIR": directory, **env}
    result = run(shell, "-c", command(home, host, "SessionStart"), cwd=directory, env=env, stdin=payload)
    assert not result.stderr
    return (
        result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"].split("\n")[0]
    )


@given(st.lists(st.text("a $'\"\\*?[{(`~#%;\né"), min_size=1))
def test_any_text_is_one_word(shell, words):
    line = " ".join(map(router.quote, words))
    assert run(shell, "-c", f"printf '%s|' {line}").stdout == "".join(f"{word}|" for word in words)
    assert not re.search(r"\$[\w{]", line)


def test_odd_paths_are_text_and_the_client_is_the_parent(hub, home, tmp_path, monkeypatch, shell):
    odd = tmp_path / 'it\'s "$HOME" [*] `id` \\'
    odd.mkdir()
    monkeypatch.setenv("XDG_DATA_HOME", str(odd / "data"))
    hub = Hub(hub.root.rename(odd / "hub"))
    hub.run("connect", "codex")
    assert APP in briefed(home, hub / APP, shell=shell)
    assert json.loads((hub / ".git/hub/sessions/one.live").read_text())["pid"] == os.getpid()
    shutil.rmtree(odd / "data")
    assert briefed(home, hub / APP, shell=shell) == ""


def test_each_directory_gets_its_own_hub_and_folder(hub, home, tmp_path):
    checkout, elsewhere = hub.add_repo(APP, tmp_path / "infra"), new_repo(tmp_path / "elsewhere")
    hub.run("connect", "codex", "claude", "--checkout", checkout)
    git(checkout, "worktree", "add", tmp_path / "worktree")
    (tmp_path / "worktree/src").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "worktree/src")
    for directory in (checkout, tmp_path / "worktree/src", tmp_path / "link"):
        assert APP in briefed(home, directory)
    assert APP in briefed(home, checkout, "claude")
    assert CI in briefed(home, hub / CI)
    stranger = hub.copy_to(tmp_path / "copy")
    for directory in (elsewhere, new_repo(checkout / "vendor/lib"), stranger.root):
        assert briefed(home, directory) == ""

    work = {"AGENT_HUB": hub.root, "AGENT_FOLDER": CI, "AGENT_HOST": "codex", "AGENT_DIRECTORY": elsewhere}
    assert CI in briefed(home, elsewhere, **work)
    assert APP in briefed(home, checkout, **work)
    assert briefed(home, tmp_path, **work) == ""
    assert briefed(home, elsewhere, "claude", **work) == ""
    assert briefed(home, elsewhere, **work | {"AGENT_HUB": stranger.root}) == ""
    # There, other settings run Claude Code's hooks.
    assert briefed(home, hub.root, "claude") == ""
    assert (
        briefed(home, checkout, "claude", **work | {"AGENT_HOST": "claude", "AGENT_DIRECTORY": checkout})
        == ""
    )

    hub.root.rename(tmp_path / "moved")
    script(hub / "bin/hub", "echo not that hub")
    assert briefed(home, checkout) == ""


def test_a_hub_that_fails_blocks_no_prompt_and_nothing_outside_it(hub, home, tmp_path):
    hub.run("connect", "cursor", "claude", "--checkout", checkout := hub.add_repo(APP, tmp_path / "infra"))
    for code, woken in ((2, 0), (42, 2)):
        script(hub / "bin/hub", f"exit {code}")
        run("sh", "-c", command(home, "claude", "UserPromptSubmit"), cwd=checkout)
        run("sh", "-c", command(home, "claude", "FileChanged"), cwd=checkout, code=woken)
    for host, event in (("cursor", "preToolUse"), ("claude", "PreToolUse")):
        result = run("sh", "-c", command(home, host, event), cwd=tmp_path, env={"CURSOR_VERSION": "2"})
        assert json.loads(result.stdout) == {"permission": "allow"}
    os.remove(router.path())
    assert "allow" in run("sh", "-c", command(home, "cursor", "preToolUse")).stdout


@pytest.mark.long
def test_cursor_from_its_documented_payloads(hub, home, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    hub.run("connect", "cursor", "claude", "--checkout", checkout)
    env = {"CURSOR_PROJECT_DIR": str(checkout), "CLAUDE_PROJECT_DIR": str(checkout), "CURSOR_VERSION": "2"}

    def hook(event, host="cursor", **fields):
        common = {"conversation_id": "c1", "cursor_version": "2", "workspace_roots": [str(checkout)]}
        payload = "\ufeff" + json.dumps({**common, "hook_event_name": event, **fields})
        result = run("sh", "-c", command(home, host, event), cwd=home / ".cursor", env=env, stdin=payload)
        return json.loads(result.stdout or "{}")

    assert hook("sessionStart", session_id="c1")["additional_context"].count(f"# Brief for {APP}") == 1
    assert hook("SessionStart", "claude", session_id="c1") == {}
    other = hub.session(CI, "other")
    other.start()
    other.run("claim", checkout / "README.md", "--why", "Rewording")
    other.run("send", APP, "The blue valve is open.")
    assert hook("beforeSubmitPrompt", prompt="go") == {"continue": True}
    denial = hook("preToolUse", tool_name="Write", tool_input={"file_path": str(checkout / "README.md")})
    assert (denial["permission"], "Rewording" in denial["agent_message"]) == ("deny", True)
    assert "blue valve" in hook("postToolUse", tool_name="Read", tool_input={})["additional_context"]

    server = json.loads((home / ".cursor/mcp.json").read_text())["mcpServers"]["hub"]
    greeting = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "x", "version": "1"},
    }
    call = {"name": "journal", "arguments": {"text": "From Cursor."}}
    options = {"cwd": home, "env": os.environ | env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([server["command"], *server["args"]], text=True, **options) as process:
        for number, (method, params) in enumerate([("initialize", greeting), ("tools/call", call)]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=process.stdin, flush=True)
            assert "result" in json.loads(process.stdout.readline())
    assert "From Cursor." in hub.journal()
    git(checkout, "commit", "--allow-empty", "-m", "Deploy build 42")
    assert "Deploy build 42" in hook("stop", status="completed", loop_count=0)["followup_message"]
    hook("sessionEnd", session_id="c1", reason="user_close")
    hub.wait_for_write_up()
    assert "Session ended · cursor c1 · " in hub.journal()


@pytest.mark.parametrize(("host", "offers"), [("gemini", ["tools", "prompts"]), ("codex", ["tools"])])
def test_outside_any_hub_the_server_offers_what_its_host_needs(home, tmp_path, host, offers):
    for path, text in router.contents({}).items():
        write(Path(path), text)
    server = router.server(host)
    request = json.dumps({"id": 1, "method": "initialize", "params": {}})
    reply = json.loads(run(server["command"], *server["args"], cwd=tmp_path, stdin=request).stdout)
    assert list(reply["result"]["capabilities"]) == offers
