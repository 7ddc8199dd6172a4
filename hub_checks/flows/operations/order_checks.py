"""Issuing, editing, verifying and landing an order, and asking for the owner's word."""

import os
from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.features.orders import (
    display,
    editing,
    finishing,
    issuing,
    landing,
    pushing,
    repos,
    trial,
    verifying,
    waivers,
)
from hub_checks.features.orders.events import FAIL, PASS, UNKNOWN
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order
from hub_checks.features.orders.queue import running
from hub_checks.flows import approving
from hub_checks.flows.tickets import places
from hub_checks.model.approvals import Approval
from hub_checks.scanner.display import one_line

from .call import About, Call, Result
from .inputs import Name
from .order_showing import OrderResult
from .orders import directory_of

EXIT_CODES = {PASS: 0, FAIL: 1, UNKNOWN: 3}


class Request(Result):
    """Nothing is done yet. The front puts the approval before the owner."""

    def __init__(self, approval: Approval) -> None:
        super().__init__(approval.summary)
        self.approval = approval


class Attempt(TypedDict):
    """What became of one order among all that were to land."""

    id: str
    state: str
    detail: str


def order_new(
    call: Call,
    title: str = "",
    why: str = "",
    checks: Annotated[Sequence[str], About("Default: the repo's tests")] = (),
    bounds: str = "",
    folder: Name = "",
    repo: Name = "",
    paths: Sequence[str] = (),
    after: Sequence[Name] = (),
    goal: Name = "",
    has_tests: bool = True,
    refactor: bool = False,
    changes: Annotated[Sequence[str], About("Tests that may change")] = (),
    id: Name = "",
    *,
    ticket: str = "",
    branch: str = "",
    base: str = "",
    prepare: str = "",
) -> Result:
    """Issue a work order, or with id edit its terms.

    One tool does both, since a second would cost every session as many tokens again.
    """
    if id:
        if bounds or goal:
            raise UsageError("an order's bounds and goal are not among its terms", next_step="leave them out")
        # A tool's caller may fill in every parameter, so what is empty or the default stays as it is.
        given = editing.Changes(
            title=title or None,
            checks=list(checks) or None,
            paths=list(paths) or None,
            after=list(after) or None,
            changes=list(changes) or None,
            refactor=refactor or None,
            has_tests=None if has_tests else False,
        )
        return edit(call, id, given, why)
    if (chosen := call.folder(folder)) is None:
        raise UsageError("an order belongs to a folder, not to the hub's root")
    linked = places.ticket_at(call.hub, ticket) if ticket else None
    if not (title or (linked and linked.title)):
        raise UsageError("an order needs a title", next_step="give --title, or a forge's issue as --ticket")
    wanted = issuing.Wanted(
        folder=chosen,
        title=title,
        why=why,
        checks=checks,
        bounds=bounds,
        repo=_repo(call, repo),
        branch=branch,
        base=base,
        prepare=prepare,
        paths=paths,
        after=after,
        goal=goal,
        has_tests=has_tests,
        refactor=refactor,
        changes=changes,
        ticket=linked,
    )
    order = issuing.issue(call.hub, call.caller, wanted)
    # One line, whose first word is the id, for scripts.
    commands = one_line("; ".join(order.checks), 200)
    return _tried(call, order, f"{display.brief(order)} It is checked by: {commands}")


def edit(call: Call, id: str, changes: editing.Changes, why: str) -> Result:
    outcome = editing.edit(call.hub, call.caller, id, changes, why)
    if isinstance(outcome, Approval):
        return Request(outcome)
    text = f"The terms are changed. {display.brief(outcome)}"
    return _tried(call, outcome, text) if changes.checks else OrderResult(outcome, text)


def order_run(
    call: Call,
    action: Literal["done", "verify", "land", "land_all"],
    id: Name = "",
    commit: Name = "",
    uncertain: str = "",
) -> Result:
    """Finish an order (done takes it and verifies HEAD), or land it."""
    if action == "done":
        return done(call, id, commit, uncertain, directory_of(call))
    if action == "land_all":
        return land_all(call)
    return verify(call, id) if action == "verify" else land(call, id)


def done(call: Call, id: str, commit: str, uncertain: str, directory: str) -> OrderResult:
    order = finishing.finish(call.hub, call.caller, id, commit, uncertain, directory)
    result = _judged(call, order)
    result.caveat = finishing.left_out(call.hub, order, directory)
    return result


def verify(call: Call, id: str) -> OrderResult:
    return _judged(call, verifying.verify(call.hub, call.caller, id))


def land(call: Call, id: str, by_pull_request: bool = False) -> Result:
    outcome = landing.land(call.hub, call.caller, id, by_pull_request)
    if isinstance(outcome, Approval):
        return Request(outcome)
    result = OrderResult(outcome.order, f"{display.brief(outcome.order)} {outcome.pushed}", outcome.next_step)
    result.caveat = outcome.problem
    return result


def land_all(call: Call, by_pull_request: bool = False) -> Result:
    """Land the verified orders through the queue. One that is refused does not stop the rest."""
    details, codes = {}, set()
    pushes: dict[tuple[str, str], tuple[int, str]] = {}
    for name, outcome in running.land_all(call.hub, call.caller, by_pull_request).items():
        if isinstance(outcome, HubError):
            details[name] = f"{name}: {outcome}"
            codes.add(EXIT_CODES[UNKNOWN if isinstance(outcome, UnknownError) else FAIL])
        elif isinstance(outcome, Approval):
            details[name] = approving.ask(call.hub, outcome)
        else:
            order = outcome.order
            details[name] = f"{display.brief(order)} {outcome.pushed} {outcome.problem}".strip()
            # Only the last on each branch is worth pushing: the checks passed there.
            latest = (order.history[-1]["at"], outcome.next_step)
            pushes[order.repo, order.branch] = max(latest, pushes.get((order.repo, order.branch), latest))
    ledger, steps = Ledger.read(call.hub), [step for _, step in pushes.values() if step]
    result = Result("\n".join([*details.values(), *steps]) or "No order is verified.")
    result.data = [
        Attempt(id=name, state=ledger.order(name).state, detail=text) for name, text in details.items()
    ]
    result.exit_code = min(codes, default=0)
    return result


def ask_owner(
    call: Call,
    action: Literal["push", "waive"],
    target: Annotated[Name, About("Branch or order")],
    what: Annotated[Name, About("Commit or finding")],
    why: str = "",
    repo: Name = "",
) -> Request:
    """Queue a push, or the waiver of a finding, for the owner's approval."""
    if action == "waive":
        return Request(waivers.request(call.hub, call.caller, target, what, why))
    checkout = repos.choose(call.hub, call.caller.folder, _repo(call, repo))[1]
    return Request(pushing.request(call.hub, call.caller, checkout, what, target, "origin"))


def _tried(call: Call, order: Order, text: str) -> OrderResult:
    """The result, with what a trial of the order's checks at its base has to say."""
    result = OrderResult(order, text)
    result.data["trial"] = trial.start(call.hub, order)
    result.caveat = "\n".join(result.data["trial"])
    return result


def _judged(call: Call, order: Order) -> OrderResult:
    result = OrderResult(order, display.verdict(call.hub, order), display.brief(order))
    result.exit_code = EXIT_CODES[display.result_of_last_run(order)]
    return result


def _repo(call: Call, typed: str) -> str:
    """A name as it is, and a path only if the caller may reach it."""
    is_directory = os.path.isdir(typed) and not repos.is_listed(call.hub, typed)
    return call.paths([typed])[0] if is_directory or typed.startswith(("/", "~", ".")) else typed
