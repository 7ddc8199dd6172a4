"""A sync that cannot send still receives, and one that cannot run says so."""

import json

import pytest
from support.hubs import APP, CI
from support.shell import commit, git, script, write

from hub_checks.base.files import Lock

NOTE = f"{APP}/note.md"


def decline_pushes_of(clone, remote):
    script(remote / "hooks/pre-receive", '[ -z "$DECLINED" ] || { echo you may only read >&2; exit 1; }')
    clone.git("config", "remote.origin.receivepack", "DECLINED=1 git-receive-pack")


def sync_health(hub):
    rows = json.loads(hub.run("status", "--json", code=None).stdout)["health"]
    return next(row for row in rows if row["name"] == "sync")


@pytest.mark.long
@pytest.mark.parametrize("has_waiting_code", [False, True])
def test_a_clone_whose_push_is_declined_keeps_receiving(hub, other, remote, has_waiting_code):
    decline_pushes_of(hub, remote)
    if has_waiting_code:
        script(other / APP / "run.sh", "true")
    for turn in range(3):
        write(other / NOTE, f"Theirs, version {turn}.\n")
        other.sync()
        hub.set_state(CI, open=[f"ours {turn}"])
        assert "you may only read" in hub.sync("failed", 1)
        assert (hub / NOTE).read_text() == f"Theirs, version {turn}.\n"
    hub.git("config", "--unset", "remote.origin.receivepack")
    hub.sync()
    other.sync()
    assert "ours 2" in (other / CI / "STATE.md").read_text()
    assert (other / NOTE).read_text() == "Theirs, version 2.\n"


@pytest.mark.long
def test_a_purge_reaches_notes_that_were_taken_while_pushes_were_declined(hub, other, remote):
    decline_pushes_of(hub, remote)
    script(other / APP / "run.sh", "true")
    write(other / NOTE, "Should never have been written.\n")
    other.sync()
    hub.sync("failed", 1)
    assert (hub / NOTE).exists()
    other.git("push", "--force", "--no-verify", "origin", "HEAD~:main")
    hub.git("config", "--unset", "remote.origin.receivepack")
    assert "history was rewritten" in hub.sync("refused", 1)


@pytest.mark.long
def test_a_file_that_the_remote_declines_by_name_stops_only_itself(hub, remote):
    script(
        remote / "hooks/pre-receive",
        """read old new ref
        found=$(git log --format= --name-only -Sforbidden $old..$new)
        [ -z "$found" ] || { printf 'Push protection\\n.\\n.\\n.\\n  path: %s:1\\n' $found >&2; exit 1; }""",
    )
    write(hub / NOTE, "forbidden\n")
    for turn in range(2):
        hub.set_state(CI, open=[f"still goes {turn}"])
        assert f"the remote declines {NOTE}" in hub.sync("refused", 1)
        assert f"still goes {turn}" in git(remote, "show", f"main:{CI}/STATE.md")
    assert ((hub / NOTE).read_text(), hub.git("for-each-ref", "refs/rescue")) == ("forbidden\n", "")
    assert f"the remote declines {NOTE}" in hub.context()
    write(hub / NOTE, "fine\n")
    hub.sync()
    assert git(remote, "show", f"main:{NOTE}") == "fine"
    assert "declines" not in hub.context()


def test_commits_stay_as_they_were_when_leaving_a_named_file_out_does_not_help(hub, remote):
    script(remote / "hooks/pre-receive", "read old new ref; git diff --name-only $old $new >&2; exit 1")
    mine = commit(hub.root, "By hand", {NOTE: "mine\n"})
    hub.sync("failed", 1)
    assert (hub.git("rev-parse", "HEAD"), hub.git("status", "--porcelain")) == (mine, "")


@pytest.mark.long
def test_a_commit_that_fails_does_not_stop_receiving(hub, other, remote):
    write(other / NOTE, "Theirs.\n")
    other.sync()
    write(hub / ".git/info/attributes", "own.md filter=broken\n")
    hub.git("config", "filter.broken.required", "true")
    write(hub / CI / "own.md", "Ours.\n")
    hub.sync(None, 1)
    assert (hub / NOTE).exists()


@pytest.mark.long
@pytest.mark.parametrize("obstacle", ["MERGE_HEAD", "no branch"])
def test_a_sync_that_keeps_being_skipped_is_not_healthy(hub, remote, obstacle):
    hub.configure(sync__auto=True)
    hub.sync()
    hub.git("switch", "--detach") if obstacle == "no branch" else write(hub / ".git" / obstacle, "")
    levels = []
    for _ in range(3):
        hub.sync("skipped", mode="--auto")
        levels.append(sync_health(hub)["level"])
    assert levels == ["warning", "warning", "failed"]
    assert "git is busy" in hub.context()
    hub.git("switch", "main") if obstacle == "no branch" else (hub / ".git" / obstacle).unlink()
    hub.sync(None, mode="--auto")
    assert sync_health(hub)["level"] == "ok"


def test_a_sync_that_never_ends_is_raised_but_one_that_overlaps_is_not(hub, remote):
    hub.configure(sync__auto=True)
    hub.sync()
    levels = []
    with Lock(str(hub / ".git/hub/locks/branch")):
        for _ in range(3):
            hub.sync("skipped", mode="--auto")
            levels.append(sync_health(hub)["level"])
    assert levels == ["ok", "ok", "failed"]


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("name", ["sync", "moving", "arrivals"])
def test_a_damaged_record_does_not_stop_sync(hub, remote, name):
    hub.sync(None)
    path = hub / f".git/hub/{name}.json"
    keys = json.loads(path.read_text()) if path.exists() else ["old"]
    write(path, json.dumps({key: [7] for key in keys}))
    script(remote / "hooks/pre-receive", "exit 1")
    hub.set_state(CI, open=["goes"])
    hub.sync("failed", 1)
    (remote / "hooks/pre-receive").unlink()
    hub.sync()
