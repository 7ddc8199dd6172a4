"""A value that only its file's name gives away."""

from support.hubs import CI
from support.secrets import token
from support.shell import git, write

from hub_checks.adapters.system import owner
from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates import false_alarms

NOTE, VALUE = f"{CI}/memory/db-password.md", f"Xk9#{token()[-9:]}"


def test_sync_holds_it_back_and_scan_names_it(hub, remote):
    write(hub / NOTE, f"{VALUE}\n")
    assert f"{NOTE}:1 holds a secret" in hub.sync(status=None, code=None)
    assert VALUE not in git(remote, "log", "-p", "--all")
    assert hub.run("scan", NOTE, code=1).stdout == f"{NOTE}:1: password-in-note\n"


def test_the_owner_can_allow_it_by_the_place_that_a_push_names(hub, remote, monkeypatch):
    write(hub / NOTE, f"{VALUE}\n")
    hub.git("add", NOTE)
    hub.git("commit", "--no-verify", "-m", "Add a note")
    hub.git("push", code=1)
    blob = hub.git("rev-parse", f"HEAD:{NOTE}")
    monkeypatch.setattr(owner, "require_terminal", lambda _: None)
    monkeypatch.setattr(owner, "confirm", lambda *_: None)
    assert false_alarms.allow(Hub(str(hub.root)), f"{blob[:12]}:1") == 1
    hub.git("push")
