"""The method: from the moments at which one person acted, in all their hubs, to whose each minute is."""

from collections import defaultdict
from typing import NamedTuple

from hub_checks.base.clock import DAY
from hub_checks.model.sessions.activity import LONGEST_PAUSE

# What counts for the first prompt after a longer pause, its own minute included.
LEAD_MINUTES = 5
# A hub that learns of a day's work this much later than another gets only the minutes that are left.
LATE_SECONDS = 2 * DAY


class Act(NamedTuple):
    """A prompt or an approval. `noted` is when its hub learnt of it."""

    at: int
    hub: str
    folder: str
    session: str
    noted: int


def share_out(acts: list[Act]) -> dict[int, Act]:
    """Each active minute with the act that it led up to. Every hub comes to the same answer."""
    rounds: dict[int, list[Act]] = defaultdict(list)
    turns = _turns(acts)
    for act in sorted(acts):
        rounds[turns[act.at // DAY, act.hub]].append(act)
    minutes: dict[int, Act] = {}
    for turn in sorted(rounds):
        minutes = _leading_up(rounds[turn]) | minutes
    return minutes


def _leading_up(acts: list[Act]) -> dict[int, Act]:
    minutes: dict[int, Act] = {}
    before = -DAY
    for act in acts:
        last = act.at // 60
        first = before // 60 + 1 if act.at - before <= LONGEST_PAUSE else last - LEAD_MINUTES + 1
        minutes |= dict.fromkeys(range(first, last + 1), act)
        before = act.at
    return minutes


def _turns(acts: list[Act]) -> dict[tuple[int, str], int]:
    """For each day, the order in which the hubs are served. The first may have invoiced it already."""
    known: dict[tuple[int, str], int] = {}
    for act in acts:
        known[act.at // DAY, act.hub] = min(act.noted, known.get((act.at // DAY, act.hub), act.noted))
    turns: dict[tuple[int, str], int] = {}
    opened: dict[int, list[int]] = defaultdict(list)
    for (day, hub), noted in sorted(known.items(), key=lambda item: item[1]):
        if not opened[day] or noted > opened[day][-1] + LATE_SECONDS:
            opened[day].append(noted)
        turns[day, hub] = len(opened[day])
    return turns
