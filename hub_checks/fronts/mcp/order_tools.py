"""The tools for orders and goals."""

import contextlib
import os
import threading
from concurrent.futures import Future, wait
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.text import first
from hub_checks.features.orders import (
    display,
    goals,
    issuing,
    landing,
    listing,
    pushing,
    queries,
    receipts,
    repos,
    reviews,
    taking,
    verifying,
    waivers,
)
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order
from hub_checks.features.peers import messaging
from hub_checks.flows import approving
from hub_checks.model.sessions.caller import Caller

from .call import Call
from .table import Input, Name, Tool

SHOWN = 40
# Codex gives up on a tool after a minute.
WAIT_SECONDS = 45


class NewOrder(Input):
    title: str
    why: str
    checks: Annotated[list[str], Meta(description="Commands that pass when it is done")]
    bounds: str
    folder: Name = ""
    repo: Name = ""
    paths: Annotated[list[str], Meta(description="What may change")] = []
    after: list[Name] = []
    goal: Name = ""
    has_tests: bool = True


def order_new(call: Call, given: NewOrder) -> str:
    """Issue a work order."""
    if (folder := call.folder(given.folder)) is None:
        raise UsageError("name the order's folder")
    terms = issuing.Wanted(**{**msgspec.structs.asdict(given), "folder": folder})
    terms.repo = _repo(call, given.repo)
    return display.brief(issuing.issue(call.hub, call.caller, terms))


class OrderAction(Input):
    action: Literal["list", "ready", "show", "take", "release", "approve", "reject"]
    id: Name = ""
    commit: Name = ""
    note: str = ""


def order(call: Call, given: OrderAction) -> str:
    """List orders, or show, take, give back or review one."""
    if given.action in ("list", "ready"):
        rows, problems = queries.select(call.hub, call.viewer, None, None, given.action == "ready", False)
        rows.sort(key=lambda row: row["folder"] != call.caller.folder)
        return "\n".join([*problems, *first(list(map(listing.line, rows)), SHOWN)]) or "No orders."
    if given.action in ("approve", "reject"):
        return display.brief(
            reviews.review(
                call.hub, call.caller, given.id, given.commit, given.action == "approve", given.note
            )
        )
    if given.action == "release":
        return display.brief(taking.give_back(call.hub, call.caller, given.id))
    if given.action == "take":
        return display.whole(call.hub, taking.take(call.hub, call.caller, given.id))
    return display.whole(call.hub, Ledger.read(call.hub).get(given.id, call.viewer))


class Receipt(Input):
    id: Name
    status: Literal["pass", "fail", "blocked"]
    commit: Name
    passed: int
    failed: int
    skipped: int
    uncertain: str


def receipt(call: Call, given: Receipt) -> str:
    """Report on an order, with the test counts of its own checks."""
    fields = {key: value for key, value in msgspec.structs.asdict(given).items() if key != "id"}
    directory = call.session.directory if call.session else ""
    return display.brief(
        receipts.submit(call.hub, call.caller, given.id, receipts.Receipt(**fields), directory)
    )


class OrderRun(Input):
    action: Literal["verify", "land"]
    id: Name


def order_run(call: Call, given: OrderRun) -> str:
    """Rerun an order's checks on its receipt, or land it."""
    outcome: Future[str] = Future()
    hub = Hub(call.hub.root)
    threading.Thread(target=_run, args=(hub, call.caller, given, outcome), daemon=True).start()
    wait([outcome], WAIT_SECONDS)
    # Cancelling fails if the result is there, and otherwise tells the thread to send it as a message.
    return (
        f"{given.id} is still being checked. The result will come as a message."
        if outcome.cancel()
        else outcome.result()
    )


class Request(Input):
    action: Literal["push", "waive"]
    target: Annotated[Name, Meta(description="The branch, or the order")]
    what: Annotated[Name, Meta(description="The commit, or the finding")]
    why: str = ""
    repo: Name = ""


def ask_owner(call: Call, given: Request) -> str:
    """Queue a push, or the waiver of a finding, for the owner's approval."""
    if given.action == "waive":
        return approving.ask(
            call.hub, waivers.request(call.hub, call.caller, given.target, given.what, given.why)
        )
    repo = repos.choose(call.hub, call.caller.folder, _repo(call, given.repo))[1]
    return approving.ask(
        call.hub, pushing.request(call.hub, call.caller, repo, given.what, given.target, "origin")
    )


class GoalAction(Input):
    id: Name = ""
    title: str = ""
    state: Annotated[Name, Meta(description=" ".join(goals.STATES))] = ""
    orders: list[Name] = []


def goal(call: Call, given: GoalAction) -> str:
    """List goals; add one with title; with id, move it or link orders."""
    hub, me = call.hub, call.caller
    if not (given.id or given.title):
        found, problems = goals.visible(hub, me)
        return "\n".join([*problems, *map(goals.line, found[-SHOWN:])]) or "No goals."
    one = (
        goals.find(hub, me, given.id) if given.id else goals.create(hub, me, call.folder(""), given.title, "")
    )
    one = goals.link(hub, me, one.id, given.orders) if given.orders else one
    return goals.line(goals.move(hub, me, one.id, given.state, "") if given.state else one)


def _repo(call: Call, typed: str) -> str:
    """A name as it is, and a path only if the caller may reach it."""
    return call.paths([typed])[0] if typed.startswith(("/", "~", ".")) or os.path.isdir(typed) else typed


def _run(hub: Hub, caller: Caller, given: OrderRun, outcome: "Future[str]") -> None:
    failure = None
    try:
        if given.action == "verify":
            checked = verifying.verify(hub, caller, given.id)
            text = f"{display.verdict(hub, checked)}\n{display.brief(checked)}"
        else:
            landed = landing.land(hub, caller, given.id)
            text = display.brief(landed) if isinstance(landed, Order) else approving.ask(hub, landed)
    except Exception as error:
        text = str(error) if isinstance(error, (HubError, OSError)) else log_crash(hub.root, "tools.log")
        failure = HubError(text)
    if outcome.set_running_or_notify_cancel():
        outcome.set_exception(failure) if failure else outcome.set_result(text)
    elif caller.session:
        with contextlib.suppress(HubError):  # The session has gone; the ledger has the result.
            messaging.send(
                hub, Caller(hub, None, None), caller.address, text[: messaging.MAX_CHARACTERS // 2]
            )


TOOLS = (Tool(order_new), Tool(order), Tool(receipt), Tool(order_run), Tool(ask_owner), Tool(goal))
