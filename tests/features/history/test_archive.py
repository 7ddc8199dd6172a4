"""Which sessions are archived, who is shown them, and for how long."""

import os
import random
import re
import shutil
import signal
import stat
import sys
from pathlib import Path
from subprocess import Popen

import pytest
from support.bare_hubs import bare_hub
from support.hubs import APP, CI, Hub
from support.past_sessions import Transcript
from support.secrets import token
from support.shell import PROJECT, git, wait_for, write

from hub_checks.adapters.hosts import ties
from hub_checks.adapters.system import known_hubs
from hub_checks.base.clock import DAY, day_of
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub as Runtime
from hub_checks.features.history import intake, queries, reading, search, transcript
from hub_checks.features.history.queries import Scope
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry


class History(Hub):
    """A hub whose archive is used in this process. Each call sees it as a new command would."""

    def __init__(self, root):
        super().__init__(bare_hub(root))
        write(root / ".hub/run.py", "")
        (root / ".git").mkdir()
        self.archive = root / ".git/hub/history"
        for folder in (APP, CI):
            self.set_state(folder)

    def viewer(self, folder=None):
        return Viewer(Runtime(str(self.root)), folder)

    def take_all(self):
        return intake.take_all(self.viewer().hub)

    def begin(self, past, folder):
        session = registry.begin(self.viewer().hub, "claude", past.name, folder, os.getpid(), past.time)
        session.transcript = str(past.path)
        return session

    def take(self, past, folder):
        return intake.take(self.viewer().hub, self.begin(past, folder))

    def listed(self, viewer=None, **wanted):
        return {one.session: one.folder for one in queries.listed(Scope(self.viewer(viewer), **wanted))}

    def found(self, text, viewer=None, **wanted):
        return [hit.summary.session for hit in search.search(Scope(self.viewer(viewer), **wanted), text, 5)]

    def texts(self, name):
        return [step.text for step in reading.session(self.viewer(), name).steps]

    def stored(self):
        paths = [*(self / ".git/hub").rglob("*"), *(self / ".local").rglob("*")]
        return b"".join(path.read_bytes() for path in paths if path.is_file()).lower()


@pytest.fixture
def history(home, tmp_path):
    return History(tmp_path / "hub")


@pytest.fixture
def code(history, tmp_path):
    return history.add_repo(APP, tmp_path / "code")


def test_only_sessions_of_the_hub_and_its_checkouts_are_taken(history, code, tmp_path):
    for name in ("linked", "deleted"):
        git(code, "worktree", "add", tmp_path / name)
    shutil.rmtree(tmp_path / "deleted")
    (tmp_path / "link").symlink_to(code)
    History(code / "inner hub")
    ours = {"root": history.root, "folder": history / CI, "checkout": code, "below": code / "gone/src"}
    ours |= {name: tmp_path / name for name in ("linked", "deleted", "link")}
    others = {"beside": f"{code}-old", "above": tmp_path, "inner": code / "inner hub" / APP, "relative": "."}
    for name, directory in (ours | others).items():
        Transcript(name, directory).prompt("Hello")

    assert history.take_all().new == len(ours)
    assert history.listed() == dict.fromkeys(ours, APP) | {"root": None, "folder": CI}


def test_a_session_of_another_hub_stays_there(history, code, tmp_path):
    other = History(tmp_path / "other")
    other.set_repos(APP, ("acme/infra", code))
    nested = other.add_repo(CI, code / "nested", "else/where")
    known_hubs.remember(other.viewer().hub)
    other.take(Transcript("ended", code).prompt("Hello"), APP)
    other.begin(Transcript("live", code).prompt("Hello"), APP).save()
    Transcript("nested", nested).prompt("Hello")
    Transcript("plain", code).prompt("Hello")

    history.take_all()
    assert history.listed() == {"plain": APP}


def test_a_session_that_two_clients_could_claim_waits_for_a_tie(history, code, tmp_path, monkeypatch):
    other = History(tmp_path / "other")
    other.configure(id="fedcba9876543210")
    other.set_repos(APP, ("acme/infra", code))
    Transcript("plain", code).prompt("Hello")
    history.begin(Transcript("hooked", code).prompt("Hello"), APP).save()
    with monkeypatch.context() as walled:
        walled.setenv("AGENT_DOOR", str(tmp_path / "door"))
        history.take_all()
    assert history.listed() == {"hooked": APP}
    for hub in (history, other):
        known_hubs.remember(hub.viewer().hub)

    assert (other.take_all().contested, history.take_all().contested) == (1, 1)
    assert (other.listed(), history.listed()) == ({}, {"hooked": APP})
    runtime = history.viewer().hub
    ties.tie(runtime, str(code), *ties.choose(runtime, str(code), APP))
    assert (other.take_all().contested, history.take_all().new) == (0, 1)
    assert other.listed() == {}


def test_a_session_in_a_removed_worktree_is_known_by_its_commit_or_from_before(history, code, tmp_path):
    git(code, "worktree", "add", tree := tmp_path / "tree")
    seen = Transcript("seen", tree).prompt("Hello")
    history.take_all()
    seen.answer("More")
    printed = git(tree, "commit", "--allow-empty", "-m", "Add a retry")
    Transcript("committed", tree).command("git commit", printed)
    Transcript("stranger", tmp_path / "gone").command("git commit", printed.replace("Add", "Drop"))
    git(code, "worktree", "remove", tree)

    assert intake.catch_up(history.viewer().hub) == ""
    assert history.listed() == {"seen": APP, "committed": APP}
    assert history.texts("seen") == ["Hello", "More"]


def test_a_crashed_session_arrives_in_its_folder_and_an_open_one_waits(history, code):
    history.begin(Transcript("open", code).prompt("Hello"), APP).save()
    crashed = history.begin(Transcript("crashed", code).prompt("Hello"), CI)
    with Popen(["true"]) as ended:
        crashed.pid = ended.pid
    crashed.save()

    assert intake.catch_up(history.viewer().hub) == ""
    assert history.listed() == {"crashed": CI}
    history.take_all()
    assert history.listed() == {"crashed": CI, "open": APP}


def test_sessions_outlive_their_transcripts_and_the_index(history, code):
    past = Transcript("one", code, days_ago=400).prompt("Why is the queue slow?").edit("src/queue.py", "x")
    history.take_all()
    past.path.write_text("")
    past.answer("The lock is held too long.").append('{"torn').append('{"type": "user", "message": 1}')
    tally = history.take_all()
    assert (tally.new, tally.updated, tally.skipped) == (0, 1, 2)
    assert history.take_all().unchanged == 1

    past.path.unlink()
    (history / ".local/sessions.db").write_text("damaged")
    assert history.found("queue") == history.found("lock") == ["one"]
    assert history.texts("on") == ["Why is the queue slow?", "", "The lock is held too long."]
    paths = [history.archive, *history.archive.iterdir(), history / ".local/sessions.db"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600]


def test_odd_characters_stop_no_import(history, code):
    Transcript("one", code).prompt("Half \ud83d of an emoji").prompt("a \0, a \u2028 zebra").edit("a\nb", "c")
    Transcript("two", code).prompt("okapi")
    history.take_all()
    assert history.found('okapi \udcff "') == ["two"]
    assert history.found("zebra") == history.found("emoji") == ["one"]
    with pytest.raises(HubError, match="no past session"):
        queries.find(history.viewer(), "\udcff")


def test_a_damaged_file_is_named_and_spoils_no_other(history, code):
    for name in ("one", "two"):
        Transcript(name, code).prompt("Hello").answer("Goodbye")
    history.take_all()
    shutil.rmtree(os.path.expanduser("~/.claude"))
    one, two = sorted(history.archive.iterdir())
    one.write_bytes(b"\0" * 100)
    two.write_bytes(two.read_bytes()[:-20])

    history.take_all()
    assert queries.damaged_files(history.viewer().hub) == [str(one)]
    assert history.texts("two") == ["Hello"]
    assert queries.find(history.viewer(), "two").skipped == 1


def test_resumed_and_forked_sessions_count_once(history, code):
    original = Transcript("original", code).prompt("Find the leak").answer("It is in the pool.")
    original.fork("a-fork").prompt("Try draining it")
    original.fork("unused-copy")
    assert history.take_all().new == 2
    original.prompt("Resumed, and patched")
    history.take_all()

    assert set(history.listed()) == {"original", "a-fork"}
    assert history.found("leak pool") == history.found("patched") == ["original"]
    assert history.texts("a-fork") == ["Try draining it"]
    chain = reading.with_originals(history.viewer(), "a-fork")
    assert [one.summary.session for one in chain] == ["original", "a-fork"]


def test_different_steps_with_one_id_are_all_kept(history, code):
    for name in ("one", "two"):
        past = Transcript(name, code).prompt(f"Ask {name}").answer(f"Answer {name}")
        past.path.write_text(re.sub('"uuid": "[^"]*"', '"uuid": "same"', past.path.read_text()) * 2)
    history.take_all()
    assert history.texts("two") == ["Ask two", "Answer two"]


def test_a_private_folders_sessions_and_the_main_ones_are_hidden_from_other_folders(history, code):
    for name, directory in {"app": code, "ci": history / CI, "main": history.root}.items():
        Transcript(name, directory).prompt("The merger")
    resumed = Transcript("resumed", code).prompt("The merger")
    history.take(resumed, CI)
    history.take(resumed.prompt("Go on"), APP)
    history.take_all()
    assert len(history.found("merger", viewer=APP)) == 4

    history.configure(private=[CI])
    assert history.found("merger", viewer=APP) == list(history.listed(viewer=APP)) == ["app"]
    assert sorted(history.found("merger", viewer=CI)) == ["app", "ci", "resumed"]
    assert len(history.listed()) == 4
    with pytest.raises(HubError, match="no past session ci"):
        reading.session(history.viewer(APP), "ci")


def test_sessions_are_chosen_by_folder_host_and_day(history, code):
    old = Transcript("old", code, days_ago=10).prompt("Deploy")
    Transcript("new", history.root).prompt("Deploy")
    history.take_all()
    for wanted, names in [
        ({"folder": APP}, ["old"]),
        ({"folder": "hub"}, ["new"]),
        ({"host": "codex"}, []),
        ({"until": day_of(old.time), "host": "claude"}, ["old"]),
        ({"since": day_of(old.time + DAY)}, ["new"]),
    ]:
        assert list(history.listed(**wanted)) == history.found("deploy", **wanted) == names


def test_a_hit_shows_the_line_that_matched_and_says_where_it_is(history, code):
    past = Transcript("one", code).prompt("Hello").command("ls").answer("First.\nIt retries twice.\nLast.")
    past.answer("One.\nTwo.\nThe Éclair is stale.")
    history.take_all()
    for query, line, snippet in [("retry", 4, "It retries twice."), ("eclair", 5, "The Éclair is stale.")]:
        (hit,) = search.search(Scope(history.viewer()), query, 5)
        assert (hit.line, hit.snippet) == (line, snippet)
        assert snippet in Path(hit.path).read_text().split("\n")[line - 1]


def test_sentences_written_to_other_tools_are_kept_and_bare_values_are_not(history, code):
    past = Transcript("one", code).call("TodoWrite", {"todos": [{"content": "Drain the pool", "id": "7"}]})
    past.call("browser_type", {"element": "Login", "text": "hunter2"})
    past.call("create_issue", {"body": f"It takes {token()} now"})
    history.take_all()
    assert history.texts("one")[0] == "TodoWrite\ncontent: Drain the pool"
    assert history.found("draining") == history.found("takes") == ["one"]
    assert [value for value in ("hunter2", token()[4:]) if value.lower().encode() in history.stored()] == []


def test_an_error_follows_its_command_although_another_ran_meanwhile(history, code):
    past = Transcript("one", code).command("slow", "It broke", failed=True).command("quick")
    lines = past.path.read_text().splitlines()
    past.path.write_text(
        "\n".join([lines[0], *lines[2:], lines[1].replace('"timestamp": "2', '"timestamp": "3')])
    )
    history.take_all()
    assert history.texts("one") == ["slow", "It broke", "quick"]


def test_a_long_session_does_not_crowd_out_the_others(history, code):
    long = Transcript("long", code)
    for _ in range(120):
        long.answer(f"zebra {'and more ' * 200}")
    for number in range(1100):
        long.command("make", f"the build failed {number}", failed=True)
    Transcript("short", code).prompt("The build")
    history.take_all()
    assert history.found("zebra build") == ["long", "short"]


def test_what_is_past_history_days_leaves_the_archive_and_the_index(history, code):
    Transcript("old", code, days_ago=40).prompt("zanzibar")
    Transcript("new", code, days_ago=20).prompt("yokohama")
    history.take_all()
    assert b"zanzibar" in history.stored()
    history.configure(history_days=30)

    assert list(history.listed()) == ["new"]
    assert history.take_all().new == 0
    assert b"zanzibar" not in history.stored()
    write(history / "hub.yml", "history_days: [")
    assert list(history.listed()) == ["new"]


@pytest.mark.parametrize("key", ["transcript_days", "history_days"])
def test_zero_days_keeps_nothing_and_still_serves_the_write_up(history, code, key):
    past = Transcript("one", code).prompt("zanzibar")
    history.take_all()
    history.configure(**{key: 0})

    assert history.take_all().new == 0
    assert history.take(past, APP).summary.title == "zanzibar"
    assert b"zanzibar" not in history.stored()
    assert f"{key} is 0" in queries.why_none(history.viewer().hub)
    history.configure(history_days=5)
    assert history.take_all().new == 1


def test_no_secret_is_stored_whatever_the_step_or_the_place_of_a_cut(history, code):
    secrets = [token(seed) for seed in range(7)]
    password, dice = "Xk9" + "mQ2vLp7wRt4", random.Random(0)
    key = ["".join(dice.choices("ABCDEFGHabcdefgh0123456789", k=64)) for _ in range(60)]
    armoured = "\n".join(["-----BEGIN RSA PRIV" + "ATE KEY-----", *key, "-----END RSA PRIV" + "ATE KEY-----"])
    past = Transcript("one", code).answer(f"I will try {password} there.")
    history.take_all()
    past.prompt(f"{'word ' * 36}{secrets[0]}").answer(secrets[1].replace("p_", "\x1b[31mp_"))
    past.prompt(f"The database password is {password}").command(
        f"use {secrets[2]}", f"[main abc1234] {secrets[3]}"
    )
    past.edit(secrets[4], secrets[5], secrets[6]).command("cat key", armoured, failed=True)
    past.edit("secrets/db_password.txt", labelled := "Zr7" + "pW3nTq8vLk2")
    for size in (470, 1460, 15_980):
        secrets.append(token(size))
        text = f"{'é' * size} {secrets[-1]} {'é ' * 40_000} {secrets[-1]} {'é' * size}"
        past.command(text, text, failed=True)
    history.take_all()

    stored = history.stored()
    parts = [part for secret in secrets for part in (secret[4:14], secret[-10:])]
    assert [part for part in [*parts, password, labelled, *key] if part.lower().encode() in stored] == []
    assert history.texts("one")[0].startswith("I will try [masked: ")


def test_an_update_masks_the_archive_again(history, code):
    Transcript("one", code).prompt("Use PLACEHOLDER")
    history.take_all()
    (path,) = history.archive.iterdir()
    path.write_text(path.read_text().replace("PLACEHOLDER", token()))
    write(history / ".copier-answers.yml", "_commit: newer\n")

    assert history.found("use") == ["one"]
    assert token()[4:].lower().encode() not in history.stored()


def test_a_page_of_a_session_says_what_it_left_out(history, code):
    past = Transcript("one", code)
    for number in range(30):
        past.answer(f"answer-{number} {'word ' * 600}end-{number}")
    session = history.take(past, APP)

    page = transcript.as_text(session)
    line = int(page.partition("--line ")[2].partition(",")[0])
    assert f"answer-{line - 3} " in page
    assert f"answer-{line - 2} " not in page
    assert "end-0" not in page
    assert f"{line} answer: answer-{line - 2} " in transcript.as_text(session, line)
    assert "end-29" in transcript.as_text(session, is_full=True)


def test_killed_and_parallel_imports_lose_and_double_nothing(history, code):
    for number in range(40):
        Transcript(f"s{number}", code).prompt(f"task{number}").answer("word " * 5000)
    program = (
        "import sys; from hub_checks.base.hub import Hub; from hub_checks.features.history import intake"
    )
    argv = [sys.executable, "-c", f"{program}; intake.take_all(Hub(sys.argv[1]))", history.root]
    with Popen(argv, cwd=PROJECT) as killed:
        wait_for(lambda: list(history.archive.glob("*.jsonl")))
        killed.send_signal(signal.SIGKILL)
    write(history.archive / "left.jsonl.1.tmp", "half")
    assert [process.wait() for process in [Popen(argv, cwd=PROJECT) for _ in range(2)]] == [0, 0]

    assert len(history.listed()) == len(list(history.archive.iterdir())) == 40
    assert all(history.found(f"task{number}") == [f"s{number}"] for number in range(40))
