"""A hub that the oldest release made and filled updates whole, while a teammate still runs that release."""

import json
import os
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from support.comms import ALWAYS
from support.hubs import APP, CI, Hub, copier_copy
from support.secrets import token
from support.shell import PROJECT, commit, contents, git, replace, run, script, write
from support.slack import TEAM
from support.terminal import type_at_terminal

from hub_checks.base.template_files import is_templates

pytest_plugins = ["support.comms"]

OLDEST = "253e8f7"
PRIVATE = "projects/merger"
WINDOWS_1251 = "Никогда не трогай прод\n".encode("cp1251")
TERMS = ["--why", "Clients ask.", "--check", "true", "--no-tests", "--bounds", "None."]
NO_TESTS = ["--passed", 0, "--failed", 0, "--skipped", 0, "--uncertain", "Nothing."]


@pytest.fixture
def hub(template, home, tmp_path):
    """A hub of the oldest release with a remote, and a template that has moved on."""
    if run("git", "-C", PROJECT, "merge-base", "--is-ancestor", OLDEST, "HEAD", code=None).returncode:
        pytest.skip(f"the commit {OLDEST} is not in this clone's history")
    source, hub, remote = tmp_path / "source", Hub(tmp_path / "hub"), tmp_path / "remote.git"
    git(tmp_path, "clone", PROJECT, source)
    git(source, "fetch", template)
    newest = git(source, "commit-tree", "FETCH_HEAD^{tree}", "-p", "HEAD", "-m", "The work tree")
    git(source, "checkout", OLDEST)
    copier_copy(source, hub.root, folders=[APP, CI], auto_sync=False)
    git(source, "checkout", newest)
    hub.configure(brain__meaning="off", notify__desktop=False)
    hub.run("setup")
    git(tmp_path, "init", "--bare", remote)
    hub.git("remote", "add", "origin", remote)
    return hub


def clone(hub, root):
    """With a venv of its own, since the update changes the pins."""
    git(root.parent, "clone", hub.git("config", "remote.origin.url"), root)
    Hub(root).run("setup")
    return Hub(root)


def data(hub, *words, **options):
    return json.loads(hub.run(*words, "--json", **options).stdout)


def fill_notes(hub, tmux):
    """Like each `fill_`, it returns commands that show the new records, with words that they must print."""
    hub.run("new", PRIVATE, "--private")
    hub.run("state", PRIVATE, "Open", "--add", "Value the target")
    hub.run("new", "ops/retired")
    hub.run("archive", "ops/retired")
    hub.run("state", APP, "Open", "--add", "Mend the export")
    hub.run("state", CI, "Broken", "--add", "The nightly build")
    hub.run("remember", APP, "zone", "Exports are in UTC.")
    hub.run("remember", "hub", "vpn", "The VPN drops at midnight.")
    hub.run("journal", APP, "Upgraded postgres")
    hub.run("remind", APP, "tomorrow", "Renew the certificate")
    hub.run("remind", CI, "3d", "Rotate the runners")
    write(hub / APP / "sample.md", f"The vendor's sample is {token(1)}\n")
    allow = ["bin/hub", "allow", f"{APP}/sample.md:1"]
    assert type_at_terminal(tmux, hub.root, allow, "yes").endswith("exit 0")
    write(hub / APP / "export.csv", "id,name\n" * 150_000)
    write(hub / ".bigfiles-allow", f"{APP}/export.csv\n")
    replace(hub / "hub.yml", "idle_days: 30", "idle_days: 11")
    replace(hub / "AGENTS.md", "Cite what you opened", "Cite what you read")
    replace(hub / "AGENTS.md", "- Send to Slack", "- Lint before a push.\n- Send to Slack")
    write(hub / "AGENTS.md", (hub / "AGENTS.md").read_bytes() + b"My own rule.\n")
    write(hub / "roles/worker.md", (hub / "roles/worker.md").read_bytes() + WINDOWS_1251)
    return {
        ("context", "--all"): ["Mend the export", "The nightly build", "The VPN drops"],
        ("context", APP, "--all"): ["Exports are in UTC", "Upgraded postgres"],
        ("context", PRIVATE): ["Value the target"],
        ("remind",): ["Rotate the runners", "Renew the certificate"],
        ("brain", "search", "upgrade", "postgres"): ["Upgraded postgres"],
    }


def fill_work(hub, code):
    """Orders in every state, a goal and an approval. Returns their ids too."""
    titles = ("Landed work", "Verified work", "Submitted work", "Taken work", "Open work")
    landed, verified, submitted, taken, free = (
        data(hub, "order", "new", APP, "--title", title, *TERMS)["id"] for title in titles
    )
    for order in (landed, verified, submitted):
        git(code, "switch", "-qc", order, "main")
        work = commit(code, files={f"{order}.md": "Done.\n"})
        git(code, "switch", "-q", "main")
        hub.run("order", "receipt", order, "--status", "pass", "--commit", work, *NO_TESTS)
    for order in (landed, verified):
        hub.run("order", "verify", order)
    hub.run("order", "land", landed)
    hub.run("order", "take", taken)
    goal = data(hub, "goal", "new", APP, "Faster exports")["id"]
    hub.run("goal", "link", goal, free)
    approval = data(hub, "push", "infra", "main", "main")["approval"]
    views = {
        ("order", "list", "--all"): titles,
        ("order", "list", "--state", "verified"): ["Verified work"],
        ("order", "list", "--state", "taken"): ["Taken work"],
        ("order", "show", landed): ["landed"],
        ("goal", "show", goal): ["Faster exports", free],
        ("approvals",): [approval],
    }
    return views, SimpleNamespace(submitted=submitted, taken=taken, free=free, approval=approval)


def fill_monitors(hub):
    for name, says in {"disk": "OK", "site": "ALERT the site is down", "queue": "ALERT it is long"}.items():
        script(hub / CI / f"monitors.d/{name}.sh", f"echo {says}")
    hub.run("monitor", code=1)
    hub.run("monitor", "snooze", "queue", "4h")
    return {("monitor", "status"): ["disk", "the site is down", "snoozed until"], ("status",): ["is down"]}


def fill_sessions(hub, code, tmp_path):
    """An ended session that used tokens, and a live one with a claim and a message that it has not read."""
    transcript, ended = tmp_path / "ended.jsonl", hub.session(APP, "ended")
    ended.start(transcript_path=str(transcript))
    ended.prompt()
    message = {"id": "a", "usage": {"input_tokens": 4321, "output_tokens": 87}}
    moment = datetime.now(UTC).isoformat()
    write(transcript, json.dumps({"type": "assistant", "timestamp": moment, "message": message}) + "\n")
    ended.end()
    transcript.unlink()
    live = hub.session(APP, "live")
    live.start()
    live.prompt()
    live.run("claim", code / "held.tf", "--why", "Migrating")
    hub.run("send", live.address, "Sent before the update")
    return {("usage",): ["4,321"], ("who",): [live.address], ("claim",): ["held.tf"]}, live


def fill_drafts(hub, slack, tmp_path):
    hub.configure(**slack.settings(tmp_path), comms={**ALWAYS, "routes": {TEAM: CI}})
    draft = write(tmp_path / "reply.md", f"to: {TEAM} reply {slack.say('Is it live?')}\n---\nIt is live.\n")
    (row,) = data(hub, "comms", "send", draft)
    return {("comms", "status"): [row["id"]]}, row["approval"]


def missing_from(hub, views):
    shown = {words: hub.run(*words, code=None) for words in views}
    assert not [result.stderr for result in shown.values() if result.stderr]
    return [(words, text) for words in views for text in views[words] if text not in shown[words].stdout]


def notes(hub):
    return {name: text for name, text in contents(hub.root).items() if not is_templates(name)}


def test_the_oldest_hub_updates_whole_beside_a_clone_that_does_not(hub, slack, tmux, home, tmp_path):
    code = hub.add_repo(APP, tmp_path / "code")
    git(home, "clone", "--bare", code, home / "forge/acme/infra.git")
    views = fill_notes(hub, tmux) | fill_monitors(hub)
    work, ids = fill_work(hub, code)
    drafts, draft_approval = fill_drafts(hub, slack, tmp_path)
    hub.sync()
    teammate = clone(hub, tmp_path / "teammate")
    sessions, here = fill_sessions(hub, code, tmp_path)
    there = teammate.session(CI, "there", os.getppid())
    there.start()
    there.run("claim", code / "theirs.tf")
    hub.run("exchange")
    write(hub / APP / "leak.md", f"{token(2)}\n")
    hub.sync("refused", 1)
    hub.run("journal", APP, "Not committed yet")
    views |= work | drafts | sessions | {("context",): ["held back", "Not committed yet"]}
    assert missing_from(hub, views) == []

    before = notes(hub)
    hub.run("update")
    after = notes(hub)
    # Of this file, the hooks are the hub's to rewrite.
    old, new = (json.loads(side.pop(".claude/settings.local.json")) for side in (before, after))
    assert old["autoMemoryDirectory"] == new["autoMemoryDirectory"]
    assert (hub / ".hub/hub_checks/base/template_files.py").exists()
    # The update may add to the journal.
    assert [name for name, text in before.items() if not after.get(name, b"").startswith(text)] == []
    rules = (hub / "AGENTS.md").read_text()
    assert rules.endswith("My own rule.\n")
    assert [part in rules for part in ("Cite what you read", "Lint before", "Slack")] == [True, True, False]
    assert (hub / "roles/worker.md").read_bytes().endswith(WINDOWS_1251)
    assert missing_from(hub, views) == []
    assert "Value the target" not in hub.context(APP, "--all")
    hub.run("scan", f"{APP}/sample.md")
    hub.run("ledger", "verify")
    assert "Sent before the update" in here.prompt()
    assert here.edit(code / "theirs.tf")[0]

    # What was begun before the update is finished after it.
    hub.run("order", "verify", ids.submitted)
    for approval in (ids.approval, draft_approval):
        assert type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes").endswith("exit 0")
    assert git(home / "forge/acme/infra.git", "rev-parse", "main") == git(code, "rev-parse", "main")
    hub.run("comms", "send")
    assert len(slack.mine()) == 1
    (hub / APP / "leak.md").unlink()
    hub.run("monitor", code=1)
    hub.run("remind", APP, "4h", "Set by the new runtime")
    hub.sync()

    # The teammate has not accepted the update.
    teammate.run("state", APP, "Open", "--add", "From the old runtime")
    assert "wait for the owner" in teammate.sync(None)
    assert not (teammate / ".hub/hub_checks/base/template_files.py").exists()
    hub.sync()
    assert "From the old runtime" in hub.context()
    del work[("approvals",)]  # They are each clone's own.
    assert missing_from(teammate, work | {("remind",): ["Set by the new runtime"]}) == []
    assert "the site is down" in teammate.run("monitor", "status", code=None).stdout
    teammate.run("ledger", "verify")

    here.run("claim", code / "new.tf")
    there.run("claim", code / "new.tf", code=1)
    there.run("claim", code / "old.tf")
    here.run("claim", code / "old.tf", code=1)
    there.run("order", "take", ids.taken, code=1)
    there.run("order", "take", ids.free)
    here.run("order", "take", ids.free, code=1)
    for sender, receiver in ((here, there), (there, here)):
        sender.run("send", receiver.address, f"Hello from {sender.name}")
        sender.hub.run("exchange")
        receiver.hub.run("exchange")
        assert f"Hello from {sender.name}" in receiver.prompt()

    assert type_at_terminal(tmux, teammate.root, ["bin/sync", "--accept"], "yes").endswith("exit 0")
    assert contents(teammate / ".hub") == contents(hub / ".hub")
    assert "Codex is connected" in hub.run("connect", "codex").stdout
    failed = {name: row["detail"] for name, row in hub.doctor().items() if row["status"] == "failed"}
    assert failed.pop("no_open_alerts").endswith("the site is down")
    assert failed == {}
