"""Goals, and the orders that serve them. Their state is replayed from goals/ alone."""

import os
from dataclasses import dataclass, field

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model import chain
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import one_line
from hub_checks.scanner.scan import mask

from . import listing
from .ledger import Ledger

STATES = (
    "idea",
    "scoped",
    "planned",
    "ready",
    "active",
    "blocked",
    "review",
    "verified",
    "landed",
    "dropped",
)
# These cannot be claimed: every order of the goal has to have got that far.
EARNED = {"verified": (listing.VERIFIED, listing.PROPOSED, listing.LANDED), "landed": (listing.LANDED,)}
FIELDS: dict[str, dict[str, type]] = {"new": {"title": str}, "move": {"state": str}, "link": {"orders": list}}
TITLE_CHARACTERS, NOTE_CHARACTERS = 200, 2000


@dataclass
class Goal:
    id: str
    folder: str | None
    title: str
    state: str = STATES[0]
    orders: list[str] = field(default_factory=list)
    history: list[chain.Record] = field(default_factory=list)


def visible(hub: Hub, caller: Caller) -> tuple[list[Goal], list[str]]:
    """The goals that the caller may see, and what is wrong with their log."""
    with chain.lock(hub, chain.GOALS, to_read=True):
        log = chain.Log(hub, chain.GOALS)
    return [goal for goal in _replay(log).values() if caller.viewer.sees(goal.folder)], log.problems


def find(hub: Hub, caller: Caller, goal_id: str) -> Goal:
    with chain.lock(hub, chain.GOALS):
        return _find(chain.Log(hub, chain.GOALS), caller, goal_id)


def create(hub: Hub, caller: Caller, folder: str | None, title: str, note: str) -> Goal:
    if not caller.viewer.sees(folder):
        raise HubError(caller.viewer.why_hidden(folder))
    if not 0 < len(title.strip()) <= TITLE_CHARACTERS:
        raise UsageError(f"a goal needs a title of up to {TITLE_CHARACTERS} characters")
    goal_id = f"g-{os.urandom(4).hex()}"
    title, note = one_line(mask(title, labels=[note])[0], 2 * TITLE_CHARACTERS), _note(note, title)
    with chain.lock(hub, chain.GOALS):
        log = chain.Log(hub, chain.GOALS)
        log.append("new", by=caller.address, goal=goal_id, folder=folder, title=title, note=note)
    return _replay(log)[goal_id]


def move(hub: Hub, caller: Caller, goal_id: str, state: str, note: str) -> Goal:
    if state not in STATES:
        raise UsageError(f"a goal's state is one of {', '.join(STATES)}")
    with chain.lock(hub, chain.GOALS):
        log = chain.Log(hub, chain.GOALS)
        goal = _find(log, caller, goal_id)
        if state in EARNED:
            _require_earned(hub, goal, state)
        log.append("move", by=caller.address, goal=goal.id, state=state, note=_note(note, goal.title))
    return _replay(log)[goal.id]


def link(hub: Hub, caller: Caller, goal_id: str, order_ids: list[str]) -> Goal:
    ledger = Ledger.read(hub)
    orders = [ledger.get(typed, caller.viewer).id for typed in order_ids]
    with chain.lock(hub, chain.GOALS):
        log = chain.Log(hub, chain.GOALS)
        goal = _find(log, caller, goal_id)
        log.append("link", by=caller.address, goal=goal.id, orders=orders)
    return _replay(log)[goal.id]


def line(goal: Goal) -> str:
    orders = f" [{', '.join(goal.orders)}]" if goal.orders else ""
    return f"{goal.id} {goal.state}, {goal.folder or 'hub'}: {goal.title}{orders}"


def _note(text: str, title: str) -> str:
    if len(text) > NOTE_CHARACTERS:
        raise UsageError(f"a note holds up to {NOTE_CHARACTERS} characters")
    return one_line(mask(text, labels=[title])[0], 2 * NOTE_CHARACTERS)


def _require_earned(hub: Hub, goal: Goal, state: str) -> None:
    ledger = Ledger.read(hub)
    ledger.require_intact()
    states = {name: order.state if (order := ledger.find(name)) else "unknown here" for name in goal.orders}
    counted = {name: reached for name, reached in states.items() if reached != listing.DROPPED}
    if not counted:
        raise HubError(f"{goal.id} has no order, so nothing shows that it is {state}; link one")
    if behind := [f"{name} is {now}" for name, now in counted.items() if now not in EARNED[state]]:
        raise HubError(f"{goal.id} is not {state} yet: {', '.join(behind[:5])}")


def _find(log: chain.Log, caller: Caller, goal_id: str) -> Goal:
    log.require_intact()
    goal = _replay(log).get(goal_id)
    if goal is None or not caller.viewer.sees(goal.folder):
        raise UsageError(f"there is no goal {goal_id[:40]}", next_step="bin/hub goal list shows them")
    return goal


def _replay(log: chain.Log) -> dict[str, Goal]:
    found: dict[str, Goal] = {}
    for record in log.records:
        if not chain.has_fields(record, {"goal": str, **FIELDS.get(record["kind"], {})}):
            continue
        if record["kind"] == "new":
            found.setdefault(record["goal"], Goal(record["goal"], record.get("folder"), record["title"]))
        if goal := found.get(record["goal"]):
            added = [name for name in record.get("orders", []) if name not in goal.orders]
            # More work undoes what the earlier orders had earned.
            goal.state = "active" if added and goal.state in EARNED else record.get("state", goal.state)
            goal.orders += added
            goal.history.append(record)
    return found
