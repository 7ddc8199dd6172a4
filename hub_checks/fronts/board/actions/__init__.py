"""The buttons. Only a board whose start passed the owner check runs them."""

from collections.abc import Callable

from ..visit import Visit
from . import agents, approvals, notes, work

ACTIONS: dict[str, Callable[[Visit], str]] = {
    "approve": approvals.approve,
    "reject": approvals.reject,
    "send": agents.send,
    "read": agents.mark_read,
    "comment": agents.comment,
    "answer": agents.answer,
    "start": agents.start,
    "stop": agents.stop,
    "resume": agents.resume,
    "issue": work.issue,
    "verify": work.verify,
    "land": work.land,
    "land-all": work.land_all,
    "drop": work.drop,
    "undo": work.undo,
    "add-item": notes.add_item,
    "tick": notes.tick,
    "correct": notes.correct,
    "forget": notes.forget,
    "tidy": notes.tidy,
    "snooze": notes.snooze,
}
