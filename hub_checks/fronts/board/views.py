"""What each page shows. The templates have the same names."""

import itertools
import time
from collections.abc import Callable
from typing import Any

from hub_checks.base import config, defaults
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError
from hub_checks.features.orders import listing, queries
from hub_checks.flows import status
from hub_checks.flows.teams import activity, manifest
from hub_checks.model import monitor_history
from hub_checks.model.monitor_table import ALERT, OK, Table
from hub_checks.model.notes import journal, state

from . import decisions, switching
from .visit import Visit

Values = dict[str, Any]
LATEST, ENTRIES, MESSAGES, CLAIMS = 5, 60, 12, 200


def frame(visit: Visit) -> Values:
    """What every page has."""
    return {
        "status": visit.status,
        "is_owner": visit.access.is_owner,
        "others": switching.others(visit),
        "query": visit.field("q"),
    }


def content(visit: Visit, name: str) -> Values:
    if name not in PAGES:
        raise HubError("The board has no such page.")
    return PAGES[name](visit)


def _now(visit: Visit) -> Values:
    stuck = [item.address for item in visit.status.needs_you if item.kind == status.Kind.DIALOG]
    visible = journal.newest_first(visit.viewer, [])
    return {
        "approvals": decisions.pending(visit),
        "screens": _screens(visit, stuck),
        "latest": list(itertools.islice(visible, LATEST)),
    }


def _folders(visit: Visit) -> Values:
    states = state.read_states(visit.viewer)
    values = config.load(visit.hub).values
    idle_after = (values.idle_days if values else defaults.IDLE_DAYS) * DAY
    return {
        "states": sorted(states, key=lambda each: -each.updated),
        "idle_before": time.time() - idle_after if idle_after else 0,
    }


def _journal(visit: Visit) -> Values:
    problems, folder, start = list[str](), visit.field("folder"), visit.number("from")
    names = visit.viewer.list_folders()
    timeline = journal.newest_first(visit.viewer, problems, folder if folder in names else None)
    visible = (each for each in timeline if folder in ("", each.folder))
    entries = list(itertools.islice(visible, start, start + ENTRIES + 1))
    return {
        "days": [(day, list(each)) for day, each in itertools.groupby(entries[:ENTRIES], lambda e: e.day)],
        "older": start + ENTRIES if len(entries) > ENTRIES else 0,
        "folder": folder,
        "problems": problems,
    }


def _agents(visit: Visit) -> Values:
    from hub_checks.features.peers import claiming, messaging
    from hub_checks.features.peers.presence import roster
    from hub_checks.flows.teams.overnight import trips

    hub, claims = visit.hub, dict[str, list[tuple[str, list[Any]]]]()
    for subject, holder, claim in claiming.listing(hub, visit.viewer):
        claims.setdefault(holder.address, []).append((subject, claim))
    teams = [team for team in manifest.load_all(hub) if visit.viewer.sees(team.folder)]
    return {
        "teams": [activity.describe(hub, team)[0] for team in teams],
        "trips": trips.seen_by(hub, visit.caller),
        "claims": claims,
        "most_claims": CLAIMS,
        "screens": _screens(visit, [member.address for team in teams for member in team.members.values()]),
        "messages": messaging.history(hub, visit.caller, sent=True)[::-1][:MESSAGES],
        "folders": visit.viewer.list_folders(),
        "caveat": roster.caveat(hub),
    }


def _work(visit: Visit) -> Values:
    from hub_checks.features.orders import goals

    rows, problems = queries.select(visit.hub, visit.viewer, None, None, only_ready=False, with_closed=True)
    found, damage = goals.visible(visit.hub, visit.caller)
    return {
        "orders": {name: [row for row in rows[::-1] if row["state"] == name] for name in listing.STATES},
        "closed": listing.CLOSED,
        "goals": sorted(found, key=lambda goal: goals.STATES.index(goal.state)),
        "problems": problems + damage,
        "whole": visit.field("all"),
    }


def _order(visit: Visit) -> Values:
    from hub_checks.features.orders import display
    from hub_checks.features.orders.ledger import Ledger

    order = Ledger.read(visit.hub).get(visit.field("id"), visit.viewer)
    return {
        "order": order,
        "verdict": display.verdict(visit.hub, order) if order.verdict else "",
        "result": display.result_of_last_run(order) if order.verdict else "",
        "history": [display.record_line(record).removeprefix("- ") for record in order.history],
        "next_step": display.brief(order),
    }


def _monitors(visit: Visit) -> Values:
    table, history = Table(visit.hub), monitor_history.read(visit.hub)
    rows = table.states(visit.viewer)
    return {
        "rows": sorted(rows, key=lambda row: (row.kind != ALERT, row.kind == OK)),
        "history": history,
        "most_runs": monitor_history.MOST_RUNS,
        "snoozed": {row.name: end for row in rows if (end := table.snooze_end(row.name)) > time.time()},
        "problems": table.problems,
    }


def _comms(visit: Visit) -> Values:
    from hub_checks.features.comms import drafts, overview

    found = overview.summary(visit.hub)
    shown = [each for each in found["drafts"][::-1] if visit.viewer.sees(each["folder"] or None)]
    settled = [each for each in shown if each["state"] in (drafts.SENT, drafts.RETURNED, drafts.DROPPED)]
    return {**found, "drafts": [each for each in shown if each not in settled] + settled[:MESSAGES]}


def _search(visit: Visit) -> Values:
    from . import reading

    return reading.search(visit)


def _note(visit: Visit) -> Values:
    from . import reading

    return reading.note(visit)


def _screens(visit: Visit, addresses: list[str]) -> dict[str, str]:
    """Only a team's members have a pane that the hub knows."""
    if not addresses:
        return {}
    from hub_checks.flows.teams import dialogs, manifest

    members = ((team, member) for team in manifest.load_all(visit.hub) for member in team.members.values())
    return {each.address: dialogs.view(team, each) for team, each in members if each.address in addresses}


PAGES: dict[str, Callable[[Visit], Values]] = {
    "now": _now,
    "folders": _folders,
    "journal": _journal,
    "agents": _agents,
    "work": _work,
    "order": _order,
    "monitors": _monitors,
    "comms": _comms,
    "search": _search,
    "note": _note,
}
