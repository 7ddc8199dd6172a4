"""Asking for the owner's word, and acting on it."""

import importlib
import re
from collections.abc import Callable
from typing import Protocol

from hub_checks.adapters.notify import notifier
from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UnknownError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.records.approvals import DONE, FAILED, UNKNOWN, VOID
from hub_checks.features.orders import issuing
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval
from hub_checks.scanner.display import one_line, safe

from . import approval_outcomes
from .approval_outcomes import OWNER


class Kind(Protocol):
    """Met by a module, which gives its own type to the action."""

    def describe(self, hub: Hub, action: object) -> str:
        """All that would be done, made from the action itself and not from the asker's words."""

    def check(self, hub: Hub, action: object) -> None:
        """Raise if anything has changed since it was asked for."""

    def carry_out(self, hub: Hub, action: object) -> dict[str, object]:
        """Do it. Returns the fields of its ledger record, and an `outcome` to say in place of "Done"."""


# Each kind's module, which is loaded only when an approval of that kind is shown or carried out.
KINDS = {
    "push": "features.orders.pushing",
    "pull_request": "features.orders.pull_requests",
    "terms": "features.orders.editing",
    "waive": "features.orders.waivers",
    "message": "features.comms.approved",
    "github_review": "features.comms.reviews.publishing",
    "comment": "flows.tickets.comments",
    "command": "features.guard.held_commands",
    "edit": "features.guard.held_edits",
    "call": "features.guard.held_calls",
    "budget": "features.usage.raising",
    "team": "flows.teams.starting",
    "overnight": "flows.teams.overnight.dispatch",
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise UnknownError(
            f"this hub does not know approvals of the kind {name}", next_step="run bin/hub update"
        )
    kind: Kind = importlib.import_module(f"hub_checks.{KINDS[name]}")
    return kind


def ask(hub: Hub, approval: Approval) -> str:
    if approvals.add(hub, approval):
        notifier.call_owner(hub, approval.summary)
    return (
        f"Nothing is done yet: {approval.summary} waits for the owner, who must run in a terminal of "
        f"their own: bin/hub approve {approval.id}"
    )


def describe(hub: Hub, approval: Approval) -> str:
    what = kind_named(approval.kind).describe(hub, approval.action)
    before = approval.failure and f" It was approved before, but {approval.failure}"
    return safe(f"{what}\nAsked for by {approval.by}.{before}")


def carry_out(hub: Hub, approval: Approval) -> str:
    """Do what was asked for, and record it. Only for a caller that has passed the owner check."""
    require_unchanged(hub, approval)
    approval_outcomes.announce_cut_off(hub)
    with approvals.running(hub, approval):
        try:
            text = _run(hub, approval)
        except BaseException as error:
            _keep_for_another_try(hub, approval, error)
            raise
        approvals.finish(hub, approval)
    approval_outcomes.announce(hub, approval, DONE, text, OWNER)
    return text


def _keep_for_another_try(hub: Hub, approval: Approval, error: BaseException) -> None:
    # Only a kind's own refusal shows that the action was not done.
    outcome = FAILED if isinstance(error, HubError) and not isinstance(error, UnknownError) else UNKNOWN
    problem = one_line(explain(error), 600) if isinstance(error, (HubError, OSError)) else approvals.CUT_OFF
    approvals.fail(hub, approval, outcome, problem)
    approval_outcomes.announce(hub, approval, outcome, problem, OWNER)
    with Editing(hub) as ledger:
        ledger.add("failure", OWNER, approval=approval.id, result=outcome)


def _run(hub: Hub, approval: Approval) -> str:
    with Editing(hub) as ledger:
        ledger.add("approve", OWNER, **ledger_fields(approval), asked_by=approval.by)
    fields = kind_named(approval.kind).carry_out(hub, approval.action)
    outcome = fields.pop("outcome", f"Done: {approval.summary}.")
    try:
        with Editing(hub) as ledger:
            ledger.add(approval.kind, OWNER, approval=approval.id, **fields)
    except HubError as error:
        raise UnknownError(f"it was carried out, but could not be recorded: {error}") from None
    order = ledger.find(str(fields.get("order", "")))
    team = fields.get("team") and f"Its id is {fields['team']}."
    parts = [outcome, fields.get("url"), team, order and f"{order.id} is {order.state}."]
    return " ".join(map(str, filter(None, parts)))


def accept_checks(hub: Hub, order_id: str, show: Callable[[str], None]) -> str:
    owner.require_terminal("accept checks")
    order = Ledger.read(hub).get(order_id)
    commands = filter(None, [order.prepare, *order.checks, *(f"(given {path})" for path in order.bring)])
    show(safe("\n".join([f"{order.id}, {order.title}, in {order.repo}:", *commands])))
    owner.confirm("accept checks", "These commands will run as you. Accept them?")
    with Editing(hub) as ledger:
        ledger.add("accept", OWNER, order=order.id)
    issuing.accept(hub, order)
    return f"The checks of {order.id} may run on this clone."


def require_unchanged(hub: Hub, approval: Approval) -> None:
    Ledger.read(hub).require_intact()
    try:
        kind_named(approval.kind).check(hub, approval.action)
    except UnknownError:
        raise
    except HubError as error:
        with Editing(hub) as ledger:
            approvals.take(hub, approval)
            ledger.add("void", OWNER, **ledger_fields(approval))
        approval_outcomes.announce(hub, approval, VOID, str(error))
        more = "more " if approval.failure else ""
        raise HubError(f"{approval.id} is void, and nothing {more}was done: {error}") from None


def ledger_fields(approval: Approval) -> dict[str, object]:
    """What the ledger says of an approval. A local path is cut, with all after it, as it may have spaces."""
    what = re.sub(r"(?<= )[/~].*", "a local repo", approval.summary)
    return {"approval": approval.id, "what": what, "folder": approval.folder}
