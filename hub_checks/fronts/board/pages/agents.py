"""Sessions, teams, claims and messages."""

from hub_checks.adapters import hosts
from hub_checks.features.peers import claiming, messaging
from hub_checks.features.peers.presence import roster
from hub_checks.flows.teams import activity, manifest, terminals
from hub_checks.flows.teams.overnight import trips

from .. import screens
from ..visit import Visit

MESSAGES, CLAIMS = 12, 200


def values(visit: Visit) -> dict[str, object]:
    hub, claims = visit.hub, dict[str, list[tuple[str, object]]]()
    for subject, holder, claim in claiming.listing(hub, visit.viewer):
        claims.setdefault(holder.address, []).append((subject, claim))
    teams, history = manifest.visible(visit.viewer), messaging.history(hub, visit.caller, sent=True)[::-1]
    members = [member.address for team in teams for member in team.members.values()]
    local = [agent for agent in visit.status.working if not (agent.machine or agent.team)]
    addresses = [*members, *(agent.address for agent in local)] if visit.access.is_owner else []
    return {
        "teams": [activity.describe(hub, team)[0] for team in teams],
        "trips": trips.seen_by(hub, visit.caller),
        "claims": claims,
        "most_claims": CLAIMS,
        "screens": screens.of(visit, [*members, *(agent.address for agent in local if agent.needs_person)]),
        "terminals": terminals.find(visit.viewer, addresses),
        "messages": history if visit.field("messages") else history[:MESSAGES],
        "message_count": len(history),
        "own_address": visit.caller.address,
        "hosts": hosts.NAMES,
        "folders": visit.viewer.list_folders(),
        "caveat": roster.caveat(hub),
    }
