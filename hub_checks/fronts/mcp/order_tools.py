"""The tools for orders and goals."""

import contextlib
import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import Annotated, Literal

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
from hub_checks.flows.operations.call import About, Call, Result
from hub_checks.flows.operations.inputs import Name
from hub_checks.model.sessions.caller import Caller

from .table import Tool

SHOWN = 40
# Codex gives up on a tool after a minute.
WAIT_SECONDS = 45


def order_new(
    call: Call,
    title: str,
    why: str,
    checks: Annotated[list[str], About("Commands that pass when it is done")],
    bounds: str,
    folder: Name = "",
    repo: Name = "",
    paths: Annotated[Sequence[str], About("What may change")] = (),
    after: Sequence[Name] = (),
    goal: Name = "",
    has_tests: bool = True,
) -> Result:
    """Issue a work order."""
    if (chosen := call.folder(folder)) is None:
        raise UsageError("name the order's folder")
    terms = issuing.Wanted(
        folder=chosen,
        title=title,
        why=why,
        checks=checks,
        bounds=bounds,
        repo=_repo(call, repo),
        paths=list(paths),
        after=list(after),
        goal=goal,
        has_tests=has_tests,
    )
    return Result(display.brief(issuing.issue(call.hub, call.caller, terms)))


def order(
    call: Call,
    action: Literal["list", "ready", "show", "take", "release", "approve", "reject"],
    id: Name = "",
    commit: Name = "",
    note: str = "",
) -> Result:
    """List orders, or show, take, give back or review one."""
    if action in ("list", "ready"):
        rows, problems = queries.select(call.hub, call.viewer, None, None, action == "ready", False)
        rows.sort(key=lambda row: row["folder"] != call.caller.folder)
        return Result("\n".join([*problems, *first(list(map(listing.line, rows)), SHOWN)]) or "No orders.")
    if action in ("approve", "reject"):
        return Result(
            display.brief(reviews.review(call.hub, call.caller, id, commit, action == "approve", note))
        )
    if action == "release":
        return Result(display.brief(taking.give_back(call.hub, call.caller, id)))
    if action == "take":
        return Result(display.whole(call.hub, taking.take(call.hub, call.caller, id)))
    return Result(display.whole(call.hub, Ledger.read(call.hub).get(id, call.viewer)))


def receipt(
    call: Call,
    id: Name,
    status: Literal["pass", "fail", "blocked"],
    commit: Name,
    passed: int,
    failed: int,
    skipped: int,
    uncertain: str,
) -> Result:
    """Report on an order, with the test counts of its own checks."""
    given = receipts.Receipt(
        status=status, commit=commit, passed=passed, failed=failed, skipped=skipped, uncertain=uncertain
    )
    directory = call.session.directory if call.session else ""
    return Result(display.brief(receipts.submit(call.hub, call.caller, id, given, directory)))


def order_run(call: Call, action: Literal["verify", "land"], id: Name) -> Result:
    """Rerun an order's checks on its receipt, or land it."""
    outcome: Future[str] = Future()
    hub = Hub(call.hub.root)
    threading.Thread(target=_run, args=(hub, call.caller, action, id, outcome), daemon=True).start()
    wait([outcome], WAIT_SECONDS)
    # Cancelling fails if the result is there, and otherwise tells the thread to send it as a message.
    return Result(
        f"{id} is still being checked. The result will come as a message."
        if outcome.cancel()
        else outcome.result()
    )


def ask_owner(
    call: Call,
    action: Literal["push", "waive"],
    target: Annotated[Name, About("The branch, or the order")],
    what: Annotated[Name, About("The commit, or the finding")],
    why: str = "",
    repo: Name = "",
) -> Result:
    """Queue a push, or the waiver of a finding, for the owner's approval."""
    if action == "waive":
        return Result(approving.ask(call.hub, waivers.request(call.hub, call.caller, target, what, why)))
    repo = repos.choose(call.hub, call.caller.folder, _repo(call, repo))[1]
    return Result(
        approving.ask(call.hub, pushing.request(call.hub, call.caller, repo, what, target, "origin"))
    )


def goal(
    call: Call,
    id: Name = "",
    title: str = "",
    state: Annotated[Name, About(" ".join(goals.STATES))] = "",
    orders: Sequence[Name] = (),
) -> Result:
    """List goals; add one with title; with id, move it or link orders."""
    hub, me = call.hub, call.caller
    if not (id or title):
        found, problems = goals.visible(hub, me)
        return Result("\n".join([*problems, *map(goals.line, found[-SHOWN:])]) or "No goals.")
    one = goals.find(hub, me, id) if id else goals.create(hub, me, call.folder(""), title, "")
    one = goals.link(hub, me, one.id, list(orders)) if orders else one
    return Result(goals.line(goals.move(hub, me, one.id, state, "") if state else one))


def _repo(call: Call, typed: str) -> str:
    """A name as it is, and a path only if the caller may reach it."""
    return call.paths([typed])[0] if typed.startswith(("/", "~", ".")) or os.path.isdir(typed) else typed


def _run(hub: Hub, caller: Caller, action: str, id: str, outcome: "Future[str]") -> None:
    failure = None
    try:
        if action == "verify":
            checked = verifying.verify(hub, caller, id)
            text = f"{display.verdict(hub, checked)}\n{display.brief(checked)}"
        else:
            landed = landing.land(hub, caller, id)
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


# order_new and order_run together run any command, which would get round the client's own prompt.
TOOLS = (
    Tool(order_new, asks_first=True),
    Tool(order),
    Tool(receipt),
    Tool(order_run, asks_first=True),
    Tool(ask_owner),
    Tool(goal),
)
