import json
import tomllib

import pytest
from support.shell import contents, run, script, write

from hub_checks.adapters import hosts

OWN_FILES = {
    ".claude.json": '{\n\t"mcpServers": {}\n}',
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.own]\ncommand = "own"',
}
LIST_TOOLS = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n'


@pytest.fixture
def npx(on_path):
    script(on_path / "npx", 'echo "npx $*"')


def test_browser_tools_are_undone_exactly(hub, home, npx):
    for name, text in OWN_FILES.items():
        write(home / name, text)
    before = contents(home)
    hub.run("connect", *hosts.NAMES)
    connected = contents(home)
    hub.run("connect", *hosts.NAMES, "--browser")
    assert sum(b"hub-browser" in data for data in contents(home).values()) == len(hosts.NAMES)
    assert (
        "tools" not in tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["hub-browser"]
    )
    hub.run("disconnect", *hosts.NAMES, "--browser")
    assert contents(home) == connected
    hub.run("connect", *hosts.NAMES, "--browser")
    hub.run("disconnect", *hosts.NAMES)
    assert contents(home) == before


def test_each_hub_has_its_own_profile_and_only_on_request(hub, first_hub, home, tmp_path, npx):
    other = first_hub.copy_to(tmp_path / "second")
    hub.run("connect", "claude", "--browser")
    other.run("connect", "claude")
    server = json.loads((home / ".claude.json").read_text())["mcpServers"]["hub-browser"]

    def start_in(directory):
        return run(server["command"], *server["args"], cwd=directory, stdin=LIST_TOOLS).stdout

    assert f"--user-data-dir={hub.root}/.local/browser/profile" in start_in(hub.root)
    for directory in (other.root, tmp_path):
        assert json.loads(start_in(directory))["result"]["tools"] == []
    other.run("connect", "claude", "--browser")
    assert f"--user-data-dir={other.root}/.local/browser/profile" in start_in(other.root)
