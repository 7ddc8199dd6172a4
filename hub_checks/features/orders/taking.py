"""Taking an order, and giving it back."""

import contextlib
import time

from hub_checks.base.clock import is_within
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import WORKER, Worker
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import first_taker, rounds
from hub_checks.features.peers.presence import roster
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

from . import abandoning
from .ledger import Editing, Ledger
from .listing import BLOCKED, OPEN, TAKEN
from .order import Order, require_state


def take(hub: Hub, caller: Caller, order_id: str) -> Order:
    return assign(hub, caller, order_id, caller.address)


def assign(hub: Hub, caller: Caller, order_id: str, holder: str) -> Order:
    """Make an address an order's holder. What a team's agent takes, or is given, needs a review."""
    is_for_team = holder != caller.address or bool(caller.session and caller.session.has_seat)
    abandoning.release_abandoned(hub)
    with hub.lock(rounds.LOCK):
        ledger = Ledger.read(hub)
        ledger.require_intact()
        order = ledger.get(order_id, caller.viewer)
        if order.state == TAKEN and order.holder == holder and caller.session:
            return order
        is_taken_over = has_lost_its_holder(hub, order)
        if not is_taken_over:
            _require_free(ledger, order)
        if mirror.has_remote(hub):
            ours = first_taker.Take(order.takes + 1, hub.clone_id(), holder, int(time.time()))
            first_taker.win(hub, order.id, ours)
        with Editing(hub) as ledger:
            now = ledger.order(order.id)
            if is_taken_over and (now.state, now.worked) == (TAKEN, order.worked):
                abandoning.release(ledger, now, caller.address)
            _require_free(ledger, now)
            assigned = {"assigned_by": caller.address} if is_for_team else {}
            ledger.add("take", holder, order=order.id, **assigned)
    return now


def take_back(hub: Hub) -> None:
    """Give each resumed session the orders that were released when it ended, unless somebody has begun."""
    for session in registry.live(hub):
        stored = WORKER.at(hub, session.address)
        if not (worker := stored.read()) or not worker.released:
            continue
        stored.write(Worker(worker.address, worker.clone))
        for order in Ledger.read(hub).worked_on_by(session.address):
            if order.is_abandoned:
                with contextlib.suppress(HubError):  # `order done` tries again, and says why it cannot.
                    take(hub, Caller(hub, session), order.id)


def give_back(hub: Hub, caller: Caller, order_id: str) -> Order:
    with Editing(hub) as ledger:
        order = ledger.get(order_id, caller.viewer)
        # Refused work is open already, and still its worker's to mend.
        if (order.state, order.worker) != (OPEN, caller.address):
            require_state(order, "given back", TAKEN)
        refuse_if_held_by_another(hub, caller, order)
        ledger.add("release", caller.address, order=order.id)
    return order


def refuse_if_held_by_another(hub: Hub, caller: Caller, order: Order) -> None:
    """Once the holder's session has ended, anyone may carry on. So may a person at a terminal."""
    is_anothers = caller.session and order.state == TAKEN and order.holder != caller.address
    if is_anothers and _is_live(hub, order.holder):
        raise HubError(
            f"{order.holder} has taken {order.id} and is still here", next_step="send it a message"
        )


def has_lost_its_holder(hub: Hub, order: Order) -> bool:
    """Whether a session holds it that no clone has any more, as when its machine never came back."""
    if order.state != TAKEN or order.is_assigned or order.holder.startswith("terminal-"):
        return False
    if is_within(order.worked / 1000, roster.GONE_SECONDS) or roster.caveat(hub):
        return False
    return not _is_live(hub, order.holder)


def _is_live(hub: Hub, address: str) -> bool:
    here = {session.address for session in roster.live_here(hub)}
    return address in here | {peer.address for peer in roster.elsewhere(hub)}


def _require_free(ledger: Ledger, order: Order) -> None:
    require_state(order, "taken", OPEN, BLOCKED)
    if waiting := ledger.waits_for(order):
        raise HubError(f"{order.id} can start only once {', '.join(waiting)} has landed")
