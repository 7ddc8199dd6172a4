"""Taking, reporting on, reviewing and dropping an order. None of it runs a check."""

import os
from typing import Literal

from hub_checks.features.orders import display, issuing, receipts, reviews, taking

from .call import Call, Result
from .inputs import Name
from .order_lists import nearest_orders
from .order_showing import OrderResult, show

SHOWN = 40


def order(
    call: Call,
    action: Literal["list", "ready", "show", "take", "release", "approve", "reject"],
    id: Name = "",
    commit: Name = "",
    note: str = "",
) -> Result:
    """List orders, or show, take, give back or review one."""
    if action in ("list", "ready"):
        return nearest_orders(call, only_ready=action == "ready", most=SHOWN)
    if action in ("approve", "reject"):
        return review(call, id, commit, action == "approve", note)
    return {"show": show, "take": take, "release": release}[action](call, id)


def take(call: Call, id: str) -> OrderResult:
    taken = taking.take(call.hub, call.caller, id)
    return OrderResult(taken, display.whole(call.hub, taken))


def release(call: Call, id: str) -> OrderResult:
    return OrderResult(taking.give_back(call.hub, call.caller, id))


def review(call: Call, id: str, commit: str, is_approved: bool, note: str) -> OrderResult:
    return OrderResult(reviews.review(call.hub, call.caller, id, commit, is_approved, note))


def drop(call: Call, id: str, why: str) -> OrderResult:
    return OrderResult(issuing.drop(call.hub, call.caller, id, why))


def receipt(
    call: Call,
    id: Name,
    status: Literal["pass", "fail", "blocked"],
    commit: Name,
    uncertain: str,
    passed: int = 0,
    failed: int = 0,
    skipped: int = 0,
    *,
    directory: str = "",
) -> OrderResult:
    """Say that an order failed or is blocked."""
    given = receipts.Receipt(
        status=status, commit=commit, passed=passed, failed=failed, skipped=skipped, uncertain=uncertain
    )
    return OrderResult(receipts.submit(call.hub, call.caller, id, given, directory or directory_of(call)))


def directory_of(call: Call) -> str:
    """Where a tool's caller works, and so what HEAD means."""
    return call.session.directory if call.session else os.getcwd()
