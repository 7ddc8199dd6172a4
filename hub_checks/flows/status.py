"""One look at the hub, for `status` and the board. What is slow to import waits until it is needed."""

from __future__ import annotations

import time

from hub_checks.base import config, files
from hub_checks.base.cache import open_cache
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, named
from hub_checks.features.guard import grant
from hub_checks.features.orders import listing, queries
from hub_checks.features.peers import mirror
from hub_checks.model import alerts
from hub_checks.model.notes import folders, reminders, state, state_sections
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.open_alerts import APPROVALS, by_feature
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.cached import masked, masked_all

from .sessions import attention

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

ALERT, APPROVAL, DIALOG, CLASH, NOTICE, REMINDER, STAGED, ASKED = FOR_OWNER = (
    "alert",
    "approval",
    "dialog",
    "clash",
    "notice",
    "reminder",
    "staged",
    "asked",
)
OK, OFF, WARNING, FAILED = "ok", "off", "warning", "failed"
# The key of an item's wording for a narrow screen, where it has one.
SHORT = "short"
JOBS_SECONDS = 60
LOCAL_ONLY = "only on this machine"


def look(hub: Hub, viewer: Viewer, only_counts: bool = False) -> Row:
    """Everything that status shows, or for `only_counts` what needs no git.

    It asks no remote, so other clones are as the last exchange left them.
    """
    states = state.read_states(viewer)
    states.sort(key=lambda each: -each.updated)
    problems, notices = attention.hub_problems(viewer)
    orders, damage = queries.select(hub, viewer, None, None, only_ready=False, with_closed=False)
    dated = reminders.read(viewer, problems)
    agents, names, values = _agents(hub, viewer), attention.owner_words(hub), config.load(hub).values
    broken = [_item(ALERT, None, text) for text in [*masked_all(hub, damage), *problems]]
    needs_you, waiting = _dialogs(agents), []
    # A team's watcher raises its dialogs too, for the brief. After a reboot they are out of date.
    steps = tuple(f"team answer {each['address']}" for each in agents if each["team"])
    needs_you += _notices(hub, [text for text in notices if not text.endswith(steps)], only_counts)
    for each in dated:
        if each.is_due(time.time()):
            needs_you.append(_item(REMINDER, each.folder, f"{each.text} (bin/remind --done {each.id})"))
    for note in states:
        broken += [_item(ALERT, None, text) for text in attention.note_problems(hub, note)]
        broken += [_item("state", note.folder, text) for text in attention.broken_items(note)]
        needs_you += [_item(STAGED, note.folder, text) for text in note.items(state_sections.STAGED)]
        for text in note.items(state_sections.WAITING):
            if attention.awaits_owner(text, names):
                needs_you.append(_item(ASKED, note.folder, text))
            else:
                waiting.append(_item("state", note.folder, text))
    broken += [
        _item(
            "agent", each["folder"], f"{each['address']} is dead; run bin/hub team resume {each['address']}"
        )
        for each in agents
        if each["state"] == "dead"
    ]
    needs_you += _alerts([each for each in broken if each["kind"] == ALERT])
    local_files = [] if only_counts else _local_files(hub, viewer)
    blocked = [
        _item("order", row["folder"], f"{row['id']} is blocked: {row['title']}")
        for row in orders
        if row["state"] == listing.BLOCKED
    ]
    return {
        "name": values.name if values else "hub",
        "needs_you": sorted(needs_you, key=lambda item: FOR_OWNER.index(item["kind"])),
        "broken": broken,
        "working": [each for each in agents if each["state"] not in ("dead", "stopped")]
        + _elsewhere(hub, viewer),
        "waiting": blocked + waiting,
        "not_understood": attention.not_understood(states),
        "health": [_sync(hub, viewer), *_exchange(hub), *local_files, *_jobs(hub), *_away(hub)],
    }


def teams(hub: Hub, viewer: Viewer) -> list[Row]:
    if not files.list_names(hub.records("teams", hub.clone_id())):
        return []
    from .teams import activity, manifest

    return [activity.describe(hub, team)[0] for team in manifest.load_all(hub) if viewer.sees(team.folder)]


def _item(kind: str, folder: str | None, text: str) -> Row:
    return {"kind": kind, "folder": folder, "text": text}


def _alerts(found: list[Row]) -> list[Row]:
    """One line, since Broken lists each."""
    if len(found) < 2:
        return found
    return [_item(ALERT, None, f"{len(found)} alerts, under Broken. The first: {found[0]['text']}")]


def _elsewhere(hub: Hub, viewer: Viewer) -> list[Row]:
    """The teams on other machines. How they stand is unknown, since nobody is asked."""
    if not files.list_names(hub.records("overnight", hub.clone_id())) or config.load(hub).error:
        return []
    from .teams.overnight import trips

    return [
        {
            "address": f"team-{trip.id}",
            "host": "",
            "folder": trip.folder,
            "state": trips.UNKNOWN,
            "task": f"bin/hub team status {trip.id} asks: {trip.task}",
            "active": 0,
            "machine": trip.machine,
            "team": trip.id,
            "needs_person": False,
        }
        for trip in trips.seen_by(hub, Caller(hub, None, viewer.folder))
    ]


def _notices(hub: Hub, notices: list[str], only_counts: bool) -> list[Row]:
    """Each notice with its kind. An approval's also has a SHORT form."""
    requests = {alert.text: alert for alert in by_feature(Viewer.of_owner(hub))[APPROVALS]}
    clashes = {alert.text for alert in alerts.recorded(hub, "clashes")}
    found = []
    for text in notices:
        if text in requests:
            item = _item(APPROVAL, None, text)
            found.append(item if only_counts else {**item, SHORT: _command_first(hub, requests[text])})
        else:
            found.append(_item(CLASH if text in clashes else NOTICE, None, text))
    return found


def _command_first(hub: Hub, notice: alerts.Alert) -> str:
    """An approval's command and then its summary, so that a narrow screen does not cut the command off."""
    from hub_checks.model import approvals

    try:
        approval = approvals.get(hub, notice.path)
    except HubError:
        return notice.text
    return f"{approval.command}: {masked(hub, approval.summary)}"


def _agents(hub: Hub, viewer: Viewer) -> list[Row]:
    """Live sessions, and team members whether or not they have one."""
    found = {}
    if registry.list_names(hub, registry.LIVE) or files.signature(mirror.path(hub, "clones.json")):
        from hub_checks.features.peers import who

        for peer in who.everyone(hub, viewer):
            keys = ("address", "host", "folder", "state", "task", "active", "machine")
            found[peer.address] = {key: getattr(peer, key) for key in keys}
            found[peer.address] |= {"team": "", "needs_person": peer.state == registry.WAITING}
    for team in teams(hub, viewer):
        for member in team["members"]:
            unheard = {"folder": team["folder"], "task": "", "active": 0, "machine": ""}
            row = found.setdefault(member["address"], unheard)
            row |= {key: member[key] for key in ("address", "host", "state", "needs_person")}
            row["team"] = team["id"]
    return list(found.values())


def _dialogs(agents: list[Row]) -> list[Row]:
    found = []
    for each in agents:
        if each["needs_person"] and not each["machine"]:
            step = (
                f"see bin/hub team answer {each['address']}" if each["team"] else "answer it in its terminal"
            )
            item = _item(DIALOG, each["folder"], f"{each['address']} is stuck on a dialog; {step}")
            found.append({**item, "address": each["address"]})
    return found


def _health(name: str, level: str, text: str) -> Row:
    return {"name": name, "level": level, "text": text}


def _sync(hub: Hub, viewer: Viewer) -> Row:
    if not mirror.has_remote(hub):
        return _health("sync", OFF, "no remote")
    if not (reached := files.read_record(hub.records("sync.json")).get("reached")):
        return _health("sync", WARNING, "not run yet; run bin/sync")
    recorded = (alert for feature in ("sync", "held", "removals") for alert in alerts.recorded(hub, feature))
    if raised := [alert for alert in recorded if viewer.sees(alert.folder) and alert.is_open(hub)]:
        worst = min(raised, key=lambda alert: alert.is_notice)
        return _health("sync", WARNING if worst.is_notice else FAILED, masked(hub, worst.text))
    return _health("sync", OK, f"nothing amiss as of {age(time.time() - reached)}")


def _exchange(hub: Hub) -> list[Row]:
    if not (error := mirror.failure(hub)) or not mirror.has_remote(hub):
        return []
    return [_health("exchange", WARNING, f"other clones are unknown: {masked(hub, error)}")]


def _local_files(hub: Hub, viewer: Viewer) -> list[Row]:
    from hub_checks.features.sync import local_files

    try:
        paths = [path for path in local_files.find(hub) if viewer.sees(folders.owning(path))]
    except HubError as error:
        return [_health(LOCAL_ONLY, WARNING, f"unknown: {error}")]
    return [_health(LOCAL_ONLY, OFF, named(paths))] if paths else []


def _jobs(hub: Hub) -> list[Row]:
    """Asking the scheduler starts programs, so its answer is kept for a minute, or until a job runs."""
    if not files.signature(hub.records("schedule", "installed.json")) or config.load(hub).error:
        return [_health("jobs", OFF, "not scheduled here; run bin/schedule install")]
    cache = open_cache(hub, "status")
    signature = hash((files.signature(hub.records("schedule")), time.time() // JOBS_SECONDS))
    if (rows := cache.get("jobs", signature)) is None:
        from .scheduling.job_health import standings

        try:
            rows = [
                _health(f"{each.job} job", WARNING if each.is_warning else FAILED, each.problem)
                if each.problem
                else _health(f"{each.job} job", _level(each.installed, each.result), each.line())
                for each in standings(hub)
            ]
        except HubError as error:
            rows = [_health("jobs", WARNING, f"unknown: {error}")]
        cache.put("jobs", signature, rows)
    return list(rows)


def _level(is_installed: bool, result: str | None) -> str:
    return OFF if not is_installed else WARNING if result in ("failed", "unknown") else OK


def _away(hub: Hub) -> list[Row]:
    if not (current := grant.current(hub)):
        return []
    return [_health("away", WARNING, f"on until {grant.clock(current.until)}")]
