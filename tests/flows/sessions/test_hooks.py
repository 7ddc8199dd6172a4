import hashlib
import json
import shutil
import subprocess

import pytest
from support.hubs import APP, CI
from support.shell import age_file, commit, git, replace, run, script, wait_for, write

from hub_checks.adapters.hosts.claude.hooks import DIALECT


@pytest.fixture
def checkout(hub, tmp_path):
    return hub.add_repo(APP, tmp_path / "infra")


@pytest.fixture
def session(hub, checkout):
    session = hub.session(APP)
    session.start()
    return session


def test_each_session_hears_of_a_change_once(hub, session):
    main = hub.session(None, "main")
    main.start()
    assert session.prompt() == ""
    hub.set_state(CI, open=["flaky runner"])
    hub.run("journal", "hub", "Client call moved. " + "x" * 500)
    write(hub / CI / "memory/cache.md", "---\ndescription: the cache is per branch\n---\n")
    for each in (session, main):
        news = each.prompt()
        for text in (f"{CI}, Open: flaky runner", "hub: Client call moved.", "the cache is per branch"):
            assert text in news
        assert "x" * 201 not in news
        assert each.prompt() == ""


def test_a_session_is_not_told_of_its_own_work_but_is_of_another_in_its_folder(hub, session):
    session.prompt()
    session.run("journal", APP, "Mine.")
    hub.set_state(APP, open=["mine"])
    write(hub / APP / "memory/mine.md", "Mine.")
    session.stop()
    assert session.prompt() == ""
    session.stop()
    hub.session(APP, "two").run("journal", APP, "Theirs.")
    hub.set_state(APP, open=["mine", "theirs"])
    news = session.prompt()
    assert "Theirs." in news
    assert "Open: theirs" in news
    assert "mine" not in news.lower()


def test_a_flood_of_changes_is_capped(hub, session):
    for number in range(80):
        hub.set_state(f"ops/f{number}", open=["🚀" * 500] * 9)
    news = session.prompt()
    assert len(news.strip().split("\n")) <= 40
    assert len(news.encode("utf-16-le")) <= 20_000
    assert "Left out: more changes" in news


def test_the_stop_check_blocks_once_per_commit(hub, session, checkout):
    assert session.stop() == {}
    for subject in ("First", "Second"):
        commit(checkout, subject)
        assert session.stop(active=True) == {}
        reply = session.stop()
        assert reply["decision"] == "block"
        assert subject in reply["reason"]
        assert session.stop() == {}
    later = hub.session(APP, "later")
    later.start()
    assert later.stop() == {}


def test_the_stop_check_passes_when_state_was_updated_after_the_commit(hub, session, checkout):
    commit(checkout)
    hub.set_state(APP, live=["written down"])
    assert session.stop() == {}
    commit(checkout)
    assert session.stop()["decision"] == "block"


def test_the_main_session_answers_only_for_repos_that_no_other_session_has(hub, session, checkout):
    main = hub.session(None, "main")
    main.start()
    commit(checkout)
    assert main.stop() == {}
    session.end()
    commit(checkout, "By a subagent")
    assert "By a subagent" in main.stop()["reason"]


def test_without_a_repo_there_is_one_reminder(hub):
    age_file(hub.set_state(CI), 2)
    session = hub.session(CI)
    session.start()
    assert session.stop() == {"systemMessage": f"{CI}/STATE.md has not been updated today."}
    assert session.stop() == {}


def test_session_end_journals_its_commits_and_commits_only_its_notes(hub, session, checkout, home):
    forge = home / "forge/acme/infra.git"
    git(home, "clone", "--bare", checkout, forge)
    git(home, "clone", forge, home / "theirs")
    commit(home / "theirs", "A teammate's commit")
    git(home / "theirs", "push")
    git(checkout, "pull", "origin", "main")
    git(checkout, "switch", "-c", "fix/tls")
    commit(checkout, "Draft")
    git(checkout, "commit", "--amend", "--allow-empty", "-m", "Renew the certificate")
    git(checkout, "push", "origin", "HEAD")
    hub.set_state(APP, live=["renewed"])
    hub.set_state(CI, open=["someone else's"])
    hub.git("add", CI)
    hub.configure(identity__git_name="Robin at Acme")
    session.end()
    entry = hub.journal().partition("Session ended · claude one · ")[2]
    assert [line.partition(" ")[2][10:] for line in entry.split("\n") if line.startswith("- ")] == [
        "Renew the certificate"
    ]
    assert "Pushed from infra: origin/fix/tls" in entry
    assert hub.git("log", "-1", "--format=%an") == "Robin at Acme"
    assert hub.git("status", "--porcelain").split("\n") == ["M hub.yml", f"M  {CI}/STATE.md"]


def test_two_sessions_journal_a_commit_once(hub, session, checkout):
    second = hub.session(APP, "two")
    second.start()
    commit(checkout, "Shared")
    session.end()
    second.end()
    assert hub.journal().count("Shared") == 1


def test_session_end_returns_before_the_write_up_is_done(hub, session, on_path, tmp_path):
    script(
        on_path / "git", f'until [ -e "{tmp_path}/go" ]; do sleep 0.05; done\nexec {shutil.which("git")} "$@"'
    )
    session.hook("SessionEnd")
    assert list((hub / ".git/hub/sessions").glob("*.ended"))
    write(tmp_path / "go", "")
    hub.wait_for_write_up()


def test_a_killed_session_is_caught_up_at_the_next_start(hub, checkout):
    with subprocess.Popen(["sleep", "60"]) as client:
        hub.session(APP, "killed", pid=client.pid).start()
        commit(checkout, "Before the crash")
        hub.set_state(APP, open=["unsaved"])
        hub.session(CI, "while alive").start()
        assert not list((hub / ".git/hub/sessions").glob("*.ended"))
        client.kill()
    hub.session(None, "next").start()
    hub.wait_for_write_up()
    assert "Before the crash" in hub.journal().partition("without closing")[2]
    assert "unsaved" in hub.git("show", f"HEAD:{APP}/STATE.md")


@pytest.mark.long
def test_a_write_up_that_fails_is_raised_and_retried(hub, session, checkout):
    commit(checkout, "Only once")
    lock = write(hub / ".git/index.lock", "")
    session.hook("SessionEnd")
    wait_for(lambda: "notes are not committed yet" in hub.context())
    assert hub.doctor()["no_open_alerts"]["status"] == "failed"
    lock.unlink()
    hub.session(APP, "next").start()
    wait_for(lambda: "not committed" not in hub.context())
    assert hub.git("log", "-p", "--", "journal").count("Only once") == 1


def test_the_transcript_copy_is_checked_kept_for_a_time_and_never_committed(hub, session, tmp_path):
    transcript = write(tmp_path / "transcript.jsonl", '{"said": "the blue valve"}\n')
    assert "in progress" in session.hook("PreCompact", transcript_path=str(transcript))
    assert "Context compacted" in hub.journal()
    copy, digest = sorted((hub / ".git/hub/transcripts").iterdir())
    assert digest.read_text().startswith(hashlib.sha256(transcript.read_bytes()).hexdigest())
    assert copy.stat().st_mode & 0o077 == 0
    assert "transcript" not in hub.git("status", "--porcelain", "--ignored")
    assert str(copy) in session.start("compact")
    write(copy, "tampered")
    assert str(copy) not in session.start("compact")
    for path in (copy, digest):
        age_file(path, 15)
    session.start()
    assert not list((hub / ".git/hub/transcripts").iterdir())


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("event", DIALECT.events)
def test_a_malformed_payload_never_blocks(hub, event):
    odd = json.dumps(
        {"session_id": "../../../x\ud800", "transcript_path": "/", "agent_type": [], "source": 1}
    )
    for payload in ("", "{", "[]", "null", "\udcff", '{"session_id": 5}', "[" * 100_000, odd):
        result = hub.run("hook", "claude", event, stdin=payload)
        assert '"block"' not in result.stdout
        assert "failed" not in result.stdout
    hub.wait_for_write_up()
    assert hub.git("status", "--porcelain", "--", ":!journal") == ""


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("damage", ["config", "caches", "records", "venv", "runtime", "entry"])
def test_no_damage_blocks_a_prompt(hub, session, damage):
    hub.set_state(APP, open=["still briefed"])
    if damage == "config":
        replace(hub / "hub.yml", "idle_days", "idle_dyas")
    for path in {"caches": hub / ".local/cache", "records": hub / ".git/hub"}.get(damage, hub / "none").rglob(
        "*"
    ):
        if path.is_file():
            write(path, "{broken")
    if damage == "venv":
        shutil.rmtree(hub / ".local")
    if damage == "runtime":
        write(hub / ".hub/hub_checks/base/files.py", "<<<<<<< before updating")
    if damage == "entry":
        (hub / ".hub/run.py").unlink()
    hooks = json.loads((hub / ".claude/settings.json").read_text())["hooks"]
    replies = {
        event: run("sh", "-c", hooks[event][0]["hooks"][0]["command"], env=session.env, stdin="{}").stdout
        for event in ("UserPromptSubmit", "Stop", "SessionStart")
    }
    assert '"block"' not in "".join(replies.values())
    assert ("still briefed" in replies["SessionStart"]) == (damage not in ("runtime", "entry"))
    assert damage != "config" or "did you mean idle_days" in replies["SessionStart"]


def test_the_entry_follows_a_rebase_and_marks_what_was_thrown_away(hub, session, checkout):
    git(checkout, "switch", "-c", "fix")
    commit(checkout, "Real work", {"a": "a"})
    git(checkout, "switch", "main")
    commit(checkout, "Earlier", {"b": "b"}, days_ago=1)
    git(checkout, "rebase", "main", "fix")
    commit(checkout, "Thrown away")
    git(checkout, "reset", "--hard", "HEAD~")
    session.end()
    assert f"- {git(checkout, 'rev-parse', '--short=9', 'fix')} Real work" in hub.journal()
    assert "(on no branch now) Thrown away" in hub.journal()
