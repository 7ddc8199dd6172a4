"""Starting a team with nobody there: under the standing word, within its caps, and never twice.

The remote decides between clones. Then the start goes on the ledger, and only then is the team made, so that
`tend` can finish a start that was killed at any point.
"""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from hub_checks.base import config, schema
from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.records.grant import Standing
from hub_checks.base.records.teams import LAUNCH
from hub_checks.features.guard import standing
from hub_checks.features.orders import repos, verifying
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.listing import CLOSED
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import first_taker, rounds
from hub_checks.features.peers.messages import from_hub
from hub_checks.flows.teams import manifest, members, starting
from hub_checks.model.sessions.caller import Caller

from . import shifts, tending
from .shifts import Shift

STARTED, ALREADY, LATER, NO_WORD, FAILED = "started", "already", "later", "no word", "failed"


@dataclass
class Wanted:
    trigger: standing.Trigger
    folder: str
    # For the orchestrator, which takes it for the owner's words. Outside text belongs in the order.
    task: str
    # All of one repo and branch. Those that are closed, or that another team has, are left out.
    orders: Sequence[str] = ()
    # What a team without orders is about, such as a pull request's address.
    subject: str = ""
    # An order or subject gets one team for each occasion, such as each failed run of CI.
    occasion: str = ""
    repo: str = ""
    # One agent does the task, with no role, and is ended once it is idle.
    is_solo: bool = False


class Outcome(NamedTuple):
    """Call again after any state but STARTED and ALREADY. NO_WORD and FAILED need the owner first."""

    state: str
    team: str = ""
    reason: str = ""


class Later(HubError):
    """Nothing is wrong, but the team must wait."""


def start(hub: Hub, wanted: Wanted, is_tended: bool = False) -> Outcome:
    """Start a team, or give the task to the one that has these orders here. Safe to call again and again.

    `is_tended` is for a caller with many to start, which has just called `tend`.
    """
    try:
        with hub.lock(tending.LOCK):
            if not is_tended:
                tending.tend_under_lock(hub)
            return _start(hub, wanted)
    except standing.NoWord as error:
        return Outcome(NO_WORD, reason=str(error))
    except Later as error:
        return Outcome(LATER, reason=str(error))
    except (HubError, OSError) as error:
        return Outcome(FAILED, reason=explain(error))


def tend(hub: Hub) -> list[str]:
    """Finish the starts that were cut off, and end the teams that are done. Returns what was done."""
    with hub.lock(tending.LOCK):
        return tending.tend_under_lock(hub)


def team_of(ledger: Ledger, subject: str) -> str:
    """The team that is at work on an order or another subject, on any clone; empty if none is known."""
    return next(
        (shift.team for shift in shifts.read(ledger) if shift.is_on() and subject in shift.subjects), ""
    )


def require_room(word: Standing, known: list[Shift]) -> None:
    """Raise `Later` if one more team would break a cap. Other clones' teams count, once known."""
    if len({shift.team for shift in known if shift.is_on()}) >= word.at_once:
        raise Later(f"the standing word allows {word.at_once} team(s) at once")
    require_starts_left(word, known)


def require_starts_left(word: Standing, known: list[Shift]) -> None:
    if sum(shift.at / 1000 > time.time() - DAY for shift in known) >= word.per_day:
        raise Later(f"the standing word allows {word.per_day} start(s) a day")


def patience(hub: Hub) -> float:
    """The seconds to wait for news of what another clone has begun. Its team has ended by then."""
    return max(first_taker.SILENCE, config.require(hub).teams.most_hours * HOUR)


def win(hub: Hub, subject: str, number: int) -> None:
    """Raise `Later` unless this clone is the first to ask for this turn at a subject, or a later one."""
    if not mirror.has_remote(hub):
        return
    name = f"start-{sha256(subject.encode(errors='replace')).hexdigest()[:12]}"
    try:
        with hub.lock(rounds.LOCK):
            take = first_taker.Take(number, hub.clone_id(), shifts.BY, int(time.time()))
            first_taker.win(hub, name, take, patience(hub))
    except HubError as error:
        raise Later(str(error).replace(name, subject)) from None


def _start(hub: Hub, wanted: Wanted) -> Outcome:
    ledger = Ledger.read(hub)
    ledger.require_intact()
    known = shifts.read(ledger)
    orders = [order for order in map(ledger.order, wanted.orders) if order.state not in CLOSED]
    subjects = [order.id for order in orders] if wanted.orders else [wanted.subject or wanted.trigger.name]
    served = {name: old.team for old in known if old.occasion == wanted.occasion for name in old.subjects}
    if not (left := [name for name in subjects if name not in served]):
        return Outcome(ALREADY, served[subjects[0]] if subjects else "")
    word = standing.require(hub, wanted.trigger)
    for order in orders:
        verifying.require_accepted(hub, order)
    running = {name: old for old in known if old.is_on() for name in old.subjects}
    if (own := running.get(left[0])) and own.clone == hub.clone_id() and {*left} <= {*own.subjects}:
        require_starts_left(word, known)
        return _hand_to(hub, own, wanted, left)
    held = tending.held_by_teams(hub, ledger)
    if not (free := [name for name in left if name not in running and name not in held]):
        raise Later(f"{left[0]} is being worked on")
    require_room(word, known)
    repo, branch = wanted.repo, ""
    if orders:
        if len({(order.repo, order.branch) for order in orders}) > 1:
            raise HubError("a team's orders must be of one repo and branch")
        repos.locate(hub, orders[0])
        repo, branch = orders[0].repo, orders[0].branch
    lead = members.Wanted(manifest.LEAD, task=wanted.task)
    action = starting.request(hub, Caller(hub, None, None), wanted.folder, lead, repo, branch, []).action
    won = _win_any(hub, free, known)
    action["is_solo"] = wanted.is_solo
    if orders:
        action["task"] = f"{action['task']}\n\n{_about_orders(won)}"
    shift = Shift(
        team=os.urandom(3).hex(),
        clone=hub.clone_id(),
        folder=wanted.folder,
        trigger=wanted.trigger.name,
        subjects=won,
        occasion=wanted.occasion,
        until=int(time.time() + config.require(hub).teams.most_hours * HOUR),
    )
    LAUNCH.at(hub, shift.team).write(action)
    shifts.begin(hub, shift)
    tending.launch(hub, shift)
    return Outcome(STARTED, shift.team)


def _win_any(hub: Hub, subjects: list[str], known: list[Shift]) -> list[str]:
    """Those that no other clone is starting. One that has not heard of a start asks for the same turn."""
    won, refusals = [], []
    for subject in subjects:
        try:
            win(hub, subject, len({shift.team for shift in known if subject in shift.subjects}) + 1)
            won.append(subject)
        except Later as refusal:
            refusals.append(refusal)
    if not won:
        raise refusals[0]
    return won


def _hand_to(hub: Hub, shift: Shift, wanted: Wanted, subjects: list[str]) -> Outcome:
    # The message goes first: after a kill, hearing it twice is better than never.
    lead = manifest.load(hub, shift.team).members[manifest.LEAD]
    from_hub.send(hub, lead.address, shift.folder, wanted.task)
    shifts.begin(hub, schema.replace(shift, subjects=subjects, occasion=wanted.occasion))
    return Outcome(STARTED, shift.team)


def _about_orders(orders: list[str]) -> str:
    return (
        f"Your orders are issued already: {', '.join(orders)}. Give each to a worker, and issue no other. "
        "Nobody is there to answer, so if one cannot be done, have its worker report it as blocked."
    )
