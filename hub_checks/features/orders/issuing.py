"""Issuing an order, and ending one that is not wanted."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from hub_checks.base import environment, files
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import seats
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import safe
from hub_checks.scanner.scan import mask

from . import events, goals, repos
from .ledger import Editing
from .listing import CLOSED, STATES
from .order import Order, require_state

LONGEST = {"title": 200, "why": 10_000, "bounds": 10_000, "check": 2000}
MOST_ITEMS = 50
# 253e8f7 knows no proof. It takes this for the prepare command, so it can neither verify nor land the order.
STOP_OLD_CLONES = "echo This order needs a newer hub, so run bin/sync --yes; false"


@dataclass
class Terms:
    folder: str
    title: str
    why: str
    checks: list[str]
    bounds: str
    repo: str = ""
    branch: str = ""
    base: str = ""
    prepare: str = ""
    paths: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    goal: str = ""
    has_tests: bool = True
    refactor: bool = False
    changes: list[str] = field(default_factory=list)


def issue(hub: Hub, caller: Caller, terms: Terms) -> Order:
    if not caller.viewer.sees(terms.folder):
        raise HubError(caller.viewer.why_hidden(terms.folder))
    title = required("title", terms.title, beside=[terms.why])
    why, bounds = (required(name, getattr(terms, name), beside=[terms.title]) for name in ("why", "bounds"))
    _check_commands(terms)
    name, repo = repos.choose(hub, terms.folder, terms.repo)
    branch = terms.branch or _teams_branch(hub, caller, repo) or repos.default_branch(repo)
    if repos.tip(repo, branch) is None:
        raise UsageError(f"{repo} has no branch {branch}")
    goal = goals.find(hub, caller, terms.goal).id if terms.goal else ""
    base = repos.require_commit(repo, terms.base or f"refs/heads/{branch}")
    repos.remember(hub, name, repo)
    with Editing(hub) as ledger:
        agreed = events.Terms(
            title=" ".join(title.split()),
            checks=[check.strip() for check in terms.checks],
            prepare=terms.prepare.strip(),
            paths=[path.removeprefix("./") for path in terms.paths],
            after=[ledger.get(typed, caller.viewer).id for typed in terms.after],
            has_tests=terms.has_tests,
            proof=events.REFACTOR if terms.refactor else events.CHANGE,
            changes=terms.changes,
        )
        fields = events.Issue(
            order=f"o-{os.urandom(4).hex()}",
            folder=terms.folder,
            repo=name,
            base=base,
            branch=branch,
            needs_review=bool(caller.session and caller.session.has_seat),
            terms=agreed,
            title=agreed["title"],
            checks=agreed["checks"],
            prepare=STOP_OLD_CLONES,
            paths=agreed["paths"],
            after=agreed["after"],
            has_tests=terms.has_tests,
        )
        order = Order(fields)
        text = _as_markdown(order, why, bounds)
        accept(hub, order)
        files.write_atomic(hub.path(order.file), text, durable=True)
        try:
            ledger.add("issue", caller.address, **{**fields, "text": fingerprint(text)})
        except HubError:
            files.remove(hub.path(order.file))
            raise
    if goal:
        goals.link(hub, caller, goal, [order.id])
    return ledger.order(order.id)


def drop(hub: Hub, caller: Caller, order_id: str, why: str) -> Order:
    with Editing(hub) as ledger:
        order = ledger.get(order_id, caller.viewer)
        require_state(order, "dropped", *(state for state in STATES if state not in CLOSED))
        ledger.add("drop", caller.address, order=order.id, why=required("why", why, beside=[order.title]))
    return order


def required(name: str, text: str, longest: int = 2000, beside: Sequence[str] = ()) -> str:
    """A text that must be given, masked together with the fields `beside` it."""
    longest = LONGEST.get(name, longest)
    if not 0 < len(text.strip()) <= longest:
        raise UsageError(f"{name} needs a text of up to {longest} characters")
    return safe(mask(text.replace("\r\n", "\n"), labels=beside)[0]).strip()


def is_accepted(hub: Hub, order: Order) -> bool:
    return os.path.exists(_acceptance(hub, order))


def accept(hub: Hub, order: Order) -> None:
    files.touch(_acceptance(hub, order))


def fingerprint(text: str) -> str:
    return sha256("".join(text.split()).encode()).hexdigest()[:12]


def _acceptance(hub: Hub, order: Order) -> str:
    """Of these commands in this repo, so another order that repeats them needs no second look."""
    return hub.records(
        "accepted-checks", sha256(json.dumps([order.repo, order.prepare, order.checks]).encode()).hexdigest()
    )


def _teams_branch(hub: Hub, caller: Caller, repo: str) -> str:
    """What a team's agent issues lands where its team's work does."""
    team_repo, branches = seats.targets_of(hub, os.environ.get(environment.MEMBER) or caller.address)
    return branches[0] if branches and team_repo in repos.worktrees(repo) else ""


def _check_commands(terms: Terms) -> None:
    if not terms.checks or max(map(len, (terms.checks, terms.paths, terms.after))) > MOST_ITEMS:
        raise UsageError(f"an order needs from 1 to {MOST_ITEMS} checks, and no more paths or dependencies")
    for command in (*terms.checks, *filter(None, [terms.prepare]), *terms.paths):
        if required("check", command) != command.strip():
            raise UsageError("a check or path holds a secret or a control character; use bin/secret run")
    if any(path.startswith(("/", "~", "../")) for path in terms.paths):
        raise UsageError("an allowed path starts at the repo's top, such as src/ or docs/*.md")


def _as_markdown(order: Order, why: str, bounds: str) -> str:
    facts = {
        "Order": f"{order.id}; `bin/hub order show {order.id}` has its state",
        "Repo": f"{order.repo}, to land on {order.branch}",
        "Base": order.base,
        "Allowed paths": ", ".join(f"`{path}`" for path in order.paths),
        "After": ", ".join(order.after),
    }
    commands = "\n".join([*([f"{order.prepare}  # to prepare"] if order.prepare else []), *order.checks])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", commands))])
    rule = "run tests, and all pass, with none removed or newly skipped" if order.has_tests else "succeed"
    parts = [
        f"# {order.title}",
        "\n".join(f"- {name}: {value}" for name, value in facts.items() if value),
        f"## Why\n\n{why}",
        f"## Done when\n\nIn a clean copy of the commit, these {rule}. Editing them here changes nothing.",
        f"{fence}sh\n{commands}\n{fence}",
        f"## Bounds\n\n{bounds}\n",
    ]
    return "\n\n".join(parts)
