"""What the hub does at each event of a session, whichever client runs it."""

from __future__ import annotations

import sys
import time

from hub_checks.adapters.hosts import dialect, traffic
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.features.peers import mirror
from hub_checks.features.usage import limits
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from .hook_call import HookCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

RULES, BUDGETS = "rules", "budgets"
# The events after which a client may send a request.
SPENDING = (dialect.PROMPT, dialect.BEFORE_TOOL, dialect.AFTER_TOOL, dialect.STOP)
# Where a person is, nothing is stopped, so most of the hooks around tools can leave the counting out.
ATTENDED_SECONDS = 30
# The module and function that answer each kind of event. A hook loads only its own.
HANDLERS = {
    RULES: ("rules", "answer"),
    BUDGETS: ("budgeting", "answer"),
    dialect.START: ("on_start", "start"),
    dialect.SUBAGENT: ("on_start", "subagent"),
    dialect.PROMPT: ("on_prompt", "prompt"),
    dialect.INTERRUPT: ("on_prompt", "interrupt"),
    dialect.BEFORE_TOOL: ("on_tool_call", "before_tool"),
    dialect.AFTER_TOOL: ("on_tool_result", "after_tool"),
    dialect.DIALOG: ("on_tool_result", "dialog"),
    dialect.STOP: ("on_stop", "stop"),
    dialect.COMPACT: ("on_end", "compact"),
    dialect.END: ("on_end", "end"),
}


def answer(call: HookCall) -> Reply:
    """The reply to an event."""
    event = call.event
    if event.kind == dialect.START:
        return handler(event.kind)(call)
    try:
        traffic.record(call.hub, call.host.name, event.kind)
    except OSError:
        pass  # Only the doctor reads it.
    if event.kind == dialect.SUBAGENT:
        return handler(event.kind)(call)
    if event.is_subagent and event.kind in (dialect.PROMPT, dialect.STOP, dialect.END):
        return Reply()
    session = registry.find(call.hub, event.session_id)
    # A background subagent can outlast its session, and must not bring that back.
    if session is None and event.is_subagent and event.kind != dialect.BEFORE_TOOL:
        return Reply()
    session = session or _begin_late(call)
    if _is_due_for_budgets(call, session):
        return handler(BUDGETS)(call, session, handler(event.kind))
    return handler(event.kind)(call, session)


def after_reply(call: HookCall) -> None:
    """Do what must wait until the client has the reply."""
    if call.delivery:
        call.delivery.settle()
    if call.afterwards:
        call.afterwards()
    if call.event.kind != dialect.END:
        mirror.poke(call.hub)


def handler(kind: str) -> Callable[..., Reply]:
    module, function = HANDLERS[kind]
    __import__(name := f"{__package__}.{module}")
    found: Callable[..., Reply] = vars(sys.modules[name])[function]
    return found


def _is_due_for_budgets(call: HookCall, session: Session) -> bool:
    kind = call.event.kind
    is_fresh = 0 <= time.time() - session.budgets_checked < ATTENDED_SECONDS
    if not session.is_unattended and (
        kind == dialect.BEFORE_TOOL or (kind == dialect.AFTER_TOOL and is_fresh)
    ):
        return False
    return kind in SPENDING and limits.are_set(call.hub)


def _begin_late(call: HookCall) -> Session:
    """Begin a session whose start hook has not run."""
    from . import lifecycle

    session = lifecycle.begin(call.hub, call.host, call.event, call.folder, has_started=False)
    call.has_lost_track = not call.host.prompts_before_start
    # There it is saved later, where a full disk cannot keep the guard from its turn.
    if not call.event.is_subagent and call.event.kind != dialect.BEFORE_TOOL:
        session.save()
    return session
