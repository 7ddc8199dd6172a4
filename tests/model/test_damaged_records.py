"""A clone's own records, when they are empty, cut, of another shape, or written by a newer version."""

import json
import os
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.shell import git, script, write

from hub_checks.adapters.hosts import named
from hub_checks.adapters.notify import outbox
from hub_checks.base import environment
from hub_checks.base.hub import Hub
from hub_checks.base.records import schedule, teams
from hub_checks.base.records.comms import NEEDS_YOU, TICK, Event, Missed, Problem, State, Tick
from hub_checks.features.comms import drafts, overview
from hub_checks.features.guard import tool_calls
from hub_checks.features.peers import who
from hub_checks.features.peers.claims import holders
from hub_checks.features.peers.messages import mailbox
from hub_checks.flows import status
from hub_checks.flows.scheduling import job_health, jobs
from hub_checks.flows.sessions import brief
from hub_checks.flows.teams import manifest
from hub_checks.flows.teams.overnight import trips
from hub_checks.model import alerts, approvals
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.open_alerts import open_alerts
from hub_checks.model.sessions import registry, seats

# With these, knowing nothing is the careful answer, and the next run writes them again.
REBUILT = (
    *(
        "config.json",
        "setup.json",
        "settled.json",
        "peers/",
        "remotes/",
        "arrivals.json",
        "claims/",
        "mail/order.json",
    ),
    *("monitor-history.json", "sessions/one.seen", "sessions/one.told", "network.json"),
    # Without it, the time of those runs is shown as not checked.
    "monitor-spans.json",
    # Without it, a write-up goes by the files' times.
    "dirty-at-start/",
)
WHOLE_FILE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
    "a list": lambda data: b"[1]",
    "too deep": lambda data: b"[" * 100_000,
}


@pytest.fixture
def full(hub, other, home, on_path):
    """A hub with a record of nearly every kind."""
    script(on_path / "crontab", "exit 0")
    script(on_path / "notify-send", "exit 0")
    script(hub / CI / "monitors.d/disk.sh", "echo ALERT full")
    hub.configure(teams__machines={"box": "127.0.0.1:1"})
    repo = hub.add_repo(APP, home / "code/infra")
    git(home, "init", "--bare", home / "forge/acme/infra.git")
    hub.run("monitor", code=1)
    hub.sync(None)
    hub.run("push", "infra", "main", "main")
    other.session(CI, "far").start()
    other.run("exchange")
    session = hub.session(APP)
    session.start()
    session.edit(repo / "README.md")
    hub.run("send", CI, "The runner is back")
    hub.run("exchange")
    clone, now = Hub(str(hub.root)), time.time()
    drafts.move(clone, [drafts.new("C012 top-level", "Deployed")], State.HELD, "a claim is unproven")
    TICK.at(clone).write(Tick(now, [Missed(now, 1)], [Problem("slack", "Slack: down")]))
    overview.announce(clone)
    backlog = {"cause": "down", "failed_at": now, "dropped": 0, "waiting": [[now, "Title", "Text"]]}
    write(hub / ".git/hub/outbox.json", json.dumps({"phone": backlog}))
    member = teams.Member("a", "coder", "a-t1", "claude", "", str(repo), "work", "main")
    team = teams.Team("t1", APP, "Task", "infra", str(repo), "main", "claude", [], str(home), now)
    team.members, team.stopped = {"a": member}, "it is done"
    manifest.save(clone, team)
    seats.put(clone, member.address, APP, "Task", str(repo), ["main"])
    trips.save(clone, teams.Trip("t2", "box", APP, "Task", str(repo), "far", "main"))
    installed = schedule.Installation("key", "cron", clone.root, clone.clone_id(), "here", {})
    installed.written, installed.added = {"sync": "line"}, {"sync": schedule.Clocks.now()}
    schedule.INSTALLED.at(clone).write(installed)
    schedule.LAST_RUN.at(clone, "sync").write(
        schedule.Run(now, time.monotonic(), 1, now, jobs.FAILED, "no luck", 5)
    )
    job_health.record(clone, installed)
    return hub


def records(hub):
    kept = hub / ".git/hub"
    found = {str(path.relative_to(kept)): path.read_bytes() for path in kept.rglob("*") if path.is_file()}
    return {name: data for name, data in sorted(found.items()) if data[:1] == b"{" and ".report" not in name}


def restore(hub, saved):
    for path in (hub / ".git/hub").glob("damaged/*"):
        path.unlink()
    for name, data in saved.items():
        write(hub / ".git/hub" / name, data)


def read_fronts(hub):
    """What status calls broken, the brief, and the other things that the records hold."""
    clone = Hub(str(hub.root))
    found = status.look(clone, Viewer(clone, None)).as_json()
    text = brief.brief(clone, None, None, True)
    host = named("claude").dialect()
    call = {"tool_name": "Bash", "tool_input": {"command": "rm -rf /"}, "cwd": clone.root}
    event = host.read("PreToolUse", json.dumps(call).encode())
    assert tool_calls.answer(
        clone, host, event, registry.begin(clone, "claude", "new", APP, 0, 0), dict.fromkeys
    ).deny
    overview.summary(clone, Viewer(clone, None))
    listed = (
        approvals.pending,
        drafts.every,
        mailbox.queued,
        outbox.read,
        manifest.load_all,
        holders.load_all,
    )
    counts = [len(reader(clone)) for reader in (*listed, who.local)]
    counts.append(len(open_alerts(Viewer.of_owner(clone))))
    return "\n".join(item["text"] for item in found["broken"]), text, counts


def with_each_value_of_another_type(value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from ({**value, key: changed} for changed in _changes(inner))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in _changes(value[0]))


def _changes(value):
    yield 7 if isinstance(value, (dict, list)) else [{}]
    yield from with_each_value_of_another_type(value)


@pytest.mark.long
def test_no_damage_crashes_a_front_or_reads_as_health(full):
    saved, wrong = records(full), []
    assert len(saved) > 25
    assert "damaged" not in read_fronts(full)[1]
    for name, data in saved.items():
        damages = {how: damage(data) for how, damage in WHOLE_FILE.items()}
        if name != "config.json":
            damages |= dict(enumerate(map(json.dumps, with_each_value_of_another_type(json.loads(data)))))
        for how, content in damages.items():
            write(full / ".git/hub" / name, content)
            try:
                broken, text, _ = read_fronts(full)
                if (
                    how in WHOLE_FILE
                    and not name.startswith(REBUILT)
                    and not (name in broken and name in text)
                ):
                    wrong.append((name, how, "not reported"))
            except Exception as error:
                wrong.append((name, str(content)[:200], repr(error)))
            restore(full, saved if name == "clone.json" else {name: data})
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.long
def test_a_field_from_a_newer_version_changes_nothing(full):
    before = read_fronts(full)
    for name, data in records(full).items():
        record = json.loads(data)
        entries = list(record.values()) if name in ("outbox.json", "peers/clones.json") else [record]
        for entry in record["alerts"] if name.startswith("alerts/") else []:
            entry["colour"] = "red"
        for entry in entries if not name.startswith(("monitor-", "monitors-", "remote-tips")) else []:
            entry["colour"] = "red"
        write(full / ".git/hub" / name, json.dumps(record))
    broken, _, counts = read_fronts(full)
    assert (broken, counts) == (before[0], before[2])


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("content", ["", "{}", '{"alerts": [{"te', '{"alerts": [{"text": 1}]}', None])
def test_a_damaged_alert_file_is_broken_until_it_is_replaced(hub, remote, content):
    hub.sync(None)
    path = hub / ".git/hub/alerts/sync.json"
    path.unlink()
    os.mkfifo(path) if content is None else write(path, content)
    assert "sync failed" in hub.run("status", "--line").stdout
    assert "BROKEN: .git/hub/alerts/sync.json is damaged" in hub.session(APP).start()
    assert hub.doctor("--offline", "-k", "open_alerts")["no_open_alerts"]["status"] == "failed"
    hub.sync(None)
    assert "damaged" not in hub.context()


def test_a_hub_without_git_checks_its_records_too(hub, tmp_path):
    unpacked = hub.copy_to(tmp_path / "hub")
    shutil.rmtree(unpacked / ".git")
    write(unpacked / ".local/kept/alerts/sync.json", '{"alerts": [{}]}')
    assert "BROKEN: .local/kept/alerts/sync.json is damaged" in unpacked.context()


def test_a_loss_is_still_reported_once_the_record_has_been_written_again(hub):
    write(hub / ".git/hub/comms/needs-you.json", '{"n-1": {"wh')
    with NEEDS_YOU.at(Hub(str(hub.root))).edit() as waiting:
        waiting["n-2"] = Event("slack/C1/1", "slack", "A message", "https://slack.test", "Hi")
    (copy,) = (hub / ".git/hub/damaged").iterdir()
    assert copy.read_text() == '{"n-1": {"wh'
    assert f"delete .git/hub/damaged/{copy.name}" in hub.context()
    copy.unlink()
    assert "damaged" not in hub.context()


def test_a_list_that_lacks_a_damaged_record_says_so(hub):
    write(hub / ".git/hub/approvals/a-0123456789", "")
    assert "approvals/a-0123456789 is damaged" in hub.run("approvals").stderr


def test_deleting_a_damaged_record_leaves_the_true_list_of_approvals(hub):
    clone, approval = Hub(str(hub.root)), approvals.Approval("call", {}, "restart the runner", None, "one")
    approvals.add(clone, approval)
    (hub / f".git/hub/approvals/{approval.id}").unlink()
    assert "restart the runner" not in hub.context()
    approvals.add(clone, approval)
    (hub / ".git/hub/alerts/approvals.json").unlink()
    assert "restart the runner" in hub.context()


def test_a_team_agent_whose_limits_are_unknown_is_refused(hub):
    write(hub / ".git/hub/seats/a-t1", "")
    call = {"tool_name": "Bash", "tool_input": {"command": "git branch -f main work"}}
    answer = hub.run(
        *("hook", "claude", "PreToolUse", APP),
        stdin=json.dumps({"session_id": "one", **call}),
        env={"AGENT_HUB": hub.root, environment.MEMBER: "a-t1", "CLAUDE_PROJECT_DIR": hub.root},
    )
    assert json.loads(answer.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from([*vars(alerts.Alert("")), "colour"]), ANY_JSON))
def test_any_json_in_an_alert_gives_an_alert(tmp_path_factory, fields):
    root = tmp_path_factory.getbasetemp() / "any-alert"
    write(root / ".git/HEAD", "")
    clone = Hub(str(root))
    write(root / ".git/hub/alerts/any.json", json.dumps({"alerts": [{"text": "Down", **fields}]}))
    (alert,) = alerts.recorded(clone, "any")
    assert isinstance(alert.text, str)
    assert alert.is_open(clone) in (True, False)
