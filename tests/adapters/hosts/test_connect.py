"""Connecting, disconnecting, and what the doctor makes of it."""

import json
import os
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI, Hub
from support.shell import commit, new_repo, replace, script, write

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import named, user_files

OWN_HOOK = {"hooks": [{"type": "command", "command": "echo mine"}]}
OWN_FILES = {
    ".claude/settings.json": json.dumps(
        {"hooks": {"Stop": [OWN_HOOK]}, "permissions": {"allow": ["mcp__hub"]}}
    ),
    ".claude.json": '{\n\t"mcpServers": {},\n\t"name": "Zo\\u00eb"\n}',
    ".codex/hooks.json": json.dumps({"hooks": {"SessionStart": [OWN_HOOK]}}, indent=4) + "\r\n",
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.own]\ncommand = "own"',
    ".gemini/settings.json": '{ // mine\n"mcpServers": {"own": {"url": "http://127.0.0.1/"}}}',
    ".cursor/hooks.json": '\ufeff{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}',
}


def everything(home):
    """But for the machine's list of hubs, which setup writes."""
    paths = (path for path in home.rglob("*") if path.parent.name != "agent-hubs")
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def ready(hub, host):
    return hub.doctor("-k", "host_is_ready")[f"host_is_ready[{host}]"]


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("own_files", [{}, OWN_FILES], ids=["empty home", "own files"])
def test_connecting_is_safe_to_repeat_and_undone_exactly(hub, home, own_files):
    for name, text in own_files.items():
        write(home / name, text).chmod(0o640)
    if own_files:
        (home / ".codex/hooks.json").rename(home / "dotfile")
        (home / ".codex/hooks.json").symlink_to(home / "dotfile")
    before = everything(home)
    assert "Hooks need review" in hub.run("connect", *hosts.NAMES).stdout
    connected = everything(home)
    assert hub.run("connect", *hosts.NAMES).stdout.count("already connected") == len(hosts.NAMES)
    hub.run("setup")
    assert everything(home) == connected
    assert all(connected[path][0] == mode for path, (mode, _) in before.items())
    assert hub.git("status", "--porcelain") == ""
    if own_files:
        assert json.loads((home / "dotfile").read_text())["hooks"]["SessionStart"][0] == OWN_HOOK
    hub.run("disconnect", *hosts.NAMES)
    assert everything(home) == before
    assert not (hub / ".codex").exists()


def test_what_the_user_changed_in_between_stays(hub, home):
    hub.run("connect", "codex", "claude")
    config, hooks = home / ".codex/config.toml", home / ".codex/hooks.json"
    write(config, config.read_text() + '\n# about mine\n[mcp_servers.own]\ncommand = "own"\n')
    content = json.loads(hooks.read_text())
    content["hooks"]["Stop"][0]["hooks"] += OWN_HOOK["hooks"]
    write(hooks, json.dumps(content))
    replace(home / ".claude.json", "{", '{"numStartups": 3,')
    hub.run("connect", "codex")
    hub.run("disconnect", "codex", "claude")
    assert config.read_text().strip() == '# about mine\n[mcp_servers.own]\ncommand = "own"'
    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": [OWN_HOOK]}}
    assert json.loads((home / ".claude.json").read_text()) == {"numStartups": 3}


def test_a_file_that_cannot_be_used_stops_everything(hub, home):
    for name, text, message in [
        (".codex/config.toml", "a = 1\nb = = 2", "config.toml:2: not valid TOML"),
        (".codex/config.toml", '[mcp_servers.hub]\ncommand = "theirs"', "has another mcp_servers.hub"),
        (".codex/hooks.json", '{"hooks": []}', "wrong type"),
        (".claude/settings.json", "[]", "does not hold a JSON object"),
        (".claude.json", b"\xff", "not UTF-8"),
        (".gemini/settings.json", '{"mcpServers": {"hub": {}}}', "has another mcpServers.hub"),
        (".copilot/mcp-config.json", "// note\n{}", "no comments"),
    ]:
        write(home / name, text)
        before = everything(home)
        assert message in hub.run("connect", *hosts.NAMES, code=1).stderr
        assert everything(home) == before
        (home / name).unlink()
    assert "no host vim" in hub.run("connect", "vim", code=2).stderr


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@given(
    st.dictionaries(st.text(max_size=4), VALUES, max_size=3),
    st.sampled_from([{}, {"hooks": {}}, {"hooks": {"Stop": []}}, {"hooks": {"Stop": [OWN_HOOK]}}]),
    st.sampled_from([None, 2, "\t"]),
    st.booleans(),
)
def test_any_json_comes_back(tmp_path_factory, others, hooks, indent, is_touched):
    text = json.dumps(others | hooks, indent=indent)
    path = write(tmp_path_factory.getbasetemp() / "any.json", text)
    change = user_files.plan(str(path), named("codex").wiring().hook_entries(), None)
    write(path, change.after + " " * is_touched)
    after = user_files.plan(str(path), None, change.trace).after
    assert json.loads(after) == others | hooks if is_touched else after == text


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = {own = {command = "x"}}\n',
        'mcp_servers.own.command = "x"\n[features]\na = true\n',
        '[mcp_servers.a]\ncommand = "x"\n[features]\na = true\n[mcp_servers.b]\ncommand = "y"\n',
        '[mcp_servers]\r\nown = {command = "x"}\r\n',
        "",
    ],
)
def test_each_way_to_write_toml_tables_is_kept(tmp_path, text):
    path, entry = write(tmp_path / "config.toml", text), named("codex").wiring().server_entry("mcp_servers")
    change = user_files.plan(str(path), [entry], None)
    expected = tomllib.loads(text)
    expected.setdefault("mcp_servers", {})["hub"] = entry.value
    assert tomllib.loads(change.after) == expected
    write(path, f"# touched\n{change.after}")
    assert tomllib.loads(user_files.plan(str(path), None, change.trace).after) == tomllib.loads(text)


def test_hubs_share_the_wiring_until_the_last_one_leaves(hub, home, tmp_path):
    hub.run("connect", "codex", "claude")
    hooks = (home / ".codex/hooks.json").read_text()
    second = hub.copy_to(tmp_path / "second")
    assert "connect HOST adds" in second.run("setup").stdout
    second.run("connect", "codex", "claude")
    assert "other hubs use stays" in hub.run("uninstall").stdout
    assert (home / ".codex/hooks.json").read_text() == hooks
    for name in (".codex/rules/agent-hub.rules", ".claude/settings.json"):
        text = (home / name).read_text()
        assert (str(hub.root) in text, str(second.root) in text) == (False, True)
    second.run("uninstall")
    assert [path.name for path in home.iterdir()] == [".gitconfig"]


def test_the_config_folder_that_the_hub_pins_is_the_one_wired(hub, home):
    hub.configure(env={"CODEX_HOME": "~/acme/codex"}, agent__config_dir="~/acme/claude")
    hub.run("connect", "codex", "claude")
    assert (home / "acme/codex/hooks.json").exists()
    assert (home / "acme/claude/.claude.json").exists()
    assert not list(home.glob(".c*"))


def test_uninstall_unties_and_a_dry_run_changes_nothing(hub, home, tmp_path, remote):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    before = {path for path in everything(home) if not path.is_relative_to(home / ".local")}
    hub.run("connect", "--checkout", checkout)
    connected = everything(home)
    assert f"Would untie {checkout}.\nWould disconnect claude." in hub.run("uninstall", "--dry-run").stdout
    assert everything(home) == connected
    shutil.rmtree(checkout)
    assert "so do its secrets" in hub.run("uninstall").stdout
    assert everything(home).keys() == before


def test_a_checkout_is_tied_to_the_folder_that_lists_it_and_then_watched(hub, tmp_path):
    checkout = new_repo(tmp_path / "infra", "git@github.com:acme/infra.git")
    assert "no Code table lists" in hub.run("connect", "--checkout", checkout, code=1).stderr
    assert "not in a git checkout" in hub.run("connect", "--checkout", tmp_path, code=1).stderr
    assert "is in a hub" in hub.run("connect", "--checkout", hub / APP, code=1).stderr
    for folder in (APP, CI):
        hub.set_repos(folder, ("acme/infra", ""))
    assert "say which with --folder" in hub.run("connect", "--checkout", checkout, code=2).stderr
    assert f"tied to {APP}" in hub.run("connect", "--checkout", ".", "--folder", "app", cwd=checkout).stdout
    commit(checkout)
    assert "may be stale" in hub.context(APP)
    second = hub.copy_to(tmp_path / "second")
    assert f"tied to the hub at {hub.root}" in second.run("connect", "--checkout", checkout, code=1).stderr
    hub.run("disconnect", "--checkout", checkout)
    assert "may be stale" not in hub.context(APP)


@pytest.mark.long
def test_the_doctor_names_each_blocker(hub, home, on_path, tmp_path):
    hub.configure(agent__host="gemini")
    write(hub / ".claude/settings.local.json", "{}")
    assert not [name for name, check in hub.doctor().items() if check["status"] == "failed"]
    assert "not connected" in ready(hub, "gemini")["detail"]
    script(on_path / "gemini", "")
    hub.run("connect", "gemini", "copilot")
    assert "copilot is not on PATH" in ready(hub, "copilot")["detail"]
    assert "has not run here" in ready(hub, "gemini")["detail"]
    for event in ("SessionStart", "BeforeAgent", "AfterAgent"):
        hub.run("hook", "gemini", event, stdin='{"session_id": "one"}')
    assert "trust the folder" in ready(hub, "gemini")["detail"]
    os.remove(home / ".gemini/extensions/agent-hub/hooks/hooks.json")
    assert ready(hub, "gemini")["status"] == "failed"
    hub.run("connect", "gemini")
    assert "has not run here since it was wired" in ready(hub, "gemini")["detail"]
    moved = Hub(hub.root.rename(tmp_path / "moved"))
    assert "the hub has moved" in ready(moved, "gemini")["detail"]
    assert "wired again: gemini, copilot" in moved.run("setup").stdout
    assert ready(moved, "gemini")["status"] == "warned"
