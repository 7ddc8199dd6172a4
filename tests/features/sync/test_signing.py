"""With commit.gpgsign on, no unsigned commit of the hub's reaches the remote."""

import shutil
import tempfile

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import commit, git, run, script, write

from hub_checks.base.hub import Hub
from hub_checks.features.sync import signing, syncing


@pytest.fixture
def key(hub, remote, home):
    """Every repo of the test signs with an ssh key. The commit before that is tagged on the remote."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key")
    write(home / "signers", f"* {(home / 'key.pub').read_text()}")
    settings = {
        "commit.gpgsign": "yes",
        "gpg.format": "ssh",
        "user.signingkey": home / "key",
        "gpg.ssh.allowedSignersFile": home / "signers",
    }
    for name, value in settings.items():
        git(home, "config", "--global", name, value)
    return home / "key"


def signatures(remote):
    """Git's verdict on each commit but the first, by its subject's first word."""
    rows = git(remote, "log", "--min-parents=1", "--format=%G? %s", "main").split("\n")
    return {tuple(row.split()[:2]) for row in rows}


@pytest.mark.long
def test_commits_merges_and_rebuilt_commits_are_signed(hub, other, remote, key):
    script(other / APP / "run.sh", "true")
    other.set_state(APP, open=["theirs"])
    other.sync()
    commit(hub.root, "Leak", {f"{CI}/leak.md": token(), f"{CI}/good.md": "good\n"})
    hub.sync("refused", 1)
    assert signatures(remote) == {("G", "sync"), ("G", "Leak"), ("G", "Take"), ("G", "Merge")}


@pytest.mark.long
def test_a_locked_key_loses_nothing_and_sends_nothing_unsigned(hub, other, remote, key):
    script(other / APP / "run.sh", "true")
    other.set_state(APP, open=["theirs"])
    other.sync()
    run("ssh-keygen", "-q", "-p", "-P", "", "-N", "passphrase", "-f", key)
    hub.set_state(CI, open=["ours"])
    assert "could not sign" in hub.sync("failed", 1)
    assert "theirs" in (hub / APP / "STATE.md").read_text()
    assert "ours" in hub.git("show", f"HEAD:{CI}/STATE.md")
    run("ssh-keygen", "-q", "-p", "-P", "passphrase", "-N", "", "-f", key)
    other.set_state(APP, open=["theirs, changed"])
    other.sync()
    hub.sync()
    assert {verdict for verdict, _ in signatures(remote)} == {"G"}
    assert "ours" in git(remote, "show", f"main:{CI}/STATE.md")
    assert "CLASH" not in (hub / APP / "STATE.md").read_text()


def test_a_signer_that_waits_for_a_person_is_asked_once(hub, remote, key, tmp_path, monkeypatch):
    hub.git(
        "config", "gpg.ssh.program", script(tmp_path / "dialog", f"echo >> {tmp_path}/asked; exec sleep 60")
    )
    monkeypatch.setattr(signing, "SECONDS", 1)
    hub.set_state(CI, open=["ours"])
    assert "no answer in 1 s" in syncing.sync(Hub(str(hub.root)), wait=True).line()
    assert (tmp_path / "asked").read_text() == "\n"


@pytest.mark.skipif(not shutil.which("gpg"), reason="gpg is not installed")
def test_gpg_signs_too(hub, remote, monkeypatch):
    # A path that is short enough for the agent's socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        monkeypatch.setenv("GNUPGHOME", directory)
        try:
            run(
                "gpg",
                "--batch",
                "--passphrase=",
                "--quick-gen-key",
                "Test Author <author@example.com>",
                "ed25519",
            )
            hub.git("config", "commit.gpgsign", "true")
            hub.set_state(CI, open=["ours"])
            hub.sync()
            assert signatures(remote) == {("G", "sync")}
        finally:
            run("gpgconf", "--kill", "gpg-agent")
