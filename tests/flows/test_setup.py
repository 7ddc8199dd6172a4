import json
import re
import shutil

import pytest
from support.hubs import APP, CI, Hub, copier_copy
from support.shell import contents, git, run, script, write

LOCAL = ".claude/settings.local.json"


def claude_memory(config_dir, repo):
    return config_dir / "projects" / re.sub("[^A-Za-z0-9]", "-", str(repo)) / "memory"


@pytest.mark.long
def test_a_clone_at_a_path_with_a_space_works_after_setup_with_pip_alone(
    hub, isolated, tmp_path, monkeypatch
):
    shutil.copytree(isolated, tmp_path / "tools", symlinks=True, ignore=shutil.ignore_patterns("uv"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'tools'}:/usr/bin:/bin")
    hub.set_state(APP, open=["travels with the repo"])
    hub.git("commit", "-am", "State")
    clone = Hub(tmp_path / "my clone's $HOME")
    git(tmp_path, "clone", hub.root, clone.root)
    brief = clone.session().start()
    assert "travels with the repo" in brief
    assert "run bin/setup" in brief
    assert "run bin/setup" in clone.run("doctor", code=1).stderr
    clone.run("journal", APP, "Before setup.")
    assert "[1/10]" in run(clone / "bin/setup").stdout
    run(clone / "bin/doctor", "--offline")
    assert "bin/setup" not in clone.context()
    assert len(list((clone / "journal").iterdir())) == 2


def test_setup_is_safe_to_rerun_and_keeps_the_users_local_settings(hub):
    mine = {"type": "command", "command": "echo mine"}
    settings = json.loads((hub / LOCAL).read_text())
    settings["hooks"]["Stop"][0]["hooks"].append(mine)
    write(hub / LOCAL, json.dumps({**settings, "model": "opus"}))
    hub.run("setup")
    before = contents(hub.root), hub.git("rev-parse", "HEAD")
    hub.run("setup")
    assert (contents(hub.root), hub.git("rev-parse", "HEAD")) == before
    after = json.loads((hub / LOCAL).read_text())
    assert after["model"] == "opus"
    assert [hook == mine for group in after["hooks"]["Stop"] for hook in group["hooks"]] == [True, False]


def test_broken_local_settings_are_named_and_not_overwritten(hub):
    write(hub / LOCAL, '{"model": "opus",}')
    assert "settings.local.json:1: not valid JSON" in hub.run("setup", code=1).stderr
    assert (hub / LOCAL).read_text() == '{"model": "opus",}'


@pytest.mark.long
def test_the_first_commit_needs_no_git_identity_and_keeps_earlier_entries(
    template, first_hub, home, tmp_path
):
    (home / ".gitconfig").unlink()
    git(tmp_path, "init")  # A repo further up is not the hub's.
    copier_copy(template, tmp_path / "hub")
    hub = Hub(tmp_path / "hub")
    hub.run("journal", "hub", "Before there was a repo.")
    hub.borrow_venv(first_hub).run("setup")
    assert hub.git("log", "--format=%an on %D") == "Robin Example on HEAD -> main"
    assert "Before there was a repo." in hub.git("show", "--", "journal")
    assert hub.git("status", "--porcelain") == ""


@pytest.mark.parametrize("place", ["default", "local", "global"])
def test_the_users_own_git_hooks_keep_running(hub, tmp_path, place):
    directory = hub / ".git/hooks" if place == "default" else tmp_path / "my hooks"
    script(directory / "commit-msg", 'echo "Seen-by: mine" >> "$1"')
    if place != "default":
        hub.git("config", f"--{place}", "core.hooksPath", directory)
    hub.run("setup")
    hub.git("commit", "--allow-empty", "-m", "By hand")
    assert "Seen-by: mine" in hub.git("log", "-1")
    script(directory / "pre-commit", "exit 1")
    hub.git("commit", "--allow-empty", "-m", "Refused", code=1)


def test_existing_memory_is_copied_in_once_and_never_dropped(hub, home, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    hub.set_repos(CI, ("acme/infra", checkout))
    write(hub / CI / "ACCESS.md", (hub / CI / "ACCESS.md").read_text() + "\nMemory owned by projects/app.\n")
    old = claude_memory(home / ".claude", hub.root)
    write(old / "MEMORY.md", "- [db](db.md)\n")
    write(old / "db.md", "Theirs.")
    write(hub / "memory/db.md", "Ours.")
    write(claude_memory(home / ".claude", checkout) / "build.md", "Use make.")
    hub.run("setup")
    assert [(hub / "memory" / name).read_text() for name in ("db.md", "db.imported.md")] == [
        "Ours.",
        "Theirs.",
    ]
    assert "- [db](db.md)" in (hub / "memory/MEMORY.md").read_text()
    assert (old / "db.md").exists()
    assert not (hub / CI / "memory/build.md").exists()
    (hub / APP / "memory/build.md").unlink()
    hub.run("setup")
    assert not (hub / APP / "memory/build.md").exists()


def test_a_wrappers_own_config_folder_is_read_from_its_text(hub, home, on_path):
    script(
        on_path / "claude-acme",
        f'touch {home}/ran\nexport CLAUDE_CONFIG_DIR="$HOME/.claude-acme"\nexec claude "$@"',
    )
    hub.configure(agent__command="claude-acme")
    write(claude_memory(home / ".claude-acme", hub.root) / "fact.md", "A fact.")
    hub.run("setup")
    assert (hub / "memory/fact.md").exists()
    assert not (home / "ran").exists()


def test_a_moved_hub_keeps_its_journal_file_and_repoints_its_memory(hub, tmp_path):
    hub.run("journal", "hub", "Before the move.")
    names = sorted(path.name for path in (hub / "journal").iterdir())
    moved = Hub(hub.root.rename(tmp_path / "elsewhere"))
    assert moved.doctor()["memory_is_in_the_hub"]["status"] == "failed"
    moved.session().start()
    moved.run("journal", "hub", "After the move.")
    assert json.loads((moved / LOCAL).read_text())["autoMemoryDirectory"] == str(moved / "memory")
    assert sorted(path.name for path in (moved / "journal").iterdir()) == names


@pytest.mark.long
def test_bmad_is_installed_by_its_own_installer(hub):
    if not shutil.which("npx"):
        pytest.skip("Node is not installed, so BMAD cannot be fetched")
    hub.configure(bmad=True)
    assert hub.doctor()["bmad_is_installed[BMAD]"]["status"] == "failed"
    hub.run("setup")
    assert (hub / ".claude/skills/bmad-prd/SKILL.md").exists()
    assert hub.doctor()["bmad_is_installed[BMAD]"]["status"] != "failed"
    assert ".claude/skills" not in hub.git("status", "--porcelain", "-uall")
    assert "installing" not in hub.run("setup").stdout


def test_a_rare_git_hook_keeps_running_too(hub, tmp_path):
    script(hub / ".git/hooks/reference-transaction", f"cat >> {tmp_path}/refs")
    hub.run("setup")
    hub.git("branch", "side")
    assert "refs/heads/side" in (tmp_path / "refs").read_text()
    assert hub.git("status", "--porcelain") == ""
