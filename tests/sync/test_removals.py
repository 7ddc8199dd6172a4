"""Losing many notes at once is taken for an accident until someone says otherwise."""

import shutil

import pytest
from support.hubs import APP, CI
from support.shell import commit, contents, git, write

FACTS = ("port", "owner", "region")


@pytest.fixture
def filled(hub, other):
    """Both clones have the same journal and memories. Returns them."""
    for name in FACTS:
        write(hub / APP / f"memory/{name}.md", f"The {name} is known.\nIt was checked for {name}.\n")
    write(hub / CI / "runbook.md", "".join(f"Step {number}\n" for number in range(60)))
    for text in ("First.", "Second."):
        hub.run("journal", APP, text)
    hub.sync()
    other.sync()
    return contents(other.root, ".claude")


def remove_journal_and_memories(hub):
    shutil.rmtree(hub / "journal")
    shutil.rmtree(hub / APP / "memory")


def empty_the_memories(hub):
    for name in FACTS:
        write(hub / APP / f"memory/{name}.md", "")


ACCIDENTS = {
    "journal and memories": remove_journal_and_memories,
    "a folder and more": lambda hub: [shutil.rmtree(hub / path) for path in (CI, "roles")],
    "emptied": empty_the_memories,
    "cut off": lambda hub: write(hub / CI / "runbook.md", "Step 0\nStep 1\nSt"),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_stays_here_is_said_and_can_be_undone(hub, other, filled, accident):
    ACCIDENTS[accident](hub)
    write(hub / "later.md", "Still goes.\n")
    assert "bin/sync --undo-removal" in hub.sync("refused", 1)
    other.sync()
    assert contents(other.root, ".claude") == filled | {"later.md": b"Still goes.\n"}
    status = hub.run("status").stdout
    assert ("bin/sync --undo-removal" in status, "nothing amiss" in status) == (True, False)
    hub.run("sync", "--undo-removal")
    assert contents(hub.root, ".claude") == contents(other.root, ".claude")
    assert "--undo-removal" not in hub.context()


def test_an_entry_written_after_the_journal_was_deleted_joins_the_restored_ones(hub, other, filled):
    shutil.rmtree(hub / "journal")
    hub.run("journal", CI, "Third.")
    hub.sync("refused", 1)
    hub.run("sync", "--undo-removal")
    other.sync()
    assert [other.journal().count(text) for text in ("First.", "Second.", "Third.")] == [1, 1, 1]


def test_a_confirmed_removal_spreads(hub, other, filled):
    shutil.rmtree(hub / APP / "memory")
    hub.sync("refused", 1)
    hub.run("sync", "--confirm-removal")
    other.sync()
    assert not (other / APP / "memory").exists()
    assert "--undo-removal" not in hub.context()


def test_a_removal_that_was_committed_by_hand_is_said_on_arrival(hub, other, filled):
    remove_journal_and_memories(hub)
    shutil.rmtree(hub / CI)
    commit(hub.root)
    hub.git("push")
    other.sync()
    assert not (other / CI).exists()
    assert "bin/sync --undo-removal" in other.run("status").stdout
    other.run("sync", "--undo-removal")
    hub.git("pull", "--ff-only")
    assert contents(hub.root, ".claude") == filled
    assert "--undo-removal" not in other.context()


def test_ordinary_tidying_is_no_accident(hub, other, remote, filled):
    def goes():
        hub.sync()
        assert not hub.git("status", "--porcelain")

    (hub / APP / "memory/port.md").unlink()
    goes()
    parts = [hub / APP / f"memory/{name}.md" for name in FACTS[1:]]
    write(hub / APP / "memory/facts.md", "".join(path.read_text() for path in parts))
    for path in parts:
        path.unlink()
    goes()
    day = max((hub / "journal").iterdir(), key=lambda path: "Second." in path.read_text())
    day.write_text(day.read_text().replace("Second.", "Second, corrected."))
    hub.run("archive", CI)
    hub.run("remind", APP, "2d", "Call")
    goes()
    hub.run("remind", "--done", hub.run("remind", "--json").stdout.split('"id": "')[1].partition('"')[0])
    goes()
    other.sync()
    assert "--undo-removal" not in other.context()
    assert git(remote, "ls-tree", "main", CI) == ""
