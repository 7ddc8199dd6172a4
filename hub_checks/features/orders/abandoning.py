"""Releasing the orders of sessions that have ended, and giving them back to one that is resumed.

Only the clone that ran a session can tell that it has ended, so each clone does this for its own.
"""

import contextlib
import os

from hub_checks.base.clock import DAY, is_within
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import WORKER, Worker
from hub_checks.base.store import Stored
from hub_checks.model.sessions import registry, seats

from .ledger import Editing, Ledger
from .listing import OPEN, TAKEN
from .order import Order

RESUMABLE_SECONDS = 30 * DAY


def release_abandoned(hub: Hub) -> None:
    """Release what ended sessions left unfinished. If the ledger cannot be changed, a later call does it."""
    for stored in WORKER.every(hub):
        with contextlib.suppress(HubError, OSError):
            worker = stored.read()
            if worker is None or worker.clone != hub.clone_id():
                stored.remove()
            elif worker.released:
                if not is_within(os.path.getmtime(stored.path), RESUMABLE_SECONDS):
                    stored.remove()
            elif not _is_here(hub, worker):
                _release(hub, stored, worker)


def release(ledger: Ledger, order: Order, by: str) -> None:
    """Record that an order's worker has gone. That is void if another clone knows of later work."""
    ledger.add("release", by, order=order.id, why="its session ended", abandoned=order.worked)


def _is_here(hub: Hub, worker: Worker) -> bool:
    """A team member keeps its order from one of its sessions to the next."""
    is_live = any(session.address == worker.address for session in registry.live(hub))
    return is_live or seats.exists(hub, worker.address)


def _release(hub: Hub, stored: Stored[Worker], worker: Worker) -> None:
    with Editing(hub) as ledger:
        unfinished = [order for order in ledger.worked_on_by(worker.address) if order.state in (OPEN, TAKEN)]
        # What was assigned may be waiting for its member to start. Its team gives it back.
        if any(order.is_assigned and order.state == TAKEN for order in unfinished) or _is_here(hub, worker):
            return
        for order in unfinished:
            if not order.is_abandoned:
                release(ledger, order, worker.address)
        if unfinished:
            stored.write(Worker(worker.address, worker.clone, [order.id for order in unfinished]))
        else:
            stored.remove()
