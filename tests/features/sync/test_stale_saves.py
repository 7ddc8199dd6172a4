"""An editor that saves an old copy of a note does not take away what arrived meanwhile."""

import os
import time

import pytest
from support.hubs import APP
from support.shell import git, replace, write

STATE = f"{APP}/STATE.md"


@pytest.fixture
def buffer(hub, other):
    """The note as an editor read it, before a teammate's item reached the remote."""
    text = hub.set_state(APP, live=["build 1"], open=["first"]).read_text()
    hub.sync()
    other.sync()
    replace(other / STATE, "- first\n", "- first\n- renew the certificate\n")
    other.sync()
    return text


def published(remote):
    return git(remote, "show", f"main:{STATE}")


@pytest.mark.long
@pytest.mark.parametrize("way", ["sync", "pull"])
def test_the_teammates_item_is_put_back_after_each_stale_save(hub, remote, buffer, way):
    hub.sync() if way == "sync" else hub.git("pull", "--ff-only")
    for build in ("build 2", "build 3"):
        write(hub / STATE, buffer.replace("build 1", build))
        hub.sync()
        assert published(remote).endswith(f"- {build}\n\n## Open\n- first\n- renew the certificate")
        assert f"an old copy of {STATE}" in hub.context()
    replace(hub / STATE, "- renew the certificate\n", "")
    hub.sync()
    assert "certificate" not in published(remote)
    assert "an old copy" not in hub.context()


@pytest.mark.long
def test_a_copy_that_missed_two_arrivals_gets_both(hub, other, remote, buffer):
    hub.sync()
    replace(other / STATE, "build 1", "build 2")
    other.sync()
    hub.sync()
    write(hub / STATE, buffer.replace("first", "first, half done"))
    hub.sync()
    assert all(part in published(remote) for part in ("build 2", "half done", "certificate"))


@pytest.mark.long
def test_removing_only_the_new_item_goes_and_is_said(hub, remote, buffer):
    hub.sync()
    write(hub / STATE, buffer)
    hub.sync()
    assert "certificate" not in published(remote)
    assert "bin/sync --undo-removal" in hub.context()
    hub.run("sync", "--undo-removal")
    assert "certificate" in published(remote)


@pytest.mark.long
@pytest.mark.parametrize("way", ["command", "agent", "ticked"])
def test_an_edit_of_the_current_note_stands(hub, remote, buffer, way):
    hub.sync()
    if way == "command":
        hub.run("state", APP, "Open", "--remove", "certificate", "--add", "tell Sam")
    elif way == "agent":
        session = hub.session(APP)
        session.start()
        session.edit(hub / STATE)
        replace(hub / STATE, "renew the certificate", "tell Sam")
        session.edit(hub / STATE, "PostToolUse")
    else:
        replace(hub / STATE, "- renew the certificate", "- [x] renew the certificate, today")
    saved = (hub / STATE).read_text()
    hub.sync()
    assert (hub / STATE).read_text() == saved
    assert STATE not in hub.run("status").stdout


@pytest.mark.long
def test_an_item_that_is_reworded_is_not_repeated(hub, remote, buffer):
    hub.sync()
    replace(hub / STATE, "renew the certificate", "cert renewal: Sam has it")
    hub.sync()
    assert published(remote).endswith("- first\n- cert renewal: Sam has it")


@pytest.mark.long
@pytest.mark.parametrize("is_command_first", [False, True])
def test_a_command_on_the_same_note_does_not_hide_a_stale_save(hub, remote, buffer, is_command_first):
    hub.sync()
    if is_command_first:
        hub.run("state", APP, "Live", "--set", "build 9")
        hub.sync()
    write(hub / STATE, buffer.replace("first", "first, half done"))
    if not is_command_first:
        hub.run("state", APP, "Live", "--set", "build 9")
    hub.sync()
    assert [published(remote).count(part) for part in ("build 9", "half done", "certificate")] == [1, 1, 1]


@pytest.mark.long
def test_a_stale_save_over_a_commands_uncommitted_edit_is_said(hub, buffer):
    hub.sync()
    hub.run("state", APP, "Live", "--set", "build 9")
    write(hub / STATE, buffer.replace("first", "first, half done"))
    os.utime(hub / STATE, (time.time() + 300,) * 2)
    hub.sync()
    assert "bin/sync --undo-removal" in hub.context()
