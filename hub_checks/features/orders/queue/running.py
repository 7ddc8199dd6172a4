"""Landing every verified order: a line for each repo and branch."""

from collections import defaultdict

from hub_checks.base import objects
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from .. import landing, moving, pull_requests, repos, reviews, upstream, verifying
from ..landing import Landed
from ..ledger import Ledger
from ..listing import VERIFIED
from ..order import Order
from .line import Held, Line

Outcome = Landed | Approval | HubError


def land_all(hub: Hub, caller: Caller, by_pull_request: bool = False) -> dict[str, Outcome]:
    """What became of each verified order, oldest first. One that is refused does not stop the rest."""
    ledger = Ledger.read(hub)
    ledger.require_intact()
    orders = [ledger.order(row["id"]) for row in ledger.rows(caller.viewer, (VERIFIED,))]
    outcomes: dict[str, Outcome] = {}
    waiting = orders
    while waiting:
        lines = defaultdict(list)
        for order in waiting:
            if by_pull_request or pull_requests.is_wanted(hub, order):
                outcomes[order.id] = _land_alone(hub, caller, order.id, by_pull_request)
            else:
                lines[order.repo, order.branch].append(order)
        for place, line in lines.items():
            landed = [outcome.order for outcome in outcomes.values() if isinstance(outcome, Landed)]
            before = [order for order in landed if (order.repo, order.branch) == place]
            try:
                outcomes |= _land_line(hub, caller, line, before)
            except HubError as error:
                outcomes |= {order.id: error for order in line}
        # What has landed may be what another waited for, in this repo or in another.
        has_landed = any(isinstance(outcomes.get(order.id), Landed) for order in waiting)
        waiting = [order for order in waiting if has_landed and isinstance(outcomes.get(order.id), Held)]
    return {order.id: outcomes[order.id] for order in orders if order.id in outcomes}


def _land_line(hub: Hub, caller: Caller, listed: list[Order], before: list[Order]) -> dict[str, Outcome]:
    """`before` are those that this run has landed on the branch already."""
    repo, branch = repos.locate(hub, listed[0]), listed[0].branch
    with moving.lock(hub, repo):
        theirs, tip = upstream.fetch(repo, branch), repos.require_commit(repo, f"refs/heads/{branch}")
        if not theirs.tip or _is_in_line(repo, tip, theirs.tip):
            ledger = Ledger.read(hub)
            ledger.require_intact()
            # Another queue may have had its turn meanwhile.
            orders = [order for old in listed if (order := ledger.order(old.id)).state == VERIFIED]
            return _land_together(hub, caller, ledger, repo, orders, theirs, before)
    # The branch and its remote have diverged, so only work that joins them can land.
    return {order.id: _land_alone(hub, caller, order.id) for order in listed}


def _land_together(
    hub: Hub,
    caller: Caller,
    ledger: Ledger,
    repo: str,
    orders: list[Order],
    theirs: upstream.Upstream,
    before: list[Order],
) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    for order in moving.finish_cut_off(hub, caller, repo, orders):
        outcomes[order.id] = landing.write_up(
            hub, caller, order, *upstream.whether_pushed(repo, order, theirs)
        )
    for order in orders:
        try:
            if order.id not in outcomes and (merged := _admit(hub, caller, ledger, repo, order, theirs)):
                outcomes[order.id] = merged
        except HubError as error:
            outcomes[order.id] = error
    if admitted := [order for order in orders if order.id not in outcomes]:
        landed = [outcome.order for outcome in outcomes.values() if isinstance(outcome, Landed)]
        line = Line(hub, caller, repo, admitted, theirs, [*before, *landed])
        line.run()
        outcomes |= line.outcomes
    return outcomes


def _admit(
    hub: Hub, caller: Caller, ledger: Ledger, repo: str, order: Order, theirs: upstream.Upstream
) -> Landed | None:
    """Raise unless the order may join the line. One that the remote has merged is closed instead."""
    if repos.commit_of(repo, order.commit) is None:
        raise UnknownError(f"{repo} lacks the commit {order.commit[:9]}; fetch it into that checkout")
    is_pushed = bool(theirs.tip) and objects.is_ancestor(repo, order.commit, theirs.tip)
    if not is_pushed and (merged := landing.close_if_merged(hub, caller, order, theirs)):
        return merged
    reviews.require_approval(hub, ledger, order)
    verifying.require_accepted(hub, order)
    return None


def _is_in_line(repo: str, one: str, other: str) -> bool:
    return objects.is_ancestor(repo, one, other) or objects.is_ancestor(repo, other, one)


def _land_alone(hub: Hub, caller: Caller, order_id: str, by_pull_request: bool = False) -> Outcome:
    try:
        return landing.land(hub, caller, order_id, by_pull_request)
    except HubError as error:
        return error
