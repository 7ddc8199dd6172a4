import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.shell import write

from hub_checks.base.hub import Hub
from hub_checks.model.notes import journal, journal_parser
from hub_checks.model.notes.privacy import Viewer


def entries(root, folder=None):
    return list(journal.newest_first(Viewer.of_owner(Hub(str(root))), [], folder))


@pytest.mark.long
def test_fifty_writers_at_once_damage_no_entry(hub):
    (hub / ".git/hub/clone.json").unlink()
    texts = [f"writer {number}\n" + f"line of {number}\n" * 1500 + "end" for number in range(50)]
    writers = [
        subprocess.Popen([hub / "bin/journal", APP, text], stdout=subprocess.DEVNULL) for text in texts
    ]
    assert [writer.wait() for writer in writers] == [0] * 50
    assert sorted(entry.text for entry in entries(hub.root, APP)) == sorted(texts)
    assert len({path.name[11:19] for path in (hub / "journal").iterdir()}) == 2


@given(
    st.lists(
        st.sampled_from(["## 10:00 UTC · ops/x", "# Title", "\n", "\r\n", "text", "```", " ", "\u2028"]),
        min_size=1,
    )
)
def test_any_text_reads_back_as_one_entry(tmp_path_factory, pieces):
    root, text = tmp_path_factory.mktemp("journal"), "".join(pieces) + "."
    written = journal.write(Hub(str(root)), APP, text)
    assert [vars(entry) for entry in entries(root)] == [vars(written)]
    assert written.text.replace("\\", "").split() == text.split()


def test_clones_and_plain_files_read_as_one_timeline(tmp_path):
    write(tmp_path / "journal/2026-05-01.md", "\ufeff# 2026-05-01\r\n\r\n### 9:05 - ops/x\r\nsecond\r\n")
    write(tmp_path / "journal/2026-05-01.aaaa.md", "## 08:00 UTC · hub\nfirst\n## 10:00 UTC · hub\nthird")
    write(tmp_path / "journal/2026-05-02.bbbb.md", "## 00:01 UTC · ops/x\nfourth\n")
    write(tmp_path / "journal/README.md", "Not an entry.")
    assert [entry.text for entry in entries(tmp_path)] == ["fourth", "third", "second", "first"]
    assert [entry.text for entry in entries(tmp_path, "ops/x")] == ["fourth", "second"]


def test_a_quiet_folders_last_entries_are_found_however_old(hub):
    write(hub / "journal/2019-01-01.md", f"## 10:00 UTC · {CI}\nLong ago.\n")
    for day in range(1, 29):
        write(hub / f"journal/2020-01-{day:02}.md", f"## 10:00 UTC · {APP}\nAbout {CI}.\n")
        write(hub / f"journal/2020-02-{day:02}.md", f"## 10:00 UTC · {APP}\nAbout {CI}.\n")
    assert "Long ago." in hub.context(CI)
    write(hub / "journal/2019-06-01.other.md", f"## 10:00 UTC · {CI}\nArrived late.\n")
    assert "Arrived late." in hub.context(CI)


def test_a_copied_hub_writes_a_file_of_its_own(hub, tmp_path):
    hub.run("journal", "hub", "Original.")
    copy = hub.copy_to(tmp_path / "copy")
    copy.run("journal", "hub", "Copy.")
    assert len(list((copy / "journal").iterdir())) == len(list((hub / "journal").iterdir())) + 1


@pytest.mark.parametrize("name", [CI, f"./{CI}/", "ci-cd", "ops-ci-cd", "OPS/CI-CD"])
def test_a_folder_answers_to_the_names_that_people_type(hub, name):
    entry = json.loads(hub.run("journal", name, "-", "--json", stdin="- from stdin\n").stdout)
    assert (entry["folder"], entry["text"]) == (CI, "- from stdin")


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (["ops/cicd", "x"], 2, "did you mean ops/ci-cd?"),
        (["../..", "x"], 2, "no folder"),
        ([APP, " "], 2, "is empty"),
        ([APP, "x" * 50_001], 1, "over 50000 characters"),
    ],
)
def test_a_bad_entry_is_refused(hub, args, code, message):
    before = hub.journal()
    assert message in hub.run("journal", *args, code=code).stderr
    assert hub.journal() == before


def test_text_may_look_like_options(hub):
    hub.run("journal", "hub", "-hotfix", "needs", "--json", "now")
    assert "-hotfix needs --json now" in [entry.text for entry in entries(hub.root)]


@pytest.mark.parametrize(
    ("text", "is_write_up", "session"),
    [
        ("Session ended · codex 0199-ab · 4 min\nChanged in api: a.py", True, "0199-ab"),
        ("Session ended without closing · claude 5a69 · 2 h 5 min", True, "5a69"),
        ("Session ended.\nCommits in api:\n- 123456789 wip", True, ""),
        ("Session ended. We decided on Postgres.", False, ""),
        ("Decided on Postgres.\nSession ended · codex 0199-ab · 4 min", False, ""),
    ],
)
def test_a_write_up_is_told_from_a_note_by_its_first_line(text, is_write_up, session):
    (entry,) = journal_parser.parse("2027-01-01", f"## 09:00 UTC · {APP}\n{text}\n")
    assert (entry.is_write_up, journal_parser.session_of(entry.text)) == (is_write_up, session)
