"""Status does not call a hub whole while files of it are on this machine only."""

from support.hubs import APP, CI
from support.secrets import token
from support.shell import write


def test_a_picture_that_is_not_synced_is_named_to_those_who_see_its_folder(hub):
    hub.configure(private=[CI])
    write(hub / CI / "rack.png", b"\x89PNG")
    assert f"only on this machine: {CI}/rack.png" in hub.run("status").stdout
    assert "rack.png" not in hub.session(APP).run("status").stdout


def test_a_note_that_is_held_back_is_amiss(hub, remote):
    hub.sync(None)
    write(hub / APP / "notes.md", token())
    hub.sync(None, code=1)
    assert f"sync: held back: {APP}/notes.md" in hub.run("status").stdout
