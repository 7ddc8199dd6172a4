"""One look at the hub, for `status` and the board. Teams and jobs are loaded only where there are some."""

import time
from collections import Counter
from enum import StrEnum

from hub_checks.base import config, files, schema
from hub_checks.base.cache import open_cache
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import HANDED
from hub_checks.base.records.sync import LAST_SYNC
from hub_checks.base.schema import Struct
from hub_checks.base.text import age, named
from hub_checks.features.guard import grant
from hub_checks.features.orders import queries
from hub_checks.features.peers import heard, mirror, who
from hub_checks.features.peers.messages import to_owner
from hub_checks.features.sync import local_files
from hub_checks.model import approvals, open_alerts
from hub_checks.model.alerts import Alert
from hub_checks.model.notes import folders, reminders, routines, state, state_sections
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

from .sessions import attention

JOBS_SECONDS = 60
LOCAL_ONLY = "only on this machine"
# A team raises these for the brief. Here they come from the teams, as they are now.
TEAM_ALERTS = ("team-dialog", "team-unwatched", "agent-retried", "agent-down")
DOWN = ("dead", "stopped", "halted")
SYNC_FEATURES = ("sync", "held", "removals")


class Kind(StrEnum):
    """What an item is. Those that need the owner come first, in the order in which they are shown."""

    ALERT = "alert"
    APPROVAL = "approval"
    DIALOG = "dialog"
    MESSAGE = "message"
    CLASH = "clash"
    NOTICE = "notice"
    REMINDER = "reminder"
    STAGED = "staged"
    ASKED = "asked"
    STATE = "state"
    AGENT = "agent"
    ORDER = "order"


class Level(StrEnum):
    OK = "ok"
    OFF = "off"
    WARNING = "warning"
    FAILED = "failed"


class Item(Struct):
    kind: Kind
    folder: str | None
    text: str
    # The agent that is stuck on a dialog.
    address: str = ""
    # Its wording for a narrow screen, where it has one.
    short: str = ""


class Agent(Struct):
    address: str
    host: str
    folder: str | None
    state: str
    task: str = ""
    active: float = 0
    machine: str = ""
    team: str = ""
    needs_person: bool = False


class Health(Struct):
    name: str
    level: Level
    text: str


class Status(Struct):
    name: str
    needs_you: list[Item]
    broken: list[Item]
    working: list[Agent]
    waiting: list[Item]
    # The sections of notes that keep "nothing is broken" from being known.
    not_understood: list[str]
    health: list[Health]

    def as_json(self) -> dict[str, object]:
        def item_data(item: Item) -> dict[str, object]:
            data: dict[str, object] = {"kind": item.kind, "folder": item.folder, "text": item.text}
            return data | {"address": item.address} if item.address else data

        return {
            "name": self.name,
            "needs_you": list(map(item_data, self.needs_you)),
            "broken": list(map(item_data, self.broken)),
            "working": list(map(schema.encode, self.working)),
            "waiting": list(map(item_data, self.waiting)),
            "not_understood": self.not_understood,
            "health": list(map(schema.encode, self.health)),
        }


def look(hub: Hub, viewer: Viewer, only_counts: bool = False) -> Status:
    """Everything that status shows, or for `only_counts` what needs no git.

    It asks no remote, so other clones are as the last exchange left them.
    """
    states = sorted(state.read_states(viewer), key=lambda note: -note.updated)
    agents, of_teams = _agents(viewer)
    raised = {
        feature: [alert for alert in found if alert.kind not in TEAM_ALERTS]
        for feature, found in open_alerts.by_feature(viewer).items()
    }
    retried = [
        Item(Kind.AGENT, alert.folder, alert.text) for alert in of_teams if alert.kind == "agent-retried"
    ]
    raised["teams"] = [alert for alert in of_teams if alert.kind != "agent-retried"]
    needy, blocked, damage = queries.held_up(hub, viewer)
    if not only_counts:
        raised.pop(routines.UNABLE, None)  # They are looked at anew below.
    problems = damage + [alert.text for found in raised.values() for alert in found if not alert.is_notice]
    items = [*_dialogs(agents), *_replies(viewer), *_notices(hub, raised), *_reminders(viewer, problems)]
    broken = [Item(Kind.ALERT, None, problem) for problem in problems]
    items += [Item(Kind.ORDER, folder, text) for folder, text in needy]
    waiting = [Item(Kind.ORDER, folder, text) for folder, text in blocked] + _unanswered(viewer)
    owner = attention.owner_words(hub)
    for note in states:
        broken += [Item(Kind.ALERT, None, text) for text in attention.note_problems(hub, note)]
        broken += [Item(Kind.STATE, note.folder, text) for text in attention.broken_items(note)]
        items += [Item(Kind.STAGED, note.folder, text) for text in note.items(state_sections.STAGED)]
        for text in note.items(state_sections.WAITING):
            if attention.awaits_owner(text, owner):
                items.append(Item(Kind.ASKED, note.folder, text))
            else:
                waiting.append(Item(Kind.STATE, note.folder, text))
    health = [_sync(hub, raised), *_exchange(hub)]
    if not only_counts:
        health += [*_local_files(viewer), *_routines(viewer, broken)]
    values = config.load(hub).values
    return Status(
        name=values.name if values else "hub",
        needs_you=_alerts_in_one_line(broken) + sorted(items, key=lambda item: list(Kind).index(item.kind)),
        broken=broken + retried,
        working=[agent for agent in agents if agent.state not in DOWN] + _elsewhere(viewer),
        waiting=waiting,
        not_understood=attention.not_understood(states),
        health=[*health, *_jobs(hub), *_away(hub)],
    )


def _replies(viewer: Viewer) -> list[Item]:
    return [
        Item(Kind.MESSAGE, reply["sender_folder"], f"{reply['sender']} has answered you (bin/hub inbox)")
        for reply in to_owner.unread(viewer)
    ]


def _unanswered(viewer: Viewer) -> list[Item]:
    """A line for each folder that the comms desk has handed something that is still open."""
    handed = [event for event in HANDED.at(viewer.hub).read_or_empty().values() if viewer.sees(event.folder)]
    counts = Counter(event.folder for event in handed)
    return [
        Item(Kind.NOTICE, folder, f"{count} routed item(s) are not answered yet (bin/hub comms status)")
        for folder, count in counts.items()
    ]


def _alerts_in_one_line(broken: list[Item]) -> list[Item]:
    found = [item for item in broken if item.kind == Kind.ALERT]
    if len(found) < 2:
        return found
    return [Item(Kind.ALERT, None, f"{len(found)} alerts, under Broken. The first: {found[0].text}")]


def _notices(hub: Hub, raised: dict[str, list[Alert]]) -> list[Item]:
    items = []
    for feature, found in raised.items():
        for alert in (alert for alert in found if alert.is_notice):
            if feature == open_alerts.APPROVALS:
                items.append(Item(Kind.APPROVAL, None, alert.text, short=_command_first(hub, alert)))
            else:
                items.append(Item(Kind.CLASH if feature == "clashes" else Kind.NOTICE, None, alert.text))
    return items


def _command_first(hub: Hub, alert: Alert) -> str:
    """An approval's command and then its summary, so that a narrow screen does not cut the command off."""
    try:
        approval = approvals.get(hub, alert.path)
    except HubError:
        return ""
    return f"{approval.command}: {approval.summary}"


def _reminders(viewer: Viewer, problems: list[str]) -> list[Item]:
    return [
        Item(Kind.REMINDER, reminder.folder, f"{reminder.text} (bin/remind --done {reminder.id})")
        for reminder in reminders.read(viewer, problems)
        if reminder.is_due(time.time())
    ]


def _agents(viewer: Viewer) -> tuple[list[Agent], list[Alert]]:
    """Live sessions, and team members whether or not they have one; and what is wrong in the teams."""
    hub, found = viewer.hub, {}
    for peer in who.everyone(hub, viewer):
        found[peer.address] = Agent(
            peer.address, peer.host, peer.folder, peer.state, peer.task, peer.active, peer.machine
        )
        found[peer.address].needs_person = peer.state == registry.WAITING
    if not files.list_names(hub.records("teams", hub.clone_id())):
        return list(found.values()), []
    from .teams import activity, manifest

    problems = []
    for team in manifest.visible(viewer):
        members = activity.of(hub, team)
        problems += activity.problems(team, members)
        for now in members:
            address, host = now.member.address, now.member.host
            agent = found.setdefault(address, Agent(address, host, team.folder, now.state))
            agent.host, agent.state, agent.team, agent.needs_person = (
                host,
                now.state,
                team.id,
                now.needs_person,
            )
    return list(found.values()), problems


def _elsewhere(viewer: Viewer) -> list[Agent]:
    """The teams on other machines. How they stand is unknown, since nobody is asked."""
    hub = viewer.hub
    if not files.list_names(hub.records("overnight", hub.clone_id())) or config.load(hub).error:
        return []
    from .teams.overnight import trips

    return [
        Agent(
            address=f"team-{trip.id}",
            host="",
            folder=trip.folder,
            state=trips.UNKNOWN,
            task=f"bin/hub team status {trip.id} asks: {trip.task}",
            machine=trip.machine,
            team=trip.id,
        )
        for trip in trips.seen_by(hub, Caller(hub, None, viewer.folder))
    ]


def _dialogs(agents: list[Agent]) -> list[Item]:
    items = []
    for agent in agents:
        if agent.needs_person and not agent.machine:
            step = f"see bin/hub team answer {agent.address}" if agent.team else "answer it in its terminal"
            text = f"{agent.address} is stuck on a dialog; {step}"
            items.append(Item(Kind.DIALOG, agent.folder, text, address=agent.address))
    return items


def _sync(hub: Hub, raised: dict[str, list[Alert]]) -> Health:
    if not mirror.has_remote(hub):
        return Health("sync", Level.OFF, "no remote")
    if not (reached := LAST_SYNC.at(hub).read_or_empty().reached):
        return Health("sync", Level.WARNING, "not run yet; run bin/sync")
    lists = tuple(f"alerts/{feature}.json" for feature in SYNC_FEATURES)
    found = [alert for feature in SYNC_FEATURES for alert in raised.get(feature, [])]
    found += [alert for alert in raised[open_alerts.DAMAGE] if alert.subject.endswith(lists)]
    if found:
        worst = min(found, key=lambda alert: alert.is_notice)
        return Health("sync", Level.WARNING if worst.is_notice else Level.FAILED, worst.text)
    return Health("sync", Level.OK, f"nothing amiss as of {age(time.time() - reached)}")


def _exchange(hub: Hub) -> list[Health]:
    if not (error := heard.failure(hub)) or not mirror.has_remote(hub):
        return []
    return [Health("exchange", Level.WARNING, f"other clones are unknown: {error}")]


def _local_files(viewer: Viewer) -> list[Health]:
    try:
        paths = [path for path in local_files.find(viewer.hub) if viewer.sees(folders.owning(path))]
    except HubError as error:
        return [Health(LOCAL_ONLY, Level.WARNING, f"unknown: {error}")]
    return [Health(LOCAL_ONLY, Level.OFF, named(paths))] if paths else []


def _jobs(hub: Hub) -> list[Health]:
    """How each job stands. Asking starts programs, so an answer is kept a minute, or until a job runs."""
    if not files.signature(hub.records("schedule", "installed.json")) or config.load(hub).error:
        return [Health("jobs", Level.OFF, "not scheduled here; run bin/schedule install")]
    cache = open_cache(hub, "status")
    signature = hash((files.signature(hub.records("schedule")), time.time() // JOBS_SECONDS))
    if (rows := cache.get("jobs", signature)) is None:
        rows = cache.put(
            "jobs", signature, [(job.name, job.level.value, job.text) for job in _ask_scheduler(hub)]
        )
    return [Health(name, Level(level), text) for name, level, text in rows]


def _ask_scheduler(hub: Hub) -> list[Health]:
    from .scheduling.job_health import statuses

    try:
        jobs = statuses(hub)
    except HubError as error:
        return [Health("jobs", Level.WARNING, f"unknown: {error}")]
    found = []
    for job in jobs:
        if job.problem:
            level = Level.WARNING if job.is_warning else Level.FAILED
        elif not job.installed:
            level = Level.OFF
        else:
            level = Level.WARNING if job.result in ("failed", "unknown") else Level.OK
        found.append(Health(f"{job.job} job", level, job.problem or job.line()))
    return found


def _routines(viewer: Viewer, broken: list[Item]) -> list[Health]:
    """A line for each routine. One that cannot run is added to `broken` instead."""
    if not routines.read(viewer):
        return []
    from .scheduling.routine_health import statuses

    found = []
    for routine in statuses(viewer):
        name = f'routine "{routine.name}"'
        if routine.cannot_run:
            broken.append(Item(Kind.ALERT, None, f"{name} {routine.text}"))
        else:
            found.append(Health(name, Level.WARNING if routine.is_warning else Level.OK, routine.text))
    return found


def _away(hub: Hub) -> list[Health]:
    if not (current := grant.current(hub)):
        return []
    return [Health("away", Level.WARNING, f"on until {grant.clock(current.until)}")]
