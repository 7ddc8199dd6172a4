import json
import os
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import commit, contents, every_object, git, new_repo, replace, script, wait_for, write

from hub_checks.base.files import Lock
from hub_checks.base.hub import Hub
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.open_alerts import open_alerts

NOTE = f"{APP}/note.md"


def published(remote, path):
    return git(remote, "show", f"main:{path}", code=None)


def log(hub):
    return [line.partition(" ")[2] for line in (hub / ".local/logs/sync.log").read_text().splitlines()]


def converge(*hubs):
    for each in (*hubs, *hubs[:-1]):
        each.sync(None)
    assert all(contents(each.root, ".claude") == contents(hubs[0].root, ".claude") for each in hubs)
    assert [each.git("status", "--porcelain") for each in hubs] == [""] * len(hubs)


@pytest.mark.long
def test_review_changes_nothing_and_a_first_push_sets_the_upstream(hub, tmp_path):
    hub.set_state(APP, open=["new"])
    hub.configure(tools=["git"])
    write(hub / "meetings/kick off.md", "Notes in a folder of the user's own.")
    head = hub.git("rev-parse", "HEAD")
    review = hub.run("sync").stdout
    assert ("meetings/kick off.md" in review, "3 files changed" in review) == (True, True)
    assert hub.git("rev-parse", "HEAD") == head
    assert "no remote" in hub.sync("local only")
    assert "no remote" not in hub.context()
    assert "no remote" in hub.context("--all")
    assert "no remote" in hub.run("status", code=None).stdout
    assert "no remote" in hub.doctor()["notes_are_synced"]["detail"]
    git(tmp_path, "init", "--bare", "remote.git")
    hub.git("remote", "add", "origin", tmp_path / "remote.git")
    assert "no remote" not in hub.context("--all")
    hub.sync()
    hub.sync("nothing to sync")
    assert hub.git("status", "--porcelain", "--branch") == "## main...origin/main"
    assert hub.doctor()["notes_are_synced"]["status"] == "passed"
    assert [line.partition(":")[0] for line in log(hub)] == ["local only", "synced", "nothing to sync"]


@pytest.mark.long
def test_an_idle_clone_fetches_and_its_session_hears_of_it(hub, other):
    session = other.session(CI)
    session.start()
    hub.run("journal", APP, "From the first clone.")
    shutil.rmtree(hub / APP / "memory")
    hub.sync()
    assert "received 2" in other.sync()
    assert "From the first clone." in session.prompt()
    assert not (other / APP / "memory").exists()


@pytest.mark.long
def test_what_is_staged_stays_staged_and_local(hub, other, remote):
    other.set_state(APP, open=["theirs"])
    write(other / f"{CI}/new.md", "Arrives.")
    other.sync()
    hub.set_state(APP, open=["staged"])
    write(hub / "tool.py", "print()")
    hub.git("add", "--all")
    hub.set_state(APP, open=["staged", "unstaged"])
    write(hub / "dump.sql", "select 1")
    new_repo(hub / "client")
    hub.run("journal", APP, "Goes.")
    staged = hub.git("diff", "--cached")
    details = hub.sync("partial")
    assert hub.git("diff", "--cached") == staged
    assert (hub / CI / "new.md").exists()
    assert [
        name for name in ("tool.py", "dump.sql", "client/") if name in details and not published(remote, name)
    ] == ["tool.py", "dump.sql", "client/"]
    assert "Goes." in every_object(remote)
    assert "is staged" in hub.context()
    hub.git("reset")
    hub.sync("partial")
    assert (
        "theirs" in published(remote, f"{APP}/STATE.md"),
        "unstaged" in published(remote, f"{APP}/STATE.md"),
    ) == (True, True)
    assert hub.git("stash", "list") == ""


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    ("text", "reason"), [(token(), "holds a secret"), ("x" * 2_000_000, "over 1 MB")], ids=["secret", "size"]
)
def test_a_bad_note_is_held_back_and_named_and_sync_recovers(hub, other, remote, text, reason):
    write(other / NOTE, "Theirs.\n")
    other.sync()
    write(hub / NOTE, f"{text}\n")
    hub.set_state(CI, open=["still goes"])
    assert reason in hub.sync("refused", 1)
    assert "still goes" in published(remote, f"{CI}/STATE.md")
    assert text not in every_object(remote) + hub.git("log", "-p", "--all")
    assert f"held back: {NOTE}" in hub.context()
    assert hub.doctor()["no_open_alerts"]["status"] == "failed"
    assert text not in hub.context() + "".join(log(hub))
    write(hub / NOTE, "Clean now.\n")
    hub.sync()
    assert published(remote, NOTE).split("\n") == ["Theirs.", "Clean now."]
    assert "held back" not in hub.context()


@pytest.mark.long
def test_unpushed_history_is_rebuilt_without_a_secret(hub, other, remote):
    other.set_state(CI, open=["meanwhile"])
    other.sync()
    commit(hub.root, "Good", {NOTE: "good\n"}, days_ago=2)
    hub.git("switch", "-c", "side")
    commit(hub.root, "Leak", {NOTE: f"good\n{token()}\n", f"{APP}/also.md": "also\n"})
    hub.git("switch", "main")
    commit(hub.root, f"Use {token(1)} here", {f"{APP}/{token(2)}.md": "named\n"})
    hub.git("merge", "--no-verify", "side")
    original, before = commit(hub.root, "Later", {f"{APP}/later.md": "later\n"}), contents(hub / APP)
    assert "refs/rescue/" in hub.sync("refused", 1)
    assert not [seed for seed in range(3) if token(seed) in every_object(remote)]
    assert hub.git("for-each-ref", "--format=%(objectname)", "refs/rescue") == original
    assert {"Good", "Leak", "Later", "Use [masked: github-token] here"} <= set(
        git(remote, "log", "--format=%s").split("\n")
    )
    assert [published(remote, f"{APP}/{name}.md") for name in ("note", "also", "later")] == [
        "good",
        "also",
        "later",
    ]
    assert contents(hub / APP) == before
    write(hub / NOTE, "good\nbetter\n")
    (hub / APP / f"{token(2)}.md").unlink()
    converge(hub, other)


def test_a_clash_keeps_both_and_is_raised_everywhere_until_settled(hub, other):
    hub.set_state(APP, live=["build 1"])
    converge(hub, other)
    hub.set_state(APP, live=["build 2"], open=["ours"])
    other.set_state(APP, live=["build 3"], waiting=["theirs"])
    converge(hub, other)
    text = (hub / APP / "STATE.md").read_text()
    assert all(part in text for part in ("build 2", "build 3", "ours", "theirs", "CLASH"))
    assert all(f"two clones changed {APP}/STATE.md" in each.context() for each in (hub, other))
    hub.set_state(APP, live=["build 3"])
    assert "two clones" not in hub.context()
    converge(hub, other)
    assert "two clones" not in other.context()


@pytest.mark.long
def test_delete_against_edit_keeps_the_edit(hub, other):
    (hub / CI / "STATE.md").unlink()
    other.set_state(CI, open=["edited"])
    (other / APP / "STATE.md").unlink()
    hub.set_state(APP, open=["edited"])
    for each in (hub, other, hub):
        each.sync()
    assert all(
        "edited" in (each / folder / "STATE.md").read_text() for each in (hub, other) for folder in (APP, CI)
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ((NOTE, b"caf\xe9 ours"), (NOTE, b"caf\xe9 theirs")),
        ((NOTE, b"---\nours: 1\n---\n"), (NOTE, b"---\ntheirs: 1\n---\n")),
        ((NOTE, b"ours\n" * 150_000), (NOTE, b"them\n" * 150_000)),
        ((f"{NOTE}/inner.md", b"ours"), (NOTE, b"theirs")),
        ((NOTE, b"ours"), (f"{NOTE}/inner.md", b"theirs")),
        ((f"{'株' * 81}.md", b"\0ours"), (f"{'株' * 81}.md", b"\0theirs")),
    ],
    ids=["not utf-8", "two documents", "too big together", "directory", "file", "long name"],
)
def test_what_cannot_share_a_file_is_kept_side_by_side(hub, other, ours, theirs):
    write(other / theirs[0], theirs[1])
    other.sync()
    write(hub / ours[0], ours[1])
    hub.sync(None)
    converge(hub, other)
    assert {ours[1], theirs[1]} <= set(contents(hub.root).values())
    assert ".clash-" in other.context()


@pytest.mark.long
def test_two_edits_of_one_setting_are_both_kept_and_the_config_stays_valid(hub, other, remote):
    hub.configure(idle_days=10)
    other.configure(idle_days=20)
    for each in (other, hub, other):
        each.sync()
    assert "idle_days: 10" in (hub / "hub.yml").read_text()
    assert "idle_days: 20" in published(remote, "hub.yml")
    assert "idle_days: 10" in next((other / "clashes").iterdir()).read_text()


@pytest.mark.long
def test_a_write_through_a_handle_opened_before_the_sync_is_kept(hub, other):
    write(hub / NOTE, "first\n")
    converge(hub, other)
    write(other / NOTE, "first\ntheirs\n")
    other.sync()
    with open(hub / NOTE, "a") as slow_writer:
        hub.sync()
        slow_writer.write("late\n")
    converge(hub, other)
    assert sorted((other / NOTE).read_text().split()) == ["first", "late", "theirs"]


@pytest.mark.long
def test_a_writer_that_read_the_note_just_before_the_sync_drops_nothing(hub, other):
    write(hub / NOTE, "first\n")
    converge(hub, other)
    write(other / NOTE, "first\ntheirs\n")
    other.sync()

    def save_stale_copy():
        while "theirs" not in (hub / NOTE).read_text():
            time.sleep(0.001)
        write(hub / NOTE, "first\nours\n")

    writer = threading.Thread(target=save_stale_copy, daemon=True)
    writer.start()
    hub.sync()
    writer.join()
    assert sorted((hub / NOTE).read_text().split()) == ["first", "ours", "theirs"]


@pytest.mark.long
def test_auto_skips_when_off_locked_or_busy(hub, remote):
    hub.set_state(APP, open=["not sent yet"])
    assert "off" in hub.sync("skipped", mode="--auto")
    hub.configure(sync__auto=True)
    with Lock(str(hub / ".git/hub/locks/branch")):
        assert "another sync is running" in hub.sync("skipped", mode="--auto")
    for name in ("MERGE_HEAD", "index.lock"):
        write(hub / ".git" / name, "")
        assert "git is busy" in hub.sync("skipped", mode="--auto")
        (hub / ".git" / name).unlink()
    assert "not sent yet" not in every_object(remote)
    hub.sync(mode="--auto")
    replace(hub / "hub.yml", "auto: true", "auto: [")
    assert "hub.yml" in hub.sync("refused", 1, mode="--auto")


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("is_on", [True, False])
def test_session_end_starts_a_sync(hub, remote, is_on):
    hub.configure(sync__auto=is_on)
    session = hub.session(APP)
    session.start()
    hub.set_state(APP, open=["at session end"])
    session.end()
    wait_for(lambda: (hub / ".local/logs/sync.log").exists() and log(hub))
    assert ("at session end" in published(remote, f"{APP}/STATE.md")) == is_on


def test_a_public_remote_is_refused(hub, remote, on_path):
    script(on_path / "gh", """[ "$3" = robin/hub ] && echo '{"isPrivate":false}'""")
    hub.set_state(APP, open=["the zebra plan"])
    assert "public" in hub.sync("refused", 1)
    assert "the zebra plan" not in every_object(remote)
    assert hub.doctor("-k", "public")["remote_is_not_public"]["status"] == "failed"
    script(on_path / "gh", """echo '{"isPrivate":true}'""")
    hub.sync()


def test_another_repos_remote_is_refused(hub, tmp_path):
    hub.git("remote", "add", "origin", new_repo(tmp_path / "another client"))
    assert "shares no history" in hub.sync("refused", 1)


def test_a_push_that_the_remote_declines_is_no_success(hub, remote):
    script(remote / "hooks/pre-receive", "echo branch is protected >&2; exit 1")
    hub.set_state(APP, open=["stays local"])
    assert "branch is protected" in hub.sync("failed", 1)
    assert "sync failed" in hub.context()


def test_it_waits_on_no_hung_remote_and_a_day_of_that_is_raised(hub, remote, tmp_path, monkeypatch):
    hub.sync("nothing to sync")
    hub.configure(sync__timeout=1)
    hub.git("config", "remote.origin.uploadpack", f"echo $$ > {tmp_path}/pid; exec sleep 600 #")
    assert "no answer in 1 s" in hub.sync("failed", 1)
    wait_for(lambda: not os.path.exists(f"/proc/{(tmp_path / 'pid').read_text().strip()}/fd/0"))
    assert "no sync has succeeded" not in hub.context()
    tomorrow = time.time() + 86_500
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    broken = [
        alert.text
        for alert in open_alerts(Viewer.of_owner(Hub(str(hub.root))), with_setup=False)
        if not alert.is_notice
    ]
    assert broken[0].startswith("no sync has succeeded since")


def test_it_waits_on_no_credential_prompt(hub, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    prompt = script(tmp_path / "ask", f"touch {tmp_path}/asked")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        hub.git("remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/hub.git")
        hub.git("config", "core.askPass", prompt)
        result = hub.run(
            "sync", "--yes", "--json", env={"GIT_ASKPASS": prompt, "SSH_ASKPASS": prompt}, code=1
        )
        server.shutdown()
    assert json.loads(result.stdout)["status"] == "failed"
    assert not (tmp_path / "asked").exists()


@pytest.mark.long
def test_an_ignored_file_is_never_merged_into_or_sent(hub, other, remote):
    write(hub / ".git/info/exclude", "scratch.md\n")
    write(hub / "scratch.md", "for my eyes\n")
    write(other / "scratch.md", "shared\n")
    other.sync()
    for _ in range(2):
        assert "keeps out the incoming scratch.md" in hub.sync("partial")
    assert (hub / "scratch.md").read_text() == "for my eyes\n"
    assert "for my eyes" not in every_object(remote)


@pytest.mark.long
def test_a_moved_note_that_is_held_back_stays_on_the_remote(hub, remote):
    write(hub / NOTE, "one\ntwo\n")
    hub.sync()
    (hub / NOTE).unlink()
    (hub / APP / "AGENTS.md").unlink()
    write(hub / APP / "moved.md", f"one\ntwo\n{token()}\n")
    hub.sync("refused", 1)
    assert (published(remote, NOTE), published(remote, f"{APP}/AGENTS.md")) == ("one\ntwo", "")
    write(hub / APP / "moved.md", "one\ntwo\n")
    hub.sync()
    assert published(remote, NOTE) == ""


def test_a_side_branch_is_no_sync_and_published_history_is_not_rebuilt(hub, remote):
    pushed = commit(hub.root, files={NOTE: token()})
    hub.git("push", "--no-verify")
    hub.git("switch", "-c", "try")
    assert "other clones main" in hub.sync("partial")
    assert git(remote, "rev-parse", "try") == pushed
    assert "syncs the branch try" in hub.context()


@pytest.mark.long
def test_autocrlf_revives_no_deleted_note(hub, other):
    hub.git("config", "core.autocrlf", "input")
    write(hub / APP / "t.csv", "a\r\nb\r\n")
    converge(hub, other)
    (other / APP / "t.csv").rename(other / APP / "u.csv")
    converge(other, hub)
    assert not (hub / APP / "t.csv").exists()


def test_a_link_to_notes_outside_the_hub_is_named_and_not_sent(hub, remote, tmp_path):
    (hub / APP / "meetings").symlink_to(tmp_path)
    assert f"{APP}/meetings" in hub.sync("partial")


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read and write everything")
def test_a_file_without_permission_stops_only_itself(hub, other, remote):
    write(other / CI / "new.md", "Incoming.")
    other.sync()
    write(hub / APP / "dump.log", "x").chmod(0)
    hub.set_state(APP, open=["still goes"])
    (hub / CI).chmod(0o555)
    details = hub.sync("refused", 1)
    (hub / CI).chmod(0o755)
    assert ("dump.log cannot be read" in details, f"incoming {CI}/new.md" in details) == (True, True)
    assert "still goes" in published(remote, f"{APP}/STATE.md")
