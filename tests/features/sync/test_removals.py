"""Losing many notes at once is taken for an accident until someone says otherwise."""

import shutil

import pytest
from support.hubs import APP, CI
from support.shell import commit, contents, git, replace, write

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


@pytest.mark.long(but_first=True)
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


@pytest.mark.long
def test_an_entry_written_after_the_journal_was_deleted_joins_the_restored_ones(hub, other, filled):
    shutil.rmtree(hub / "journal")
    hub.run("journal", CI, "Third.")
    hub.sync("refused", 1)
    hub.run("sync", "--undo-removal")
    other.sync()
    assert [other.journal().count(text) for text in ("First.", "Second.", "Third.")] == [1, 1, 1]


@pytest.mark.long
def test_a_confirmed_removal_spreads(hub, other, filled):
    shutil.rmtree(hub / APP / "memory")
    hub.sync("refused", 1)
    hub.run("sync", "--confirm-removal")
    other.sync()
    assert not (other / APP / "memory").exists()
    assert "--undo-removal" not in hub.context()


@pytest.mark.long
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


@pytest.mark.long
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


@pytest.mark.long
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_removal_through_git_can_be_undone_where_it_was_made(hub, other, filled, is_committed):
    hub.git("rm", "-r", "journal", f"{APP}/memory")
    if is_committed:
        commit(hub.root)
    hub.sync(None, None)
    assert "bin/sync --undo-removal" in hub.context()
    hub.run("sync", "--undo-removal")
    assert (contents(hub.root, ".claude"), hub.git("status", "--porcelain")) == (filled, "")
    assert "--undo-removal" not in hub.context()


@pytest.mark.long
def test_a_removal_that_was_pulled_by_hand_is_said(hub, other, filled):
    remove_journal_and_memories(hub)
    hub.run("sync", "--confirm-removal")
    other.git("pull", "--ff-only")
    other.sync(None)
    assert "bin/sync --undo-removal" in other.context()


@pytest.mark.long
def test_a_new_file_under_a_lost_name_does_not_end_the_offer(hub, other, filled):
    remove_journal_and_memories(hub)
    hub.run("sync", "--confirm-removal")
    other.sync()
    hub.run("journal", CI, "Third.")
    hub.sync()
    other.sync()
    other.run("sync", "--undo-removal")
    assert [other.journal().count(text) for text in ("First.", "Second.", "Third.")] == [1, 1, 1]


@pytest.mark.long
def test_undoing_keeps_the_text_that_a_journal_file_was_overwritten_with(hub, filled):
    day = max((hub / "journal").iterdir(), key=lambda path: "Second." in path.read_text())
    day.write_text("## 09:00 ops/ci-cd\nTyped over it.\n")
    hub.run("sync", "--undo-removal")
    assert [hub.journal().count(text) for text in ("First.", "Second.", "Typed over it.")] == [1, 1, 1]


@pytest.mark.long
@pytest.mark.parametrize("is_tidied", [True, False])
def test_memories_that_are_taken_out_of_their_index_too_are_no_accident(hub, other, is_tidied):
    index = hub / APP / "memory/MEMORY.md"
    empty = index.read_text()
    for number in range(40):
        write(hub / APP / f"memory/host-{number}.md", f"Host {number} is in rack {number}.\n")
    write(index, empty + "".join(f"- [Host {number}](host-{number}.md)\n" for number in range(40)))
    hub.sync()
    other.sync()
    shutil.rmtree(index.parent)
    if is_tidied:
        write(index, empty)
    hub.run("remember", APP, "racks", "Each host has the rack of its number.")
    hub.sync(*(["synced"] if is_tidied else ["refused", 1]))
    other.sync()
    assert (other / APP / "memory/host-1.md").exists() != is_tidied
    assert "--undo-removal" not in other.context()


@pytest.mark.long
def test_forgetting_and_superseding_reach_another_clone_and_lose_no_edit(hub, other):
    for number in range(6):
        write(hub / APP / f"memory/host-{number}.md", f"Host {number} is in rack {number}.\n")
    hub.run("remember", APP, "old", "The database is Postgres 14.\n\nIt has one replica.\nIt is backed up.")
    hub.run("remember", APP, "zone", "Exports are in UTC.")
    hub.sync()
    other.sync()
    for number in range(6):
        hub.run("forget", APP, f"host-{number}")
    assert (
        f"Contradicts {APP}/memory/old.md"
        in hub.run("remember", APP, "new", "The database is Postgres 16.").stdout
    )
    hub.run("remember", APP, "new", "The database is Postgres 16.", "--supersedes", "old")
    for clone in (hub, other):
        clone.run("remember", APP, "time", "Exports are in CET.", "--supersedes", "zone")
    replace(other / APP / "memory/old.md", "backed up", "backed up daily")
    for clone in (hub, other, hub):
        clone.sync()
    assert sorted(path.name for path in (hub / APP).glob("*memory/*")) == sorted(
        ["MEMORY.md", "new.md", "old.md", "old.md", "time.md", "zone.md"]
    )
    assert "CONTRADICTS" in hub.context(APP)
    assert "--undo-removal" not in other.context()
    assert "UTC" not in (hub / APP / "memory/MEMORY.md").read_text()
    assert "Contradiction: " in hub.run("tidy").stdout
    assert "no change has the id" in hub.run("tidy", "--accept", "abc", code=1).stderr
