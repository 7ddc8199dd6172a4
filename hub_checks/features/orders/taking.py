"""Taking an order, and giving it back."""

import time

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import first_taker, rounds
from hub_checks.model.sessions.caller import Caller

from . import listing
from .ledger import Editing, Ledger
from .listing import BLOCKED, OPEN, TAKEN
from .order import Order, require_state


def take(hub: Hub, caller: Caller, order_id: str) -> Order:
    return assign(hub, caller, order_id, caller.address)


def assign(hub: Hub, caller: Caller, order_id: str, holder: str) -> Order:
    """What a team's agent takes, or is given, needs a review."""
    is_for_team = holder != caller.address or bool(caller.session and caller.session.has_seat)
    with hub.lock(rounds.LOCK):
        ledger = Ledger.read(hub)
        ledger.require_intact()
        order = ledger.get(order_id, caller.viewer)
        if order.state == TAKEN and order.holder == holder and caller.session:
            return order
        _require_free(ledger, order)
        if mirror.has_remote(hub):
            ours = first_taker.Take(order.takes + 1, hub.clone_id(), holder, int(time.time()))
            first_taker.win(hub, order.id, ours)
        with Editing(hub) as ledger:
            _require_free(ledger, ledger.order(order.id))
            ledger.add(
                "take", holder, order=order.id, **({"assigned_by": caller.address} if is_for_team else {})
            )
    return ledger.order(order.id)


def give_back(hub: Hub, caller: Caller, order_id: str) -> Order:
    with Editing(hub) as ledger:
        order = ledger.get(order_id, caller.viewer)
        require_state(order, "given back", TAKEN)
        refuse_if_held_by_another(hub, caller, order)
        ledger.add("release", caller.address, order=order.id)
    return order


def refuse_if_held_by_another(hub: Hub, caller: Caller, order: Order) -> None:
    """Once the holder's session has ended, anyone may carry on. So may a person at a terminal."""
    from hub_checks.features.peers import who
    from hub_checks.features.peers.presence import roster

    if caller.session and order.state == TAKEN and order.holder != caller.address:
        live = {peer.address for peer in (*who.local(hub), *roster.elsewhere(hub))}
        if order.holder in live:
            raise HubError(f"{order.holder} has taken {order.id} and is still here; send it a message")


def _require_free(ledger: Ledger, order: Order) -> None:
    require_state(order, "taken", OPEN, BLOCKED)
    if waiting := listing.waits_for(ledger, order.after):
        raise HubError(f"{order.id} can start only once {', '.join(waiting)} has landed")
