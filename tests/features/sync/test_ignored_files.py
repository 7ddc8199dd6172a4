"""No ignore rule of this user's keeps a note from the other clones in silence."""

import shutil

import pytest
from support.hubs import APP, CI
from support.shell import git, write


def on_remote(remote):
    return set(git(remote, "ls-tree", "-rz", "--name-only", "main").split("\0"))


def test_folders_and_rules_sync_whatever_the_global_gitignore_says(hub, remote, home):
    write(home / ".config/git/ignore", "logs\nCLAUDE.md\n.claude/\nmemory\njournal\nPRIV*\n*.swp\n.idea\n")
    hub.run("new", "ops/logs")
    hub.run("new", "ops/db", "--private")
    hub.run("remember", "ops/db", "port", "It listens on 5433.")
    write(hub / "ops/logs/runbook.md", "Rotate them.\n")
    write(hub / "ops/logs/.runbook.md.swp", bytes(100))
    write(hub / ".idea/notes.txt", "An editor's.\n")
    hub.sync()
    expected = {"ops/logs/STATE.md", "ops/logs/runbook.md", "ops/db/CLAUDE.md", "ops/db/memory/port.md"}
    assert expected | {".claude/agents/ops-db.md", "ops/db/PRIVATE.md"} <= on_remote(remote)
    assert not [path for path in on_remote(remote) if path.endswith((".swp", "notes.txt"))]


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("rules", [".config/git/ignore", "git template/info/exclude"])
def test_the_first_commit_is_whole(hub, home, rules):
    tracked = hub.git("ls-files")
    shutil.rmtree(hub / ".git")
    write(home / rules, "CLAUDE.md\nAGENTS.md\nbin\n.claude\n*.ini\n*.txt\ntemplates\nci-cd\n")
    hub.run("setup", env={"GIT_TEMPLATE_DIR": home / "git template"})
    assert set(tracked.split("\n")) - set(hub.git("ls-files").split("\n")) == set()


def test_a_note_that_a_personal_rule_keeps_here_is_named(hub, remote, home):
    write(home / ".config/git/ignore", "scratch*\n")
    write(hub / ".git/info/exclude", "/ops/mine/\n")
    write(hub / APP / "scratch.md", "For my eyes.\n")
    write(hub / "ops/mine/STATE.md", "# Mine\n")
    details = hub.sync("partial")
    assert (f"{APP}/scratch.md" in details, "ops/mine/STATE.md" in details) == (True, True)
    assert f"{APP}/scratch.md" in hub.run("status").stdout
    assert not {f"{APP}/scratch.md", "ops/mine/STATE.md"} & on_remote(remote)
    hub.git("add", "--force", f"{APP}/scratch.md")
    hub.git("commit", "-m", "Share it")
    write(hub / ".gitignore", (hub / ".gitignore").read_text() + "/ops/mine/\n")
    hub.sync()


def test_an_edit_that_git_was_told_to_overlook_is_sent_or_named(hub, remote):
    hub.git("update-index", "--assume-unchanged", f"{APP}/STATE.md")
    hub.git("update-index", "--skip-worktree", f"{CI}/STATE.md", f"{CI}/ACCESS.md")
    hub.set_state(APP, open=["goes"])
    hub.set_state(CI, open=["stays"])
    details = hub.sync("partial")
    assert "goes" in git(remote, "show", f"main:{APP}/STATE.md")
    assert (f"{CI}/STATE.md" in details, "ACCESS.md" in details) == (True, False)


def test_status_and_a_purge_name_what_is_only_on_this_machine(hub, remote):
    assert "only on this machine" not in hub.run("status").stdout
    hub.run("new", "ops/hr", "--private")
    for path in (f"{APP}/contract.pdf", f"{CI}/shots/a.png", "ops/hr/offer.pdf", f"{APP}/.DS_Store"):
        write(hub / path, b"%PDF\0\0")
    hub.sync()
    for text in (hub.run("status").stdout, hub.run("uninstall", "--purge", "--dry-run").stdout):
        assert all(part in text for part in ("only on this machine", "contract.pdf", "shots/a.png"))
        assert not any(part in text for part in ("DS_Store", "pycache", "settings.local"))
    assert "offer.pdf" not in hub.session(APP).run("status").stdout
