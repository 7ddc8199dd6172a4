"""Changing an order's terms. A change that loosens them is an approval, which waits for the owner."""

import json
from dataclasses import dataclass
from typing import TypedDict

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import issuing, order_file
from .events import CHANGE, REFACTOR, Terms
from .ledger import Editing, Ledger
from .listing import UNCLOSED
from .order import FOR_OLD_CLONES, Order, require_state

KIND = "terms"


class Loosening(TypedDict):
    """What the owner approves."""

    order: str
    was: Terms
    terms: Terms
    why: str


@dataclass
class Changes:
    """Each replaces the term of its name. None leaves that as it is."""

    title: str | None = None
    checks: list[str] | None = None
    prepare: str | None = None
    bring: list[str] | None = None
    paths: list[str] | None = None
    after: list[str] | None = None
    changes: list[str] | None = None
    refactor: bool | None = None
    has_tests: bool | None = None


def edit(hub: Hub, caller: Caller, order_id: str, changes: Changes, why: str = "") -> Order | Approval:
    why = issuing.optional("why", why)
    with Editing(hub) as ledger:
        order = ledger.get(order_id, caller.viewer)
        require_state(order, "edited", *UNCLOSED)
        terms = issuing.checked(ledger, caller, _changed(order, changes))
        _refuse_a_circle(ledger, order, terms["after"])
        # Added now, a check is meant as the proof that the work lacks.
        is_for_proof = changes.checks is not None and _is_unproven(order)
        if is_for_proof or loosened(order.terms, terms):
            terms["added_checks"] = []
        if terms == order.terms:
            raise UsageError(f"that changes no term of {order.id}", next_step="see bin/hub order edit --help")
        if loosened(order.terms, terms):
            action = Loosening(order=order.id, was=order.terms, terms=terms, why=why)
            return Approval(
                KIND, dict(action), f"loosen the terms of {order.id}", order.folder, caller.address
            )
        # Commands from another clone do not become this one's by being edited here.
        if issuing.is_accepted(hub, order):
            issuing.accept_terms(hub, order.repo, terms)
        text = _make_way(hub, ledger, order, terms, caller.address)
        ledger.add(KIND, caller.address, order=order.id, terms=terms, text=text, why=why)
    return order


def loosened(old: Terms, new: Terms) -> list[str]:
    """Each way in which work that the old terms refuse could meet the new ones."""
    proving = [set(terms["checks"]) - set(terms["added_checks"]) for terms in (old, new)]
    ways = {
        # One that ran first could change the copy under the others.
        "a check is dropped or runs later": new["checks"][: len(old["checks"])] != old["checks"],
        "another check counts as proof": new["proof"] == CHANGE and proving[1] - proving[0],
        "the copy is prepared differently": (old["prepare"], old["bring"]) != (new["prepare"], new["bring"]),
        "more paths may change": old["paths"] and not (new["paths"] and {*new["paths"]} <= {*old["paths"]}),
        "it waits for fewer orders": set(old["after"]) - set(new["after"]),
        "its checks need not be tests": old["has_tests"] and not new["has_tests"],
        "it asks for another proof": old["proof"] != new["proof"],
        "more tests may change": set(new["changes"]) - set(old["changes"]),
    }
    return [way for way, applies in ways.items() if applies]


def describe(hub: Hub, action: Loosening) -> str:
    order, old, new = Ledger.read(hub).get(action["order"]), action["was"], action["terms"]
    lines = [f"Loosen {order.id} ({order.title}): {', '.join(loosened(old, new))}."]
    for name, value in new.items():
        if value != old.get(name) and name != "added_checks":
            before, after = (json.dumps(term, ensure_ascii=False) for term in (old.get(name), value))
            lines.append(f"- {name}: {before} -> {after}")
    lines.append(f"These will run as you. {order_file.done_when(new)}")
    if action["why"]:
        lines.append(f"Because: {action['why']}")
    return "\n".join(lines)


def check(hub: Hub, action: Loosening) -> None:
    order = Ledger.read(hub).get(action["order"])
    require_state(order, "edited", *UNCLOSED)
    if order.terms != action["was"]:
        raise HubError(f"{order.id} has other terms by now")


def carry_out(hub: Hub, action: Loosening) -> dict[str, object]:
    """Return the record of the edit, which the approval adds to the ledger."""
    with Editing(hub) as ledger:
        order = ledger.order(action["order"])
        issuing.accept_terms(hub, order.repo, action["terms"])
        text = _make_way(hub, ledger, order, action["terms"], "owner")
    return {"order": order.id, "terms": action["terms"], "text": text, "why": action["why"]}


def _changed(order: Order, changes: Changes) -> Terms:
    terms = order.terms.copy()
    if changes.title is not None:
        terms["title"] = changes.title
    if changes.checks is not None:
        terms["checks"] = [command.strip() for command in changes.checks]
        if set(terms["checks"]) > set(order.checks):
            terms["checks"] = [*order.checks, *(new for new in terms["checks"] if new not in order.checks)]
        proving = set(order.checks) - set(order.added_checks)
        terms["added_checks"] = [command for command in terms["checks"] if command not in proving]
    if changes.prepare is not None:
        terms["prepare"] = changes.prepare
    if changes.bring is not None:
        terms["bring"] = changes.bring
    if changes.paths is not None:
        terms["paths"] = changes.paths
    if changes.after is not None:
        terms["after"] = changes.after
    if changes.changes is not None:
        terms["changes"] = changes.changes
    if changes.refactor is not None:
        terms["proof"] = REFACTOR if changes.refactor else CHANGE
    if changes.has_tests is not None:
        terms["has_tests"] = changes.has_tests
    return terms


def _is_unproven(order: Order) -> bool:
    return any(finding["id"].rpartition("-")[0] == "unproven" for finding in order.open_findings())


def _refuse_a_circle(ledger: Ledger, order: Order, after: list[str]) -> None:
    waiting, seen = list(after), set(after)
    while waiting:
        if (name := waiting.pop()) == order.id:
            raise UsageError(f"{order.id} would wait for itself", next_step="name other orders with --after")
        if earlier := ledger.find(name):
            waiting += set(earlier.after) - seen
            seen.update(earlier.after)


def _make_way(hub: Hub, ledger: Ledger, order: Order, terms: Terms, by: str) -> str:
    """Do what must come before the record of an edit. Returns the fingerprint of the order's file."""
    if "terms" not in order.issue and not order.revision and not order.differs_only_in_title(terms):
        why = "its terms were edited, which needs a newer hub; run bin/sync --yes"
        ledger.add("drop", by, order=order.id, why=why, **{FOR_OLD_CLONES: True})
    return order_file.rewrite(hub, order, terms)
