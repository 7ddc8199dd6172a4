"""Nothing passes, in either direction, until the remote is known to be this hub's."""

import json
import shutil

import pytest
from support.hubs import APP
from support.shell import commit, every_object, git, write


def make_foreign(hub, first_hub, tmp_path, kind="unrelated"):
    """Another client's hub with a note of its own, pushed to the remote that is returned with it."""
    foreign, path = first_hub.copy_to(tmp_path / "globex"), tmp_path / "globex.git"
    if kind != "same id":
        foreign.configure(id="00000000000000ff")
    if kind != "same history":
        shutil.rmtree(foreign / ".git")
        foreign.git("init", "-q")
    commit(foreign.root, "Globex", {f"{APP}/plan.md": "Globex buys Initech\n"})
    foreign.run("setup")
    git(tmp_path, "init", "--bare", path)
    foreign.git("remote", "add", "origin", path)
    foreign.git("push", "--no-verify", "-u", "origin", "main")
    return foreign, path


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("kind", ["unrelated", "same history", "same id"])
def test_nothing_crosses_with_another_hubs_remote(hub, remote, first_hub, start, order, tmp_path, kind):
    foreign, path = make_foreign(hub, first_hub, tmp_path, kind)
    there = start(foreign, APP, "there")
    there.run("claim", foreign / "README.md")
    foreign.run("send", "main", "for Globex only")
    foreign.run("exchange")
    here = start(hub, None, "here")
    hub.run("exchange")
    hub.git("remote", "set-url", "origin", path)
    before = every_object(path)

    here.run("send", APP, "for Acme only")
    assert "point it at this hub's repo" in hub.run("exchange", code=1).stderr
    here.run("claim", hub / "ACCESS.md", code=1)
    hub.run("order", "take", order, code=1)
    hub.sync("refused", 1)
    hub.run("uninstall", code=None)
    assert every_object(path) == before
    assert "Globex" not in here.prompt()
    assert there.address not in here.run("who").stdout + here.run("claim").stdout
    if kind != "same id":
        assert "Initech" not in every_object(hub.root)


@pytest.mark.long
def test_a_branch_that_the_other_hub_lacks_is_not_pushed_by_sync_or_by_hand(hub, first_hub, tmp_path):
    _, path = make_foreign(hub, first_hub, tmp_path)
    before = every_object(path)
    hub.git("remote", "add", "origin", path)
    hub.git("switch", "-c", "trunk")
    assert "another hub" in hub.sync("refused", 1)
    for refspec in ("trunk", "trunk:refs/hub/x"):
        hub.git("push", "origin", refspec, code=1)
    assert every_object(path) == before


@pytest.mark.long
@pytest.mark.parametrize("setting", ["remote.origin.pushurl", "pushInsteadOf"])
def test_a_push_url_is_checked_too(hub, remote, first_hub, start, tmp_path, setting):
    _, path = make_foreign(hub, first_hub, tmp_path)
    git(path, "branch", "-m", "main", "trunk")
    before = every_object(path)
    if setting == "pushInsteadOf":
        hub.git("config", f"url.{path}.pushInsteadOf", hub.git("config", "remote.origin.url"))
    else:
        hub.git("config", setting, str(path))
    start(hub, APP, "here")
    hub.run("exchange", code=1)
    write(hub / APP / "note.md", "Acme's\n")
    hub.sync("refused", 1)
    assert every_object(path) == before


@pytest.mark.long
def test_a_remote_with_only_another_hubs_refs_is_not_empty(hub, first_hub, start, tmp_path):
    foreign, path = make_foreign(hub, first_hub, tmp_path)
    foreign.run("send", APP, "for Globex only")
    foreign.run("exchange")
    git(path, "update-ref", "-d", "refs/heads/main")
    before = every_object(path)
    hub.git("remote", "add", "origin", path)
    here = start(hub, APP, "here")
    hub.run("exchange", code=1)
    assert "refs/hub/" in hub.sync("refused", 1)
    assert "Globex" not in here.prompt()
    assert every_object(path) == before


@pytest.mark.long
def test_an_empty_remote_gets_the_notes_first(hub, start, tmp_path):
    path = tmp_path / "empty.git"
    git(tmp_path, "init", "--bare", path)
    hub.git("remote", "add", "origin", path)
    start(hub, APP, "here")
    assert "bin/sync --yes" in hub.run("exchange", code=3).stderr
    assert git(path, "for-each-ref") == ""
    hub.sync()
    hub.run("exchange")
    # As when an earlier version has exchanged before its first sync.
    second = tmp_path / "second.git"
    git(tmp_path, "init", "--bare", second)
    git(path, "push", second, "refs/hub/*:refs/hub/*")
    assert "refs/hub/clones" in git(second, "for-each-ref")
    hub.git("remote", "set-url", "origin", second)
    hub.sync()


@pytest.mark.long
def test_what_was_heard_is_dropped_once_the_remote_proves_foreign(hub, other, remote, start):
    there = start(other, APP, "there")
    there.run("claim", other / "README.md")
    there.run("send", "main", "not for them")
    other.run("exchange")
    hub.run("exchange")
    hub.configure(id="00000000000000ff")
    hub.run("exchange", code=1)
    here = start(hub, None, "here")
    assert "not for them" not in here.brief + here.prompt()
    assert there.address not in here.run("who").stdout + here.run("claim").stdout


def without_hub_id(remote):
    """Makes each report what the oldest release writes, which names no hub and checks no remote."""
    for ref in git(remote, "for-each-ref", "--format=%(refname)", "refs/hub/clones").split():
        report = json.loads(git(remote, "show", f"{ref}:hub.json"))
        report.pop("hub", None)
        blob = git(remote, "hash-object", "-w", "--stdin", stdin=json.dumps(report))
        tree = git(remote, "mktree", stdin=f"100644 blob {blob}\thub.json\n")
        git(remote, "update-ref", ref, git(remote, "commit-tree", "-m", "x", tree))


@pytest.mark.long
@pytest.mark.parametrize("names_its_hub", [True, False])
def test_what_another_hub_wrote_to_this_remote_is_not_read(
    hub, remote, first_hub, start, tmp_path, names_its_hub
):
    foreign, path = make_foreign(hub, first_hub, tmp_path)
    there = start(foreign, APP, "there")
    there.run("claim", foreign / "initech.md", "--why", "Globex buys")
    there.run("claim", foreign / "README.md", "--why", "Globex sells")
    foreign.run("send", "main", "for Globex only")
    foreign.run("exchange")
    if not names_its_hub:
        without_hub_id(path)
    git(path, "push", remote, "refs/hub/*:refs/hub/*")
    here = start(hub, None, "here")
    hub.run("exchange")
    shown = here.prompt() + here.run("who").stdout + here.run("claim").stdout
    shown += here.run("claim", hub / "README.md", code=None).stderr
    assert [word for word in ("Globex", "initech", APP) if word in shown] == []
    assert "is not known to be this hub's" in shown


@pytest.mark.long
def test_a_clone_that_names_no_hub_is_heard_once_its_notes_arrive(hub, other, remote, start, home):
    there = start(other, APP, "there")
    other.run("journal", APP, "Hello")
    other.run("exchange")
    without_hub_id(remote)
    hub.run("exchange")
    assert there.address in hub.run("who").stdout
    # As on another machine.
    shutil.rmtree(home / ".local/state/agent-hubs")
    hub.run("exchange")
    assert there.address not in hub.run("who").stdout
    other.sync()
    hub.sync()
    hub.run("exchange")
    assert there.address in hub.run("who").stdout


@pytest.mark.long
def test_the_first_sync_ends_the_wait_for_an_empty_remote(hub, tmp_path):
    hub.configure(sync__auto=True)
    git(tmp_path, "init", "--bare", "empty.git")
    hub.git("remote", "add", "origin", tmp_path / "empty.git")
    assert "bin/sync --yes" in hub.run("who", code=3).stdout
    hub.sync()
    assert hub.run("who").stdout == "No live session.\n"


def test_a_push_by_hand_is_judged_by_the_tip_that_it_replaces(hub, remote, tmp_path):
    commit(hub.root)
    hub.git("push", env={"GIT_TRACE": tmp_path / "calls"})
    assert "ls-remote" not in (tmp_path / "calls").read_text()
    # The clone becomes another client's hub, and still has the first one's remote.
    hub.configure(id="00000000000000ff")
    commit(hub.root)
    before = every_object(remote)
    hub.git("push", code=1)
    assert every_object(remote) == before
