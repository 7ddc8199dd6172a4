import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.shell import contents, git, script, write

from hub_checks.base import config_parser
from hub_checks.flows.importing import hub_conf

CONF = """# names only
HUB_NAME="old"
HUB_PERSONA=devops-sre
export HUB_MODEL='opus'   # Robin's "deep" work
HUB_EFFORT=extreme
HUB_CLAUDE="${AGENT_CLAUDE:-claude-acme}"
HUB_CLAUDE_CONFIG_DIR="$HOME/.claude-acme"
HUB_TOOLS="kubectl terraform"
HUB_REMOTE_HOST=box.example
HUB_REMOTE_PORT=2222
HUB_REMOTE_DIR=/srv/my\\ app
HUB_BRIEFING_HOUR=7
HUB_BRIEFING_MINUTE=5
HUB_AUTO_SYNC=0
HUB_STAGING_URL="$(touch ran)"
touch ran
HUB_COLOUR=blue
HUB_SECRETS="Grafana_Token ok-name"
"""


@pytest.fixture
def old(tmp_path):
    root = tmp_path / "old hub"
    for name, text in {
        "hub.conf": CONF.replace("\n", "\r\n"),
        "CLAUDE.md": "The old rules.",
        "ACCESS.md": "The old access.",
        "bin/context": "#!/bin/bash",
        "scratch.txt": "Something else.",
        f"{APP}/STATE.md": "## Open\n- from the old hub\n",
        f"{CI}/STATE.md": "## Open\n- old ci\n",
        "ops/db/STATE.md": "## Live\n- postgres 16\n",
        "ops/db/.claude/settings.json": '{"hooks": {}}',
        "ops/db/.claude/agents/dba.md": "A specialist.",
        "ops/db/memory/latin.txt": b"caf\xe9",
        "memory/MEMORY.md": "- [vpn](vpn.md)\n",
        "memory/vpn.md": "---\ndescription: the VPN drops at midnight\n---\n",
        "journal/2026-03-04.md": "## 09:42 UTC · ops/db\nUpgraded postgres.\n",
    }.items():
        write(root / name, text)
    script(root / "ops/db/monitors.d/lag.sh", "echo ok")
    return root


def test_settings_are_read_without_running_anything(hub, old, tmp_path):
    output = hub.run("import", old).stdout
    values = config_parser.parse((hub / "hub.yml").read_text())
    assert list(values["agent"].values())[1:5] == ["claude-acme", "~/.claude-acme", "opus", ""]
    assert (values["remote"]["port"], values["remote"]["dir"]) == (2222, "/srv/my app")
    assert (values["tools"], values["briefing"]["time"]) == (["kubectl", "terraform"], "07:05")
    assert (values["sync"]["auto"], values["secrets"]) == (False, ["ok-name"])
    assert "Grafana_Token" in output
    for note in ("hub.conf:15 (HUB_STAGING_URL)", "hub.conf:16", "HUB_COLOUR", "agent.effort", "scratch.txt"):
        assert note in output
    assert not list(tmp_path.rglob("ran"))
    assert "# Keeps this hub's checkouts" in (hub / "hub.yml").read_text()


def test_notes_arrive_and_nothing_on_either_side_is_lost(hub, old):
    hub.set_state(CI, open=["new ci"])
    before = contents(old)
    output = hub.run("import", old).stdout
    brief = hub.context()
    for text in (
        "from the old hub",
        "new ci",
        "postgres 16",
        "Upgraded postgres.",
        "the VPN drops at midnight",
    ):
        assert text in brief
    assert f"To merge by hand: archive/imported/{CI}/STATE.md" in output
    assert (hub / "archive/imported/CLAUDE.imported.md").read_text() == "The old rules."
    assert os.access(hub / "ops/db/monitors.d/lag.sh", os.X_OK)
    assert (hub / "ops/db/memory/latin.txt").read_bytes() == b"caf\xe9"
    assert (hub / ".claude/agents/ops-db.md").exists()
    assert not (hub / "ops/db/.claude/settings.json").exists()
    assert contents(old) == before
    hub.configure(agent__model="haiku")
    (hub / "memory/vpn.md").unlink()
    once = contents(hub.root)
    assert "Copied 0 files and 0 settings" in hub.run("import", old).stdout
    assert contents(hub.root) == once


def test_own_rules_arrive_and_what_git_ignored_is_not_pushed(hub, old):
    git(old, "init")
    write(old / ".gitignore", "customers*.csv\n*.pdf\n")
    for name in (".ade/rules.md", "_bmad/custom/pm.toml", "_bmad/core/a.md", ".github/workflows/ci.yml"):
        write(old / name, "Ours.")
    for name in ("customers é.csv", "contract.pdf", "chart.png"):
        write(old / APP / name, "Local.")
    output = hub.run("import", old).stdout
    assert "To merge by hand: archive/imported/.ade/rules.imported.md" in output
    assert [each.name for each in (hub / "_bmad").rglob("*.*")] == ["pm.toml"]
    assert "Not imported: .github" in output
    assert f"Not imported: {APP}/customers é.csv was ignored" in output
    assert not (hub / APP / "customers é.csv").exists()
    assert (hub / APP / "contract.pdf").exists()
    assert (output.count("git add --force"), f"--force {APP}/chart.png" in output) == (1, True)


def test_another_kind_of_folder_is_refused(hub, tmp_path):
    assert "has no hub.conf" in hub.run("import", tmp_path, code=2).stderr


@given(st.text(st.sampled_from("HUB_X=\"'\\$(){}:- #\n`a")))
def test_any_text_can_be_read_as_a_conf(text):
    variables, skipped = hub_conf.read_variables(text)
    assert len(variables) + len(skipped) <= text.count("\n") + 1
