"""What the owner took off the remote does not come back, however another clone came by it."""

import pytest
from support.hubs import APP, CI, Hub
from support.shell import commit, git, run, write
from support.terminal import type_at_terminal

NOTE = f"{APP}/door.md"
# No scanner can know this for a secret.
LEAK = "The side door opens with the year that we met.\n"
ACCEPT, RESTORE = ["bin/sync", "--accept"], ["bin/sync", "--restore"]
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")


def leak(clone):
    commit(clone.root, "Add the door", {NOTE: LEAK})
    clone.git("push", "--no-verify")


def purge(hub):
    hub.git("fetch")
    hub.git("reset", "--hard", "origin/main~")
    commit(hub.root, "After the purge", {f"{APP}/after.md": "after\n"})
    hub.git("push", "--force", "--no-verify")


def forget_reflogs(clone):
    clone.git("reflog", "expire", "--expire=now", "--all")


def history(remote):
    return git(remote, "log", "-p", "--branches", "--tags")


def pull(hub, other):
    leak(hub)
    other.git("pull")
    purge(hub)


def pull_with_no_hook_or_reflog(hub, other):
    leak(hub)
    other.git(*NO_HOOKS, "pull")
    forget_reflogs(other)
    purge(hub)


def reset_and_background_fetch(hub, other):
    leak(hub)
    other.git("fetch")
    other.git("reset", "--hard", "origin/main")
    purge(hub)
    other.git("fetch")


def pull_fetch_and_expire(hub, other):
    pull(hub, other)
    other.git("fetch")
    forget_reflogs(other)


def pushed_from_here(hub, other):
    leak(other)
    purge(hub)
    other.git("fetch")


def pushed_from_here_long_ago(hub, other):
    pushed_from_here(hub, other)
    other.git("-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "--prune=now")


def pull_and_a_new_start(hub, other):
    leak(hub)
    other.git("pull")
    (hub / NOTE).unlink()
    hub.git("checkout", "--orphan", "new")
    commit(hub.root, "Start again", {f"{APP}/after.md": "after\n"})
    hub.git("push", "--force", "--no-verify", "origin", "new:main")


def pull_and_a_renamed_remote(hub, other):
    pull(hub, other)
    other.git("remote", "set-url", "origin", other.git("remote", "get-url", "origin"))


def merged_again(hub, other):
    pull(hub, other)
    other.git("pull", "--no-rebase", "--no-edit")


def rebased(hub, other):
    pull(hub, other)
    other.git("fetch")
    other.git("rebase", "origin/main")


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    "route",
    [
        *(pull, pull_with_no_hook_or_reflog, reset_and_background_fetch, pull_fetch_and_expire),
        *(pushed_from_here, pushed_from_here_long_ago, pull_and_a_new_start, merged_again, rebased),
        pull_and_a_renamed_remote,
    ],
)
def test_a_purged_leak_is_not_pushed_back(hub, other, remote, tmux, route):
    route(hub, other)
    other.set_state(CI, open=["written since"])
    assert "history was rewritten" in other.sync("refused", 1)
    assert type_at_terminal(tmux, other.root, ACCEPT, "yes").endswith("exit 0")
    assert LEAK.strip() not in history(remote)
    assert "written since" in history(remote)
    assert ((other / NOTE).exists(), (other / APP / "after.md").exists()) == (False, True)


@pytest.mark.long
@pytest.mark.parametrize("change", ["edited", "archived"])
def test_following_keeps_only_this_clones_own_part_of_a_purged_note(hub, other, remote, tmux, change):
    pull(hub, other)
    if change == "edited":
        write(other / NOTE, f"{LEAK}\nThe front door has a bell.\n")
    else:
        other.run("archive", APP)
    type_at_terminal(tmux, other.root, ACCEPT, "yes")
    assert LEAK.strip() not in history(remote)
    assert ("has a bell" if change == "edited" else f"archive/{APP}/STATE.md") in history(remote)


@pytest.mark.long
def test_following_leaves_out_a_file_over_the_limit_and_takes_the_rest(hub, other, remote, tmux):
    commit(hub.root, "Add a log", {f"{APP}/log.md": "old log line\n" * 1_300_000})
    pull(hub, other)
    hub.git("reset", "--hard", "HEAD~2")
    commit(hub.root, "Too big", {f"{APP}/big.md": "x\n" * 600_000, f"{CI}/small.md": "first\n"})
    commit(hub.root, "Later", {f"{CI}/small.md": "second\n"})
    hub.git("push", "--force", "--no-verify")
    other.set_state(CI, open=["written since"])
    screen = type_at_terminal(tmux, other.root, ACCEPT, "yes")
    assert "log.md is deleted, and too big to show" in screen
    assert screen.endswith("exit 0")
    assert [name for name in ("big.md", "log.md", "door.md") if (other / APP / name).exists()] == []
    assert (other / CI / "small.md").read_text() == "second\n"
    assert "big.md from another clone is over the size limit" in other.sync("partial")
    assert "big.md" in git(remote, "ls-tree", "--name-only", "main", f"{APP}/")
    assert ("written since" in history(remote), LEAK.strip() in history(remote)) == (True, False)


def test_a_clone_that_is_set_up_after_the_purge_does_not_push_it_back(hub, remote, tmp_path):
    leak(hub)
    git(tmp_path, "clone", hub.git("config", "remote.origin.url"), "late")
    purge(hub)
    late = Hub(tmp_path / "late").borrow_venv(hub)
    late.git("fetch")
    late.run("setup")
    forget_reflogs(late)
    assert "history was rewritten" in late.sync("refused", 1)


@pytest.mark.long
def test_no_push_by_hand_and_no_other_branch_brings_it_back(hub, other, remote):
    leak(hub)
    other.git("pull")
    hub.git("push", "--force", "--no-verify", "origin", "HEAD~:main")
    other.git("tag", "mark")
    for ref in ("main", "main:side", "mark"):
        assert "the remote dropped" in run("git", "push", "origin", ref, cwd=other.root, code=1).stdout
    other.git("switch", "-c", "try")
    other.sync("refused", 1)
    assert LEAK.strip() not in history(remote)


@pytest.mark.long
def test_a_remote_that_was_emptied_is_filled_again_only_by_the_owner(hub, remote, tmux):
    write(hub / NOTE, LEAK)
    hub.sync()
    git(remote, "update-ref", "-d", "refs/heads/main")
    assert "bin/sync --restore" in hub.sync("refused", 1)
    assert type_at_terminal(tmux, hub.root, RESTORE, "yes").endswith("exit 0")
    assert git(remote, "rev-parse", "main") == hub.git("rev-parse", "HEAD")


@pytest.mark.long
def test_the_owner_undoes_a_force_push_with_the_command_that_is_offered(hub, other, remote, tmux):
    pull(hub, other)
    other.set_state(CI, open=["written since"])
    assert "bin/sync --restore" in other.sync("refused", 1)
    assert "only the owner" in other.run("sync", "--restore", stdin="yes\n", code=1).stderr
    screen = type_at_terminal(tmux, other.root, RESTORE, "yes")
    assert ("Add the door" in screen, screen.endswith("exit 0")) == (True, True)
    hub.sync()
    assert ((hub / NOTE).read_text(), (hub / APP / "after.md").exists()) == (LEAK, True)


@pytest.mark.long
def test_a_clone_without_the_dropped_commits_goes_on(hub, other, remote):
    leak(hub)
    other.git("fetch")
    commit(other.root, "By hand", {f"{CI}/own.md": "own\n"})
    purge(hub)
    forget_reflogs(other)
    other.sync()
    hub.sync()
    assert (hub / CI / "own.md").exists()


def test_a_move_to_a_remote_that_is_behind_is_no_purge(hub, remote, tmp_path):
    git(tmp_path, "clone", "--bare", remote, "behind.git")
    hub.set_state(CI, open=["only on the first"])
    hub.sync()
    hub.git("remote", "set-url", "origin", tmp_path / "behind.git")
    hub.sync()
    assert "only on the first" in history(tmp_path / "behind.git")
