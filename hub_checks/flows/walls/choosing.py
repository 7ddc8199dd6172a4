"""Which sessions get walls."""

from functools import cache

from hub_checks.adapters import walls
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Team
from hub_checks.features.guard import grant
from hub_checks.model.notes import access

# A team's watcher asks every second.
_why_none = cache(walls.why_none)


def for_session(hub: Hub, is_asked_for: bool) -> bool:
    """Whether a session of `work` is walled. Raises NoWalls if it must be and cannot."""
    if is_walled := is_asked_for or config.require(hub).walls.sessions == "always":
        walls.require()
    return is_walled


def is_due(hub: Hub, team: Team) -> bool:
    """Whether a team's agents ought to have walls now."""
    values = config.load(hub).values
    chosen = values.walls.sessions if values else ""
    return chosen == "always" or (chosen != "never" and _is_unwatched(hub, team))


def _is_unwatched(hub: Hub, team: Team) -> bool:
    """Only a grant or a trigger lifts a team's prompts. Nobody sits at a machine that the hub was sent to."""
    return bool(team.trigger or grant.current(hub)) or access.was_sent(hub)


def for_member(hub: Hub, team: Team) -> bool:
    """Whether its next agent is walled. Ask outside any walls, since not every system nests them."""
    return is_due(hub, team) and not _why_none()


def caveat(hub: Hub) -> str:
    """What the owner must hear about a team on a system that has no walls."""
    values = config.load(hub).values
    reason = None if values and values.walls.sessions == "never" else _why_none()
    return f"Even unattended, the team can reach all that you can: {reason}" if reason else ""
