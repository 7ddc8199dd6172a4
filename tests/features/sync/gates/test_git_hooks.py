"""The hub's git hooks, beside tools that set core.hooksPath or call the hooks themselves."""

import os
import shutil
import signal
import subprocess

import pytest
from support.hubs import Hub
from support.shell import git, script, write

NOTE = "ops/ci-cd/note.md"
LEAK = "DB_PASSWORD=" + "Xk9mQ2" + "vL7pRt4z\n"
SECONDS = 20


def commits(repo, text):
    """Whether a note with `text` can be committed. A hook that calls itself is ended with its group."""
    write(repo / NOTE, text)
    git(repo, "add", NOTE)
    with subprocess.Popen(["git", "-C", repo, "commit", "-qm", "A note"], start_new_session=True) as process:
        try:
            return process.wait(SECONDS) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            pytest.fail("the hooks did not end")


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("ending", ["", "/", "/../.githooks"])
def test_an_absolute_hooks_path_does_not_make_the_hook_call_itself(hub, tmp_path, ending):
    hub.git("worktree", "add", tmp_path / "linked")
    hub.git("config", "core.hooksPath", f"{hub.root}/.githooks{ending}")
    assert commits(tmp_path / "linked", "clean\n")
    assert not commits(tmp_path / "linked", LEAK)
    assert hub.doctor()["git_hooks_are_wired"]["status"] == "passed"


def test_the_gate_holds_after_such_a_hub_is_moved(hub, tmp_path):
    script(hub / ".git/hooks/commit-msg", 'echo "Seen-by: mine" >> "$1"')
    hub.git("config", "core.hooksPath", hub / ".githooks")
    moved = Hub(shutil.move(hub.root, tmp_path / "moved"))
    assert not commits(moved.root, LEAK)
    moved.run("setup")
    assert commits(moved.root, "clean\n")
    assert "Seen-by: mine" in moved.git("log", "-1")


@pytest.mark.parametrize("how", ["link", "call"])
def test_a_hook_of_the_users_that_runs_ours_runs_once(hub, tmp_path, how):
    if how == "link":
        (hub / ".git/hooks/pre-commit").symlink_to("../../.githooks/pre-commit")
        script(hub / ".git/hooks/commit-msg", f"echo ran >> {tmp_path}/log")
    else:
        script(tmp_path / "global/pre-commit", f"echo ran >> {tmp_path}/log; exec .githooks/pre-commit")
        hub.git("config", "--global", "core.hooksPath", tmp_path / "global")
    assert commits(hub.root, "clean\n")
    assert (tmp_path / "log").read_text() == "ran\n"
    assert not commits(hub.root, LEAK)


def test_a_hook_manager_installed_later_runs_beside_the_gate(hub, tmp_path):
    for name in ("first", "second"):
        script(tmp_path / name / "commit-msg", f'echo "Seen-by: {name}" >> "$1"')
        hub.git("config", "core.hooksPath", tmp_path / name)
        assert not commits(hub.root, LEAK)
        assert commits(hub.root, f"{name}\n")
        assert f"Seen-by: {name}" in hub.git("log", "-1")
        hub.run("setup")


def test_a_clone_that_was_wired_by_the_setting_alone_is_mended_by_its_next_commit(hub, tmp_path):
    hub.git("config", "--unset", "include.path")
    hub.git("config", "core.hooksPath", hub / ".githooks")
    assert commits(hub.root, "clean\n")
    assert not commits(shutil.move(hub.root, tmp_path / "moved"), LEAK)


def test_a_worktrees_own_absolute_setting_does_not_outlast_its_first_commit(hub, tmp_path):
    linked = tmp_path / "linked"
    hub.git("worktree", "add", linked)
    hub.git("config", "extensions.worktreeConfig", "true")
    git(linked, "config", "--worktree", "core.hooksPath", hub / ".githooks")
    assert commits(linked, "clean\n")
    git(shutil.move(hub.root, tmp_path / "moved"), "worktree", "repair")
    assert commits(linked, "still clean\n")
    assert not commits(linked, LEAK)
