"""Which clone took an order first. The remote decides, by accepting one of two pushes that race.

That push replaces refs/hub/orders. Where the remote declines it, it adds an empty commit to the hub's branch.
"""

import contextlib
import math
import re
from typing import NamedTuple

from hub_checks.base import config, objects
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records import wire
from hub_checks.features.sync import commit, remote
from hub_checks.features.sync.gates.destination import BRANCHES

from .refs import ATTEMPTS, Declined, Refs

REF = "orders"
# By the time that one drops out, every clone has the ledger's own record. A count needs no clock.
REMEMBERED = 1000
# For work that starts by itself: a clone that has told nothing for so long is taken to be gone.
SILENCE = 7 * DAY
SUBJECT = "Take {order}, round {take.round}, for {take.holder} on clone {take.clone}"
TAKE_IN_SUBJECT = re.compile(r"^(\d+) Take \S+, round (\d{1,9}), for (\S+) on clone (\w+)$", re.MULTILINE)


class Take(NamedTuple):
    # An order that was given back or reopened is taken again, as the next round.
    round: int
    clone: str
    holder: str
    at: int


def win(hub: Hub, order: str, ours: Take, lasts: float = math.inf) -> None:
    """Settle with the other clones that this one takes the order.

    Raises unless this clone is the first, or the other's take is over `lasts` seconds old.
    Call it in the exchange's turn.
    """
    try:
        refs = Refs(hub, config.require(hub).sync.timeout)
        try:
            refs.insist(REF, refs.tips(), lambda tip: _win_in_ref(refs, tip, order, ours, lasts))
        except Declined:
            _win_on_branch(refs, order, ours, lasts)
    except UnknownError as error:
        raise UnknownError(f"not taken, since another clone may have it: {error}") from None


def _win_in_ref(refs: Refs, tip: str | None, order: str, ours: Take, lasts: float) -> None:
    try:
        takes = wire.decode(refs.read_one(REF, tip), wire.Takes) if tip else {}
    except wire.DAMAGED:
        raise UnknownError(
            f"refs/hub/{REF} is damaged",
            next_step=f"sync every clone and this one last, "
            f"then run: git push {refs.target.name} --delete refs/hub/{REF}",
        ) from None
    earlier = [Take(*last)] if (last := takes.pop(order, None)) else []
    # The remote may decline the ref to other clones only, or have done so until now.
    if refs.branch_tip:
        if not objects.describe(refs.hub.root, [refs.branch_tip]):
            refs.fetch([BRANCHES + refs.target.branch])
        earlier += _on_branch(refs, refs.branch_tip, order)
    ours = _after(earlier, order, ours, lasts)
    refs.replace(REF, tip, wire.encode(dict([*takes.items(), (order, ours)][-REMEMBERED:])))


def _win_on_branch(refs: Refs, order: str, ours: Take, lasts: float) -> None:
    target = refs.target
    for _ in range(ATTEMPTS):
        target.fetch()
        if (tip := target.tip()) is None:
            raise UnknownError(f"{target.name} has no branch {target.branch}", next_step="run bin/sync --yes")
        take = _after(_on_branch(refs, tip, order), order, ours, lasts)
        with contextlib.suppress(remote.Rejected):
            subject = SUBJECT.format(order=order, take=take)
            target.push(commit.commit_tree(refs.hub, f"{tip}^{{tree}}", [tip], subject))
            return
    raise UnknownError(f"other clones keep changing {target.branch}", next_step="try again")


def _on_branch(refs: Refs, tip: str, order: str) -> list[Take]:
    log = refs.scratch.run("log", "--format=%ct %s", "--fixed-strings", f"--grep=Take {order},", tip, "--")
    found = TAKE_IN_SUBJECT.findall(log)
    return [Take(int(number), clone, holder, int(at)) for at, number, holder, clone in found]


def _after(earlier: list[Take], order: str, ours: Take, lasts: float) -> Take:
    """The take to record. Raises if another clone was first."""
    # This clone's own entry is from a run that was cut off before its record.
    for theirs in earlier:
        if theirs.round >= ours.round and theirs.clone != ours.clone and ours.at - theirs.at < lasts:
            raise HubError(
                f"{order} was taken by {theirs.holder} on another clone",
                next_step="bin/sync --yes has the news",
            )
    # A clone that was taken to be gone may come back, and must then find its next round taken too.
    rounds = [take.round + (take.clone != ours.clone) for take in earlier if lasts < math.inf]
    return ours._replace(round=max([ours.round, *rounds]))
