"""Landing one verified order as it is: by fast-forward, or through a pull request."""

import os
from typing import NamedTuple

from hub_checks.adapters.forges.values import Progress
from hub_checks.base import objects
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import journal
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

from . import merges, moving, pull_requests, repos, reviews, upstream, verifying
from .events import NOTHING_SAID
from .ledger import Ledger
from .listing import PROPOSED, VERIFIED
from .order import Order, require_state


class Landed(NamedTuple):
    order: Order
    # Whether the work is on the client's remote, in words.
    pushed: str
    next_step: str
    # What went wrong after the landing itself.
    problem: str = ""


def land(hub: Hub, caller: Caller, order_id: str, by_pull_request: bool = False) -> Landed | Approval:
    """Land a verified order and journal it. An approval is the request for a draft pull request."""
    order = Ledger.read(hub).get(order_id, caller.viewer)
    if order.state == PROPOSED:
        return close_as_merged(hub, caller, order, pull_requests.progress(hub, order))
    repo = repos.locate(hub, order)
    with moving.lock(hub, repo):
        ledger = Ledger.read(hub)
        ledger.require_intact()
        order = ledger.order(order.id)
        require_state(order, "landed", VERIFIED)
        by_pull_request = by_pull_request or pull_requests.is_wanted(hub, order)
        theirs = upstream.fetch(repo, order.branch)
        if finished := moving.finish_cut_off(hub, caller, repo, [order]):
            return write_up(hub, caller, finished[0], *upstream.whether_pushed(repo, finished[0], theirs))
        # Where the remote has the commit itself, the local branch can still be brought up to it.
        is_pushed = bool(theirs.tip) and objects.is_ancestor(repo, order.commit, theirs.tip)
        if (by_pull_request or not is_pushed) and (merged := close_if_merged(hub, caller, order, theirs)):
            return merged
        reviews.require_approval(hub, ledger, order)
        verifying.require_accepted(hub, order)
        if by_pull_request:
            counts = verifying.recheck(hub, caller, ledger, order)
            Ledger.read(hub, rehash=True).require_intact()
            return pull_requests.request(hub, caller, order, repo, counts)
        tip, work_tip = repos.tip(repo, order.branch), repos.tip(repo, order.receipt["branch"])
        _require_fast_forward(repo, order, tip)
        upstream.refuse_if_ahead(repo, order, theirs)
        verifying.recheck(hub, caller, ledger, order)
        (order,) = moving.move_and_record(
            hub, caller, repo, str(tip), [moving.Move(order, order.commit, work_tip)]
        )
    return write_up(hub, caller, order, *upstream.whether_pushed(repo, order, theirs))


def close_as_merged(hub: Hub, caller: Caller, order: Order, progress: Progress) -> Landed:
    """Close and journal an order whose pull request is merged. Raises if it is not."""
    return write_up(hub, caller, *merges.by_pull_request(hub, caller, order, progress))


def close_if_merged(hub: Hub, caller: Caller, order: Order, theirs: upstream.Upstream) -> Landed | None:
    """Close and journal a verified order whose work the remote's branch has."""
    merged = merges.by_branch(hub, caller, order, repos.locate(hub, order), theirs)
    return write_up(hub, caller, *merged) if merged else None


def write_up(hub: Hub, caller: Caller, order: Order, pushed: str, next_step: str = "") -> Landed:
    """Put a landing in the journal."""
    # A repo may go by its path, which belongs in no journal.
    where = f"{order.branch} of {os.path.basename(order.repo)} at {order.landed_commit[:9]}"
    lines = [f"Landed {order.id} on {where}: {order.marked_title()}", pushed]
    if order.receipt["uncertain"] != NOTHING_SAID:
        lines.append(f"Uncertain: {order.receipt['uncertain']}")
    try:
        registry.note_own_entry(caller.session, journal.write(hub, order.folder, "\n".join(lines)))
    except (HubError, OSError) as error:
        return Landed(order, pushed, next_step, f"the landing is not in the journal: {explain(error)}")
    return Landed(order, pushed, next_step)


def _require_fast_forward(repo: str, order: Order, tip: str | None) -> None:
    if tip is None:
        raise HubError(f"{repo} has no branch {order.branch}")
    if not (objects.is_ancestor(repo, tip, order.commit) or objects.is_ancestor(repo, order.commit, tip)):
        raise HubError(
            f"not landed: {order.branch} has moved on",
            next_step=f"rebase the work onto it, then run: bin/hub order done {order.id}; "
            "or have that done, with: bin/hub order land --all",
        )
