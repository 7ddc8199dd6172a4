"""Adding, listing and moving goals."""

from collections.abc import Sequence

from hub_checks.features.orders import display, goals
from hub_checks.features.orders.goals import Goal

from .call import Call, Result
from .inputs import Name

SHOWN = 40


class GoalResult(Result):
    def __init__(self, found: Goal, with_history: bool = False) -> None:
        history = map(display.record_line, found.history if with_history else [])
        super().__init__("\n".join([goals.line(found), *history]))
        self.goal, self.data = found, vars(found)


def goal(
    call: Call,
    id: Name = "",
    title: str = "",
    state: Name = "",
    orders: Sequence[Name] = (),
) -> Result:
    """List goals; add one with title; with id, move it or link orders."""
    if not (id or title):
        return list_goals(call, SHOWN)
    result = GoalResult(goals.find(call.hub, call.caller, id)) if id else create(call, "", title)
    if orders:
        result = link(call, result.goal.id, orders)
    return move(call, result.goal.id, state) if state else result


def list_goals(call: Call, most: int = 0) -> Result:
    """The goals that the caller may see: all of them, or the newest `most`."""
    found, problems = goals.visible(call.hub, call.caller)
    result = Result("\n".join(map(goals.line, found[-most:])) or "No goals.")
    result.data = list(map(vars, found))
    if problems:
        result.caveat, result.exit_code = f"this list may be wrong, because {problems[0]}", 1
    return result


def show(call: Call, id: str) -> GoalResult:
    return GoalResult(goals.find(call.hub, call.caller, id), with_history=True)


def create(call: Call, folder: str, title: str, note: str = "") -> GoalResult:
    return GoalResult(goals.create(call.hub, call.caller, call.folder(folder), title, note))


def move(call: Call, id: str, state: str, note: str = "") -> GoalResult:
    return GoalResult(goals.move(call.hub, call.caller, id, state, note))


def link(call: Call, id: str, orders: Sequence[str]) -> GoalResult:
    return GoalResult(goals.link(call.hub, call.caller, id, list(orders)))
