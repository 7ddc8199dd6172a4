"""Making an order of each labelled issue, once, and dropping it when the issue is taken back."""

import itertools
import time
from collections import defaultdict
from hashlib import sha256

from hub_checks.adapters.forges import links
from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.features.guard import standing
from hub_checks.features.orders import issuing, repos, upstream
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.features.orders.listing import CLOSED, DROPPED
from hub_checks.features.orders.order import Order
from hub_checks.features.orders.ticket_text import Ticket
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import first_taker, rounds
from hub_checks.flows.unattended import ticket_triggers
from hub_checks.model.sessions.caller import Caller

from . import places, vouching
from .settings import BY


def orders_by_ticket(ledger: Ledger) -> dict[str, list[str]]:
    """The ids of each ticket's orders, oldest first, by the `key` of its link."""
    found = defaultdict(list)
    for record in ledger.of_kinds("issue"):
        if "ticket" in record:
            found[key(str(record["ticket"]))].append(str(record.get("order")))
    return dict(found)


def key(url: str) -> str:
    return url.casefold().partition("://")[2].partition("#")[0].rstrip("/")


def under_former_names(hub: Hub, url: str, ledger: Ledger) -> list[Order]:
    """An issue's orders from before its repo was renamed or moved. The forge leads their links to it."""
    own = key(url)
    ends = own.partition("/")[0], own.rpartition("/")[2]
    found = []
    for name, ids in orders_by_ticket(ledger).items():
        if name != own and (name.partition("/")[0], name.rpartition("/")[2]) == ends:
            orders = list(filter(None, map(ledger.find, ids)))
            is_issue = bool(orders and links.parse_issue(orders[0].ticket))
            if is_issue and (issue := places.issue_at(hub, orders[0].ticket)) and key(issue.url) == own:
                found += orders
    return found


def may_get_order(earlier: list[Order]) -> bool:
    return all(order.state == DROPPED for order in earlier)


def take_in(hub: Hub, url: str, earlier: list[Order], folder: str, repo_name: str) -> None:
    """Issue the order of a labelled issue, unless that label has had one. Raises if it does not count."""
    label = config.require(hub).tickets.label
    # The text first, so that the history covers every edit that is in it.
    connection, ref, _ = places.connect(hub, url)
    issue = connection.issue(ref)
    if not (issue and issue.is_open and issue.has(label)):
        return
    if (labelled := connection.labelling(issue, label)) is None:
        raise HubError("the forge does not say who labelled it", next_step=vouching.ANEW)
    earlier = [*under_former_names(hub, url, Ledger.read(hub)), *earlier]
    # A dropped order stays dropped until the label is set anew.
    if not may_get_order(earlier) or any(vouching.has_served(labelled, order) for order in earlier):
        return
    vouching.require_writers_word(connection, issue, labelled)
    # Issuing accepts the row's commands, and the order would keep them once the row is as it was.
    if standing.covering(hub, (work := ticket_triggers.work(hub)).name):
        standing.require(hub, work)
    name, repo = repos.choose(hub, folder, repo_name)
    theirs = upstream.fetch(repo, branch := repos.default_branch(repo))
    if not theirs.is_fresh:
        raise UnknownError(f"{branch} of {name} could not be fetched")
    order_id = _id_for(hub, issue.url, len({order.id for order in earlier}))
    _win(hub, order_id)
    ticket = Ticket(issue.url, issue.title, issue.body, labelled.time)
    # The remote's tip, since the local branch may be stale, or hold commits that are not to be published.
    wanted = issuing.Wanted(folder, "", repo=name, branch=branch, base=theirs.tip, ticket=ticket, id=order_id)
    issuing.issue(hub, caller(hub), wanted)


def why_withdrawn(hub: Hub, order: Order) -> str:
    """Why an issue no longer asks for its order. Empty while it does."""
    if (issue := places.issue_at(hub, order.ticket)) is None:
        raise HubError("its issue is gone, or may not be seen")
    label = config.require(hub).tickets.label
    if not issue.is_open:
        return "its issue was closed"
    # Turning tickets off takes back no issue.
    return "" if not label or issue.has(label) else f"its issue is no longer labelled {label}"


def withdraw(hub: Hub, order: Order, why: str) -> None:
    with Editing(hub) as ledger:
        if ledger.order(order.id).state not in CLOSED:
            ledger.add("drop", BY, order=order.id, why=why)


def caller(hub: Hub) -> Caller:
    """The pass, which sees every folder."""
    own = Caller(hub, None, None)
    own.address = BY
    return own


def _id_for(hub: Hub, url: str, number: int) -> str:
    """The same id on every clone, so that even two records of it are one order."""
    ledger, hub_id = Ledger.read(hub), config.require(hub).id
    digests = (sha256(f"{hub_id} {key(url)} {number} {salt}".encode()) for salt in itertools.count())
    names = (f"o-{digest.hexdigest()[:8]}" for digest in digests)
    return next(name for name in names if not (other := ledger.find(name)) or key(other.ticket) == key(url))


def _win(hub: Hub, order_id: str) -> None:
    """Let the hub's remote decide which clone writes the order's file."""
    if not mirror.has_remote(hub):
        return
    try:
        with hub.lock(rounds.LOCK):
            take = first_taker.Take(1, hub.clone_id(), BY, int(time.time()))
            first_taker.win(hub, f"new-{order_id}", take, first_taker.SILENCE)
    except UnknownError:
        raise
    except HubError:
        step = "bin/sync --yes brings it, once that clone has synced"
        raise HubError(f"another clone has issued it as {order_id}", next_step=step) from None
