"""Sync and the gates give the same results however the user's git is set up."""

import shutil

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import commit, git, run, write

SETTINGS = {
    "large repos": "feature.manyFiles=true core.splitIndex=true core.untrackedCache=true index.sparse=true "
    "feature.experimental=true fetch.writeCommitGraph=true transfer.fsckObjects=true fetch.unpackLimit=1",
    "display": "color.ui=always color.grep=always color.diff=always color.status=always column.ui=always "
    "core.abbrev=5 status.branch=true status.showUntrackedFiles=no status.relativePaths=false "
    "grep.lineNumber=true grep.patternType=perl log.decorate=full log.date=relative format.pretty=oneline "
    "diff.noprefix=true diff.external=false diff.renames=copies i18n.logOutputEncoding=UTF-16 "
    "i18n.commitEncoding=ISO-8859-1 log.follow=true",
    "habits": "core.autocrlf=true core.safecrlf=true core.fileMode=false core.logAllRefUpdates=false "
    "push.default=nothing pull.rebase=true fetch.prune=true fetch.pruneTags=true merge.ff=only "
    "merge.conflictStyle=zdiff3 submodule.recurse=true",
    "sha256": "",
}


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.long
def test_two_clones_sync_and_the_gates_hold(hub, home, tmp_path, monkeypatch, kind):
    for setting in SETTINGS[kind].split():
        git(home, "config", "--global", *setting.split("="))
    if kind == "sha256":
        monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    shutil.rmtree(hub / ".git")
    hub.run("setup")
    git(home, "init", "--bare", tmp_path / "remote.git")
    hub.git("remote", "add", "origin", tmp_path / "remote.git")
    hub.set_state(APP, live=["build 1"])
    hub.sync()
    other = hub.clone(tmp_path / "other")
    hub.set_state(APP, live=["build 2"])
    write(hub / CI / "café.csv", "a\r\nb\n")
    (hub / CI / "ACCESS.md").unlink()
    other.set_state(APP, live=["build 3"])
    commit(other.root, f"Use {token()}")
    assert "github-token" in run("git", "push", "origin", "main", cwd=other.root, code=1).stdout
    assert hub.sync().startswith(f"pushed {hub.git('rev-parse', '--short', 'HEAD')} sync ")
    other.sync()
    hub.sync()
    assert (other / CI / "café.csv").read_bytes() == b"a\r\nb\n"
    assert not (other / CI / "ACCESS.md").exists()
    assert f"two clones changed {APP}/STATE.md" in hub.context()
    assert hub.git("rev-parse", "HEAD") == other.git("rev-parse", "HEAD")
    assert hub.git("status", "--porcelain") + other.git("status", "--porcelain") == ""
    hub.git("push", "--force", "--no-verify", "origin", "HEAD~:main")
    assert "history was rewritten" in other.sync("refused", 1)


@pytest.mark.long
def test_a_hub_of_another_user_is_named_with_a_remedy_that_works(hub, remote, monkeypatch):
    hub.configure(sync__auto=True)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    git(remote.parent, "config", "--global", "--add", "safe.directory", remote)
    said = hub.sync("failed", 1, mode="--auto")
    assert "another user owns" in said
    assert "another user owns" in hub.context()
    assert "another user owns" in hub.run("sync", code=3).stderr
    assert "another user owns" in hub.run("doctor", "--offline", code=1).stdout
    run("sh", "-c", said.partition("run: ")[2])
    hub.sync()


def test_the_branch_to_go_back_to_is_the_hubs_own(hub):
    hub.git("branch", "--move", "master")
    hub.git("switch", "--detach")
    run("sh", "-c", hub.sync("skipped", 1).partition("run: ")[2], cwd=hub.root)
    hub.sync("local only")
