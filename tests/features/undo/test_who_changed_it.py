"""An undo takes back only what the call did. Commands really run, and touch only the test's own folders."""

import json
import time
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest
from features.undo.conftest import FOLDER, Agent
from support.shell import commit, git, run, write

from hub_checks.features.sync import branch
from hub_checks.features.undo import attribution, calls, closing, repo_restoring


def test_undoing_an_undo_by_name_spares_the_persons_later_edits(agent, repo):
    agent.run("rm .env")
    agent.undo()
    name = agent.listed()[0]["id"]
    write(repo / "src/app.py", "the person's\n")
    assert list(agent.undo(name)) == ["src/app.py"]
    assert ((repo / "src/app.py").read_text(), (repo / ".env").exists()) == ("the person's\n", False)


def test_another_sessions_undo_is_not_taken_back(agent, second_agent, repo):
    second_agent.run("rm .env")
    agent.run("rm run.sh")
    name = agent.listed()[0]["id"]
    second_agent.undo(is_owner=False)
    agent.undo(name)
    assert [(repo / path).exists() for path in (".env", "run.sh")] == [True, True]


def test_an_undo_that_was_cut_off_claims_no_later_edit(agent, repo, monkeypatch):
    agent.run("rm .env run.sh")
    with monkeypatch.context() as patch:
        patch.setattr(repo_restoring, "restore", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            agent.undo()
    for path in (".env", "src/app.py"):
        write(repo / path, "the person's\n")
    assert list(agent.undo()) == [".env"]
    assert {(repo / path).read_text() for path in (".env", "src/app.py")} == {"the person's\n"}


def test_calls_that_overlap_keep_the_files_that_they_name(agent, second_agent, repo):
    began = {one: one.begin(f"echo new > {path}") for one, path in ((agent, "a"), (second_agent, "b"))}
    run("sh", "-c", "echo new | tee a b", cwd=repo)
    for call in began.values():
        closing.after(agent.hub, call.mark)
    assert {row["session"]: row["files"] for row in agent.listed()} == {
        agent.session.address: ["a"],
        second_agent.session.address: ["b"],
    }


def test_edits_after_an_interruption_are_the_persons(agent, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(attribution, "STOPPING_SECONDS", 0)
    agent.begin("make clean")
    write(repo / ".env", "spoilt\n")
    said = {"content": [{"type": "text", "text": "[Request interrupted by user for tool use]"}]}
    line = {"type": "user", "message": said, "timestamp": datetime.now(UTC).isoformat()}
    agent.session.transcript = str(write(tmp_path / "transcript.jsonl", json.dumps(line) + "\n"))
    agent.session.save()
    time.sleep(0.03)
    write(repo / "src/app.py", "the person's\n")
    agent.undo()
    texts = [(repo / path).read_text() for path in (".env", "src/app.py")]
    assert texts == ["KEY=local value\n", "the person's\n"]


def test_a_call_that_outlasts_its_turn_is_still_told_of(agent, repo):
    call = agent.begin("make clean")
    closing.abandon(agent.hub, call.mark)
    assert (calls.running(agent.hub, agent.session), agent.listed()) == ([], [])
    (repo / ".env").unlink()
    assert ".env" in closing.after(agent.hub, call.mark + calls.ABANDONED)


def test_what_a_sync_did_during_a_command_stays(bare_hub, home):
    root = home / "hub"
    commit(root, "Notes", {"memory/old.md": "old\n"})
    agent = Agent(bare_hub, root, "one")
    call = agent.begin("./tidy")
    (root / FOLDER / "STATE.md").unlink()
    git(root, "commit", "-qam", "What the sync commits")
    ours = git(root, "rev-parse", "HEAD")
    git(root, "clone", "-q", ".", home / "theirs")
    commit(home / "theirs", "Theirs", {"memory/old.md": "newer\n", "ops/new/STATE.md": "# New\n"})
    git(root, "fetch", "-q", home / "theirs")
    with branch.exclusive(bare_hub):
        branch.move(bare_hub, ours, theirs := git(root, "rev-parse", "FETCH_HEAD"), "sync", with_files=True)
    assert closing.after(agent.hub, call.mark) == ""
    agent.undo()
    assert git(root, "rev-parse", "HEAD") == theirs
    assert git(root, "status", "--porcelain") == f"?? {FOLDER}/STATE.md"


def test_a_deleted_file_that_the_person_wrote_anew_stays_also_once_committed(agent, repo):
    agent.run("rm src/app.py src/util.py")
    git(repo, "checkout", "HEAD", "--", "src/util.py")
    write(repo / "src/app.py", "the person's\n")
    git(repo, "commit", "-qm", "Anew", "src/app.py")
    assert list(agent.undo()) == ["src/app.py"]
    assert (repo / "src/util.py").read_bytes() == b"later words\r\n"
