"""An edit follows a note or folder that a teammate moved meanwhile."""

import shutil

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import contents, replace, script, write

RENAMED, ARCHIVED = "projects/shop", f"archive/{APP}"


def rename(hub):
    (hub / APP).rename(hub / RENAMED)


def rename_inside_too(hub):
    rename(hub)
    for path in (hub / RENAMED).rglob("*.md"):
        path.write_text(path.read_text().replace(APP, RENAMED))


MOVES = {
    "renamed": (rename, RENAMED),
    "renamed inside too": (rename_inside_too, RENAMED),
    "archived": (lambda hub: hub.run("archive", APP), ARCHIVED),
}


@pytest.fixture(autouse=True)
def in_use(hub):
    hub.set_state(APP, live=["build 1"], open=["first"])
    script(hub / APP / "monitors.d/up.sh", "true")
    hub.sync(None)


@pytest.mark.long
@pytest.mark.parametrize("mover_is_first", [True, False])
@pytest.mark.parametrize("move", MOVES)
def test_one_folder_is_left_with_the_edit_in_it(hub, other, move, mover_is_first):
    carry_out, place = MOVES[move]
    carry_out(hub)
    replace(other / APP / "STATE.md", "- first\n", "- first\n- theirs\n")
    write(other / APP / "memory/new.md", "A new fact.\n")
    write(other / APP / "contract.pdf", b"%PDF")
    for clone in (hub, other, hub) if mover_is_first else (other, hub, other):
        clone.sync()
    for clone in (hub, other):
        assert not (clone / APP).exists()
        assert "- first\n- theirs\n" in (clone / place / "STATE.md").read_text()
        assert {"memory/new.md", "AGENTS.md", "monitors.d/up.sh"} <= set(contents(clone / place))
    assert (other / place / "contract.pdf").exists()
    assert ("--accept" in other.context()) == (move == "renamed inside too")


@pytest.mark.long
def test_a_script_that_changed_on_the_way_still_waits(hub, other):
    rename(hub)
    script(hub / RENAMED / "monitors.d/up.sh", "echo changed")
    hub.sync()
    assert "1 incoming file(s) wait" in other.sync()
    assert (other / RENAMED / "monitors.d/up.sh").read_text() == "#!/bin/sh\ntrue\n"
    other.set_state(CI, open=["later"])
    other.sync()
    hub.sync()
    assert "changed" in (hub / RENAMED / "monitors.d/up.sh").read_text()


@pytest.mark.long
@pytest.mark.parametrize("is_the_mover", [False, True])
def test_an_editor_that_saves_to_the_old_place_later_revives_nothing(hub, other, is_the_mover):
    clone, buffer = hub if is_the_mover else other, (hub / APP / "STATE.md").read_text()
    rename(hub)
    hub.sync()
    other.sync()
    write(clone / APP / "STATE.md", f"{buffer}- late\n")
    clone.sync()
    assert not (clone / APP).exists()
    assert (clone / RENAMED / "STATE.md").read_text() == f"{buffer}- late\n"
    clone.run("new", APP)
    clone.sync()
    assert (clone / APP / "STATE.md").exists()


@pytest.mark.long
def test_a_move_waits_whole_for_a_note_that_is_held_back(hub, other):
    rename(hub)
    hub.sync()
    replace(other / APP / "STATE.md", "first", f"first {token()}")
    other.sync("refused", 1)
    assert not (other / RENAMED).exists()
    replace(other / APP / "STATE.md", token(), "and clean")
    other.sync()
    assert not (other / APP).exists()
    assert "first and clean" in (other / RENAMED / "STATE.md").read_text()


@pytest.mark.long
def test_two_moves_of_one_folder_leave_one(hub, other):
    rename(hub)
    other.run("archive", APP)
    for clone in (hub, other, hub):
        clone.sync()
    for clone in (hub, other):
        assert [place for place in (APP, RENAMED, ARCHIVED) if (clone / place / "STATE.md").exists()] == [
            RENAMED
        ]


@pytest.mark.long
def test_an_edit_follows_a_renamed_note(hub, other):
    (hub / APP / "STATE.md").rename(hub / APP / "old state.md")
    replace(other / APP / "STATE.md", "first", "theirs")
    for clone in (hub, other):
        clone.sync()
    assert "theirs" in (other / APP / "old state.md").read_text()


@pytest.mark.long
def test_a_new_folder_does_not_inherit_the_edits_of_a_deleted_one(hub, other):
    shutil.rmtree(hub / CI)
    hub.run("new", "ops/db")
    hub.git("add", "--all")
    hub.git("commit", "-m", "Drop one folder and start another")
    replace(other / CI / "STATE.md", "## Open\n", "## Open\n- theirs\n")
    for clone in (hub, other):
        clone.sync()
    assert "theirs" in (other / CI / "STATE.md").read_text()
    assert "theirs" not in (other / "ops/db/STATE.md").read_text()


@pytest.mark.long
def test_a_teammates_new_folder_under_the_old_name_is_no_stray(hub, other):
    hub.run("archive", APP)
    hub.sync()
    other.sync()
    archived = contents(other / ARCHIVED)
    hub.run("new", APP)
    hub.set_state(APP, open=["a new start"])
    for clone in (hub, other, other, hub):
        clone.sync(None)
    for clone in (hub, other):
        assert "a new start" in (clone / APP / "STATE.md").read_text()
        assert contents(clone / ARCHIVED) == archived
