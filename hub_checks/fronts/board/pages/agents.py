"""Sessions, teams, claims and messages."""

from hub_checks.features.peers import claiming, messaging
from hub_checks.features.peers.presence import roster
from hub_checks.flows.teams import activity, manifest
from hub_checks.flows.teams.overnight import trips

from .. import screens
from ..visit import Visit

MESSAGES, CLAIMS = 12, 200


def values(visit: Visit) -> dict[str, object]:
    hub, claims = visit.hub, dict[str, list[tuple[str, object]]]()
    for subject, holder, claim in claiming.listing(hub, visit.viewer):
        claims.setdefault(holder.address, []).append((subject, claim))
    teams = manifest.visible(visit.viewer)
    return {
        "teams": [activity.describe(hub, team)[0] for team in teams],
        "trips": trips.seen_by(hub, visit.caller),
        "claims": claims,
        "most_claims": CLAIMS,
        "screens": screens.of_members(
            visit, [member.address for team in teams for member in team.members.values()]
        ),
        "messages": messaging.history(hub, visit.caller, sent=True)[::-1][:MESSAGES],
        "folders": visit.viewer.list_folders(),
        "caveat": roster.caveat(hub),
    }
