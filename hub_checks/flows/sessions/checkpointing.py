"""Checkpoints in a session's hooks. A call that only reads pays for none of their code."""

import os

from hub_checks.features.undo import calls
from hub_checks.features.undo.calls import ToolCall
from hub_checks.model.sessions.registry import Session

from .hook_call import HookCall


def before_tool(call: HookCall, session: Session, at_risk: list[str]) -> dict[str, str]:
    """Take the call's checkpoints. Returns what they lack of the paths at risk, each with why."""
    tool_call = ToolCall(call.hub, call.host, call.event, session)
    if not tool_call.may_change_files():
        return {}
    from hub_checks.features.undo import recording

    return recording.before(tool_call, at_risk)


def after_tool(call: HookCall, session: Session) -> str:
    """Says how to get back any uncommitted work that the call has destroyed."""
    mark = ToolCall(call.hub, call.host, call.event, session).mark
    return _close(call, list(filter(os.path.exists, (mark, mark + calls.ABANDONED)))[:1], has_ended=True)


def after_turn(call: HookCall, session: Session) -> None:
    """Close the checkpoints of calls that were refused or cut off, which the person's edits would join."""
    _close(call, calls.running(call.hub, session), has_ended=False)


def _close(call: HookCall, marks: list[str], has_ended: bool) -> str:
    if not marks:
        return ""
    from hub_checks.features.undo import closing

    close = closing.after if has_ended else closing.abandon
    return "".join(close(call.hub, mark) or "" for mark in marks)
