"""Looking after this clone's teams that started by themselves. It makes no model call while all is well."""

from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import LAUNCH, Team
from hub_checks.features.guard import standing
from hub_checks.features.orders import listing, pull_requests, reviews
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order
from hub_checks.features.peers.messages import waking
from hub_checks.flows.teams import activity, cleanup, manifest, panes, starting
from hub_checks.model.notes.privacy import Viewer

from . import shifts
from .shifts import Shift

LOCK = "unattended"
# An order in one of these states needs nothing more from its team.
SETTLED = (listing.PROPOSED, listing.BLOCKED, *listing.CLOSED)


def tend_under_lock(hub: Hub) -> list[str]:
    """Look after each team. One that fails to start is tried again next time, and stops no other."""
    ledger, told = Ledger.read(hub), []
    own = [shift for shift in shifts.read(ledger) if shift.clone == hub.clone_id() and not shift.has_ended]
    # A team that was given more has several, and the first has all of its subjects.
    for shift in {shift.team: shift for shift in reversed(own)}.values():
        try:
            if why := _tend(hub, ledger, shift):
                shifts.end(hub, shift, why)
                LAUNCH.at(hub, shift.team).remove()
                told.append(f"Team {shift.team} has ended: {why}.")
        except (HubError, OSError) as error:
            told.append(f"Team {shift.team} could not be kept going: {explain(error)}")
    return told


def launch(hub: Hub, shift: Shift) -> None:
    """Make the team of a start that is on the ledger. What a killed attempt left of it is removed first."""
    stored = LAUNCH.at(hub, shift.team)
    if manifest.stored(hub, shift.team).read():
        cleanup.clean_up(hub, shift.team)
        panes.end_server(hub, shift.team)
    starting.start(hub, stored.read() or {}, shift.team, shift.trigger)
    stored.remove()


def held_by_teams(hub: Hub, ledger: Ledger) -> set[str]:
    """The orders that somebody has taken, or that a member of a running team here was given."""
    running = [team for team in manifest.load_all(hub) if not team.stopped]
    given = {member.order for team in running for member in team.members.values()}
    return given | {row["id"] for row in ledger.rows(Viewer.of_owner(hub), (listing.TAKEN,))}


def _tend(hub: Hub, ledger: Ledger, shift: Shift) -> str:
    """Do what the team needs. Returns why its shift is over, if it is."""
    team = manifest.stored(hub, shift.team).read()
    if not standing.covering(hub, shift.trigger):
        return _stop(hub, team, "the standing word has ended")
    if not shift.is_on():
        return _stop(hub, team, "it reached teams.most_hours")
    # Its watcher is started last, so a team that has had one was whole.
    if LAUNCH.at(hub, shift.team).read() and not (team and team.keeper):
        launch(hub, shift)
        return ""
    LAUNCH.at(hub, shift.team).remove()
    if team is None:
        return "it was cleaned up"
    if _is_done(hub, ledger, shift, team):
        cleanup.clean_up(hub, team.id)
        return "its work is done"
    if team.stopped:
        return f"it was stopped: {team.stopped}"
    if not activity.has_watcher(team):
        starting.resume(hub, team.id, None, keeps_caps=True)
    return ""


def _is_done(hub: Hub, ledger: Ledger, shift: Shift, team: Team) -> bool:
    orders = [order for name in shift.subjects if (order := ledger.find(name))]
    if not all(_is_settled(hub, ledger, order) for order in orders) or not (orders or team.turns()):
        return False
    agents = activity.of(hub, team)
    if not (orders or any(agent.is_awake for agent in agents)):
        return False
    return all(
        agent.state == activity.IDLE and not (agent.session and waking.is_due(hub, agent.session))
        for agent in agents
        # Without orders, nothing shows that an agent which died had finished.
        if agent.is_awake or (agent.may_work_on and not orders)
    )


def _is_settled(hub: Hub, ledger: Ledger, order: Order) -> bool:
    # Its pull request may wait days for the owner, and the team must not hold a place meanwhile.
    is_handed_in = order.state == listing.VERIFIED and pull_requests.is_wanted(hub, order)
    return order.state in SETTLED or (is_handed_in and reviews.is_approved(hub, ledger, order))


def _stop(hub: Hub, team: Team | None, why: str) -> str:
    if team and not team.stopped:
        with manifest.editing(hub, team.id) as team:
            cleanup.stop(hub, team, why)
    return why
