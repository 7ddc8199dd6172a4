"""Write-ups and handoffs, in process: real repos, and transcripts in Claude Code's format."""

import json
import os
import time
import uuid
from datetime import UTC, datetime

import pytest
from support.bare_hubs import bare_hub
from support.hubs import APP, CI
from support.hubs import Hub as Driver
from support.past_sessions import Transcript
from support.secrets import token
from support.shell import commit, git, write

from hub_checks.adapters.hosts.launch import Launch
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import ENDED
from hub_checks.features.history import intake
from hub_checks.flows.sessions import brief, continuing, lifecycle
from hub_checks.flows.sessions.write_ups import commands, writing
from hub_checks.model.notes import journal, privacy
from hub_checks.model.sessions import dirty_files, handoffs, heard, registry, seats

# File times come from a coarser clock.
TICK = 0.012


@pytest.fixture
def notes(tmp_path, home):
    notes = Driver(bare_hub(tmp_path / "hub"))
    git(notes.root, "init", "-q")
    for folder in (APP, CI):
        notes.set_state(folder)
    return notes


@pytest.fixture
def repo(notes, tmp_path):
    repo = notes.add_repo(APP, tmp_path / "my code/infra")
    commit(repo, "Older", {name: name for name in ("a.py", "b.py", "gone.py", "lib/c.py")}, days_ago=1)
    return repo


class Agent:
    """A session whose steps go into a transcript."""

    def __init__(self, notes, directory, name="one", folder=APP):
        self.hub, self.directory = Hub(str(notes.root)), directory
        self.transcript = notes.root.parent / f"{name}.jsonl"
        time.sleep(TICK)
        self.session = registry.begin(self.hub, "claude", name, folder, os.getpid(), time.time())
        self.session.directory, self.session.transcript = str(directory), str(self.transcript)
        self.session.save()
        dirty_files.note_start(self.hub, self.session, [str(directory)])
        time.sleep(TICK)

    def record(self, role, content):
        now, key = datetime.now(UTC).isoformat(), str(uuid.uuid4())
        line = {"type": role, "uuid": key, "timestamp": now, "cwd": str(self.directory)}
        with self.transcript.open("a") as file:
            print(json.dumps(line | {"message": {"role": role, "content": content}}), file=file)
        return self

    def hears(self, prompt):
        heard.add(self.hub, self.session, prompt)
        return self.record("user", prompt)

    def says(self, text):
        return self.record("assistant", [{"type": "text", "text": text}])

    def calls(self, name, arguments, error=""):
        key = str(uuid.uuid4())
        self.record("assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": key, "content": error, "is_error": bool(error)}
        return self.record("user", [result])

    def runs(self, command, error=""):
        return self.calls("Bash", {"command": command}, error)

    def writes(self, path, text="new"):
        return self.calls("Write", {"file_path": str(write(path, text)), "content": text})

    def ends(self, crashed=False):
        """Returns what the journal gained."""
        before = Driver(self.transcript.parent / "hub").journal()
        if not crashed:
            self.session.touch()
        self.session.retire(crashed)
        writing.write_up_ended(self.hub)
        return Driver(self.transcript.parent / "hub").journal().removeprefix(before)


def brief_of(notes, folder=APP):
    return brief.brief(Hub(str(notes.root)), folder, 10_000, False)


def test_it_tells_what_was_tried_and_leads_the_next_brief_without_burying_notes(notes, repo):
    write(repo / "b.py", "the owner's draft")
    write(repo / "draft.txt", "the owner's too")
    journal.write(Hub(str(notes.root)), APP, "Decided on Postgres.")
    agent = Agent(notes, repo).hears("Why does the upload hang?").writes(repo / "a.py")
    agent.runs("git stash && git stash pop && rm gone.py && mv lib src")
    write(repo / "b.py", "the owner's draft")
    (repo / "gone.py").unlink()
    (repo / "lib").rename(repo / "src")
    write(repo / "done.py", "")
    git(repo, "add", "done.py")
    git(repo, "commit", "-qm", "Add a retry")
    agent.runs(
        f"cd '{repo}' && pytest -q",
        f"Exit code 1\n{repo}/a.py:3: in up\nE   TimeoutError: no reply\n1 failed",
    )
    agent.runs("grep -r nothing .", "Exit code 1").says("A longer timeout did not help. The pool leaks.")
    first, *lines = agent.ends().strip().split("\n")[1:]
    assert first.startswith("Session ended · claude one · ")
    assert lines == [
        "Left uncommitted in infra, on main: a.py, gone.py, lib/c.py, src/c.py",
        "Uncommitted in infra, and not by this session: 2 file(s)",
        "Also changed in infra: done.py",
        "Commits in infra:",
        f"- {git(repo, 'rev-parse', 'HEAD')[:9]} Add a retry",
        "Last failing command: `pytest -q` → E TimeoutError: no reply",
        "Closing words: A longer timeout did not help. The pool leaks.",
    ]
    for number in range(9):
        Agent(notes, repo, f"later{number}").writes(repo / "a.py", "x" * number).says(f"Try {number}.").ends()
    text = brief_of(notes)
    leading = text.split("\n## ")[1]
    assert leading.startswith("Where the last session stopped")
    assert all(words in leading for words in ("not checked since", "Try 8.", "a.py"))
    assert "Decided on Postgres." in text
    assert "Try 7." not in text
    assert "Try 8." not in brief_of(notes, CI)


def test_a_question_leaves_no_entry_even_while_the_person_works(notes, repo):
    agent = (
        Agent(notes, repo).hears("Where is the retry?").runs("git log | head; grep -c x a.py", "Exit code 1")
    )
    commit(repo, "By hand", {"a.py": "by hand"})
    write(repo / "b.py", "by hand")
    assert agent.says("In a.py.").ends() == ""


@pytest.mark.parametrize("seen", [{"has_used_tools": True}, {"has_used_a_server": True}, {"state": "busy"}])
def test_work_that_only_the_hooks_saw_is_no_question(notes, repo, seen):
    agent = Agent(notes, repo).hears("Regenerate it")
    vars(agent.session).update(seen)
    agent.session.save()
    write(repo / "a.py", "generated")
    assert "on main: a.py" in agent.ends(crashed="state" in seen)


def test_work_that_git_does_not_show_is_written_up(notes, repo):
    agent = Agent(notes, notes / CI, folder=CI).runs("kubectl rollout restart deploy/api")
    assert "Ran: `kubectl rollout restart deploy/api`" in agent.ends()
    agent = (
        Agent(notes, notes / CI, "two", CI).writes(notes / CI / "runbook.md").writes(notes / CI / "STATE.md")
    )
    assert agent.ends().endswith(f"Changed in the hub: {CI}/runbook.md\n")


def test_nothing_typed_and_no_path_of_this_machine_is_in_it(notes, repo, home):
    secret, odd, wish = token(1), "k7Qx" + "92mZpw", "make the globex takeover page load faster"
    agent = Agent(notes, repo).hears(f"Please {wish}. Log in with {odd}.")
    git(repo, "switch", "-qc", wish.replace(" ", "-"))
    commit(repo, wish.capitalize())
    agent.writes(repo / f"{odd}.txt").runs(
        f"./login {odd} {home}/keys/a.pem '{wish}'", f"denied: {odd} {secret}"
    )
    entry = agent.says(f'You asked me to "{wish.upper()}". See {notes.root}/{APP}/STATE.md.').ends()
    assert [text for text in (secret, odd.lower(), "globex", str(home.parent)) if text in entry.lower()] == []
    assert secret not in entry
    assert f'You asked me to "[…]". See {APP}/STATE.md.' in entry


def test_a_prompt_to_an_earlier_session_is_not_quoted_either(notes, repo):
    wish, odd = "work out what we would save by closing the Leeds office", "k7Qx" + "92mZpw"
    earlier = Agent(notes, repo).hears(f"{wish}, with {odd}").says("No.")
    earlier.ends()
    intake.take(earlier.hub, earlier.session)
    os.remove(heard.path_of(earlier.hub, earlier.session))
    git(repo, "switch", "-qc", "closing-the-leeds-office")
    entry = (
        Agent(notes, repo, "two").writes(repo / "a.py").says(f"The archive says: {wish}. Used {odd}.").ends()
    )
    assert "The archive says: […]. Used […]." in entry
    assert "leeds" not in entry


def test_a_prompt_stays_out_when_its_transcript_is_gone_or_another_session_takes_its_commit(notes, repo):
    typist, other = Agent(notes, repo), Agent(notes, repo, "two").runs("make")
    typist.hears("Drop the globex account quietly").hears("Now for something else, please")
    typist.transcript.unlink()
    commit(repo, "Drop the globex account")
    assert f"- {git(repo, 'rev-parse', 'HEAD')[:9]} […]\n" in other.ends()
    write(repo / "drop_the_globex_account.sql", "")
    assert "on main: […].sql" in typist.ends()


def test_what_is_typed_at_a_question_or_in_shell_mode_stays_out(notes, repo):
    one, two = "k7Qx" + "92mZpw", "p4Lw" + "81zRtq"
    agent = Agent(notes, repo).record("user", f"<bash-input>./login {one}</bash-input>")
    agent.record("assistant", [{"type": "tool_use", "id": "q", "name": "AskUserQuestion", "input": {}}])
    agent.record("user", [{"type": "tool_result", "tool_use_id": "q", "content": f'"Which?"="{two}"'}])
    assert "Tried […] and […]." in agent.writes(repo / "a.py").says(f"Tried {one} and {two}.").ends()


def test_a_teams_task_is_not_quoted_after_the_team_is_gone(notes, repo):
    agent = Agent(notes, repo)
    seats.put(agent.hub, "t1-lead", APP, "Move the billing job to the new queue.", "", [])
    agent.session.address, agent.session.has_seat = "t1-lead", True
    assert "billing" in lifecycle.handed_over(agent.hub, agent.session)
    seats.remove(agent.hub, "t1-lead")
    assert "I did […]." in agent.writes(repo / "a.py").says("I did move the billing job.").ends()


def test_a_resumed_session_adds_only_what_is_new(notes, repo):
    Agent(notes, repo).writes(repo / "a.py").runs("make", "make: *** Error 2").says("First part.").ends()
    assert Agent(notes, repo).ends() == ""
    second = Agent(notes, repo).writes(repo / "b.py").ends()
    assert "on main: b.py\n" in second
    assert not any(old in second for old in ("a.py", "make", "First part"))


def test_a_write_up_that_is_cut_off_is_neither_lost_nor_doubled(notes, repo):
    agent = Agent(notes, repo).writes(repo / "a.py")
    entry = agent.ends()
    (ended,) = registry.list_sessions(agent.hub, registry.ENDED)
    ended.is_written_up = False
    ENDED.at_path(ended.path).write(ended)
    writing.write_up_ended(agent.hub)
    assert notes.journal() == entry != ""


def test_what_changed_long_after_a_crash_is_not_the_sessions(notes, repo, monkeypatch):
    monkeypatch.setattr(writing, "GRACE_SECONDS", 0)
    agent = Agent(notes, repo)
    write(repo / "a.py", "by its command")
    time.sleep(TICK)
    agent.runs("./generate")
    time.sleep(TICK)
    write(repo / "b.py", "by hand")
    entry = agent.ends(crashed=True)
    assert "Session ended without closing · claude one" in entry
    assert "on main: a.py\n" in entry


def test_sessions_that_share_a_repo_each_get_their_own_work(notes, repo, tmp_path):
    git(repo, "worktree", "add", "-qb", "side", tree := tmp_path / "side")
    one, two, aside = Agent(notes, repo), Agent(notes, repo, "two"), Agent(notes, tree, "aside")
    two.writes(repo / "b.py").runs("make")
    one.runs("./generate")
    write(repo / "a.py", "generated")
    commit(tree, "On the side", {"side.py": ""})
    entries = [agent.ends() for agent in (one, two, aside.runs("git commit"))]
    found = [[word for word in ("a.py", "b.py", "On the side") if word in entry] for entry in entries]
    assert found == [["a.py"], ["b.py"], ["On the side"]]


def test_work_for_a_private_folder_stays_in_it_whoever_did_it(notes, repo, tmp_path):
    public = notes.add_repo(CI, tmp_path / "runners", "acme/runners")
    privacy.mark(Hub(str(notes.root)), APP)
    Agent(notes, repo).writes(repo / "a.py").says("The layoffs are in May.").ends()
    main = Agent(notes, notes.root, "main", None).writes(repo / "b.py").writes(public / "run.sh")
    main.says("The layoffs moved to June.").ends()
    Agent(notes, notes.root, "talk", None).writes(public / "up.sh").says(f"{APP} plans layoffs.").ends()
    shown = "".join(entry.text for entry in journal.newest_first(privacy.Viewer(main.hub, CI), []))
    assert all(name in shown for name in ("run.sh", "up.sh"))
    assert not any(word in shown for word in ("layoffs", "a.py", "b.py"))
    assert "plans layoffs" in brief_of(notes)
    with pytest.raises(HubError, match="no session one"):
        continuing.find(main.hub, CI, "one")


def handed_to(agent, typed=""):
    name = handoffs.new_name()
    continuing.hand_over(agent.hub, APP, *continuing.find(agent.hub, APP, typed), name)
    assert os.stat(os.path.dirname(handoffs.page_path(agent.hub, name))).st_mode & 0o077 == 0
    summary = handoffs.take(agent.hub, name, agent.session)
    agent.session.save()
    assert handoffs.take(agent.hub, name, registry.begin(agent.hub, "claude", "child", APP, 0, 0)) == ""
    return summary


def test_an_open_session_is_handed_on_twice_and_its_task_never_syncs(notes, repo):
    task, secret = "stop the nightly export from timing out", token(2)
    first = Agent(notes, repo).hears(f"{task} with {secret}").writes(repo / "a.py")
    first.runs("make export", "Error: too slow").says("Batching did not help.")
    second = Agent(notes, repo, "two")
    summary = handed_to(second)
    wanted = (
        task,
        "is still open",
        "Batching did not help.",
        "`make export` → Error: too slow",
        "main: a.py",
    )
    assert [words for words in wanted if words not in summary] == []
    assert secret not in summary
    entry = second.writes(repo / "b.py").says(f"An index will {task}.").ends()
    assert "An index will […]." in entry
    assert task in handed_to(Agent(notes, repo, "three"), "tw")
    with pytest.raises(HubError, match=f"is a session of {APP}"):
        continuing.find(first.hub, CI, first.session.address)
    with pytest.raises(HubError, match="no session to continue"):
        continuing.find(first.hub, CI, "")


def test_a_session_that_had_no_hooks_and_whose_transcript_is_gone_can_be_continued(notes, repo):
    plain = Transcript("plain", repo).prompt("Renew the certificate").answer("The DNS challenge fails.")
    intake.take_all(Hub(str(notes.root)))
    plain.path.unlink()
    summary = handed_to(Agent(notes, repo))
    assert all(words in summary for words in ("Renew the certificate", "The DNS challenge fails."))


@pytest.mark.parametrize(
    ("words", "is_sent"),
    [
        ("", True),
        ("--permission-mode plan --yolo --model=x -m y", True),
        ("-p go", False),
        ("--yolo go", False),
        ("--prompt=go", False),
        ("exec --sandbox workspace-write go", False),
    ],
)
def test_the_next_agent_is_set_to_work_unless_its_arguments_may_do_that(notes, words, is_sent):
    launch = Launch("codex", "codex", APP, "", client_args=words.split(), handoff="abc")
    assert bool(continuing.first_message(Hub(str(notes.root)), launch)) == is_sent


def test_a_handoff_leaves_room_for_the_brief(notes, repo):
    agent, long = Agent(notes, repo), "word " * 3000
    for number in range(6):
        agent.hears(long).writes(repo / f"{'n' * 200}{number}").runs(f"x{number} {long}", long).says(long)
    assert 3000 < len(handed_to(Agent(notes, repo, "two"))) < 5500


@pytest.mark.parametrize(
    ("command", "only_looks"),
    [
        ("cd src && grep -rn 'a > b; rm' . 2>/dev/null | head", True),
        ("git -C api --no-pager log -3; gh pr view 7; node --version", True),
        ("cat > a.py <<EOF", False),
        ("sed -i s/a/b/ a.py", False),
        ("find . -name '*.pyc' -delete", False),
        ('echo "$(./generate)"', False),
        ("ls && some-new-tool", False),
    ],
)
def test_a_command_only_looks_when_that_is_sure(command, only_looks):
    assert commands.only_looks(command) == only_looks
