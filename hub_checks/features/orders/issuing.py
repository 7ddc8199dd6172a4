"""Issuing an order, and ending one that is not wanted."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from hub_checks.base import config, environment, files
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import seats
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import safe
from hub_checks.scanner.scan import mask

from . import code_rows, goals, order_file, repos, ticket_text
from .events import CHANGE, REFACTOR, Issue, Terms
from .ledger import Editing, Ledger
from .listing import UNCLOSED
from .order import Order, require_state
from .ticket_text import Ticket

LONGEST = {"title": 200, "why": 10_000, "bounds": 10_000, "check": 2000}
MOST_ITEMS, MOST_CHANGES = 50, 200
# 253e8f7 knows no proof. It takes this for the prepare command, so it can neither verify nor land the order.
STOP_OLD_CLONES = "echo This order needs a newer hub, so run bin/sync --yes; false"


@dataclass
class Wanted:
    """An order as it is asked for. What is left empty has a default."""

    folder: str
    title: str
    why: str = ""
    checks: Sequence[str] = ()
    bounds: str = ""
    repo: str = ""
    branch: str = ""
    base: str = ""
    prepare: str = ""
    paths: Sequence[str] = ()
    after: Sequence[str] = ()
    goal: str = ""
    has_tests: bool = True
    refactor: bool = False
    changes: Sequence[str] = ()
    ticket: Ticket | None = None
    needs_review: bool = False
    # Outside text, masked and marked as such. It goes in the order's file, and sets none of its terms.
    quoted: str = ""
    # For an order that must have the same id whichever clone or run issues it.
    id: str = ""


def issue(hub: Hub, caller: Caller, wanted: Wanted) -> Order:
    if not caller.viewer.sees(wanted.folder):
        raise HubError(caller.viewer.why_hidden(wanted.folder))
    ticket = wanted.ticket
    title = required(
        "title", wanted.title or (ticket_text.title(ticket) if ticket else ""), beside=[wanted.why]
    )
    why = optional("why", wanted.why, beside=[wanted.title])
    bounds = optional("bounds", wanted.bounds, beside=[wanted.title])
    name, repo = repos.choose(hub, wanted.folder, wanted.repo)
    repos.require_shown(caller.viewer, repo)
    branch = wanted.branch or _teams_branch(hub, caller, repo) or repos.default_branch(repo)
    if repos.tip(repo, branch) is None:
        raise UsageError(f"{repo} has no branch {branch}")
    base = repos.require_commit(repo, wanted.base or f"refs/heads/{branch}")
    goal = goals.find(hub, caller, wanted.goal).id if wanted.goal else ""
    usual = code_rows.commands(hub, wanted.folder, name, repo)
    if not (wanted.checks or usual.test):
        raise UsageError(
            f"no way to test {name} was found",
            next_step=f"give --check CMD, or fill in Test in the Code table of {wanted.folder}/ACCESS.md",
        )
    # What the owner has set in hub.yml is read at each run, and goes before what was detected.
    is_set = repos.setting(config.require(hub).orders.prepare, name)
    terms = Terms(
        title=title,
        checks=list(wanted.checks or [usual.test]),
        prepare=wanted.prepare or ("" if is_set else usual.prepare),
        bring=list(usual.bring),
        paths=list(wanted.paths),
        after=list(wanted.after),
        has_tests=wanted.has_tests,
        proof=REFACTOR if wanted.refactor else CHANGE,
        changes=list(wanted.changes),
        added_checks=[],
    )
    repos.remember(hub, name, repo)
    with Editing(hub) as ledger:
        terms = checked(ledger, caller, terms)
        if wanted.id and (issued := ledger.find(wanted.id)):
            return issued
        record = Issue(
            order=wanted.id or f"o-{os.urandom(4).hex()}",
            folder=wanted.folder,
            title=terms["title"],
            repo=name,
            base=base,
            branch=branch,
            checks=terms["checks"],
            prepare=STOP_OLD_CLONES,
            paths=terms["paths"],
            after=terms["after"],
            has_tests=terms["has_tests"],
            needs_review=wanted.needs_review or bool(caller.session and caller.session.has_seat),
            reason=why,
            terms=terms,
        )
        if ticket:
            record["ticket"], why = ticket.url, f"{why}\n\n{ticket_text.section(ticket)}".strip()
        if ticket and not wanted.title:
            record["is_title_outside"] = True
        if ticket and ticket.labelled:
            record["labelled"], record["needs_review"] = ticket.labelled, True
        order = Order(record)
        text = order_file.render(order, terms, f"{why}\n\n{wanted.quoted}".strip(), bounds)
        record["text"] = order_file.fingerprint(text)
        accept(hub, order)
        files.write_atomic(hub.path(order.file), text, durable=True)
        try:
            ledger.add("issue", caller.address, **dict(record))
        except HubError:
            files.remove(hub.path(order.file))
            raise
        order = ledger.order(order.id)
    if goal:
        goals.link(hub, caller, goal, [order.id])
    return order


def drop(hub: Hub, caller: Caller, order_id: str, why: str) -> Order:
    with Editing(hub) as ledger:
        order = ledger.get(order_id, caller.viewer)
        require_state(order, "dropped", *UNCLOSED)
        ledger.add("drop", caller.address, order=order.id, why=required("why", why, beside=[order.title]))
    return order


def checked(ledger: Ledger, caller: Caller, terms: Terms) -> Terms:
    """The terms as the ledger keeps them. Refuses those that it cannot."""
    checks, paths, changes = terms["checks"], terms["paths"], terms["changes"]
    if not checks or max(map(len, (checks, paths, terms["after"], terms["bring"]))) > MOST_ITEMS:
        raise UsageError(f"an order needs from 1 to {MOST_ITEMS} checks, and no more paths or dependencies")
    if len(changes) > MOST_CHANGES:
        raise UsageError(f"--changes takes up to {MOST_CHANGES} tests", next_step="name their files instead")
    if changes and terms["proof"] == REFACTOR:
        raise UsageError(
            "a refactor changes no test's expectation", next_step="give --refactor or --changes, not both"
        )
    given = {
        "check": checks,
        "prepare": [terms["prepare"]] if terms["prepare"].strip() else [],
        "path": [*paths, *terms["bring"]],
        "changes": changes,
    }
    for name, texts in given.items():
        if any(required(name, text) != text.strip() for text in texts):
            raise UsageError(
                "a check or path holds a secret or a control character", next_step="use bin/secret run"
            )
    if any(path.startswith(("/", "~", "../")) for path in paths):
        raise UsageError("an allowed path starts at the repo's top, such as src/ or docs/*.md")
    kept = terms.copy()
    kept["title"] = " ".join(required("title", terms["title"]).split())
    kept["checks"], kept["prepare"] = [command.strip() for command in checks], terms["prepare"].strip()
    kept["paths"] = [path.removeprefix("./") for path in paths]
    kept["changes"] = [test.strip().removeprefix("./") for test in changes]
    kept["after"] = [ledger.get(typed, caller.viewer).id for typed in terms["after"]]
    return kept


def required(name: str, text: str, longest: int = 2000, beside: Sequence[str] = ()) -> str:
    """A text that must be given, masked together with the fields `beside` it."""
    longest = LONGEST.get(name, longest)
    if not 0 < len(text.strip()) <= longest:
        raise UsageError(f"{name} needs a text of up to {longest} characters")
    return safe(mask(text.replace("\r\n", "\n"), labels=beside)[0]).strip()


def optional(name: str, text: str, beside: Sequence[str] = ()) -> str:
    return required(name, text, beside=beside) if text.strip() else ""


def is_accepted(hub: Hub, order: Order) -> bool:
    """Whether the order's commands may run on this clone."""
    return os.path.exists(_acceptance(hub, order.repo, order.terms))


def accept(hub: Hub, order: Order) -> None:
    accept_terms(hub, order.repo, order.terms)


def accept_terms(hub: Hub, repo: str, terms: Terms) -> None:
    files.touch(_acceptance(hub, repo, terms))


def _acceptance(hub: Hub, repo: str, terms: Terms) -> str:
    """The mark for these commands in this repo, so another order that repeats them needs no second look."""
    accepted = json.dumps([repo, terms["prepare"], terms["checks"], *terms["bring"]])
    return hub.records("accepted-checks", sha256(accepted.encode()).hexdigest())


def _teams_branch(hub: Hub, caller: Caller, repo: str) -> str:
    """The branch of the caller's team, where what its agents issue lands."""
    team_repo, branches = seats.targets_of(hub, os.environ.get(environment.MEMBER) or caller.address)
    return branches[0] if branches and team_repo in repos.worktrees(repo) else ""
