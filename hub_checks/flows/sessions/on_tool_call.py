"""The hook before a tool runs: the guard, a checkpoint, the gate for chat messages, and claims."""

import os

from hub_checks.adapters import chat
from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import fresh_edits
from hub_checks.features.guard import tool_calls
from hub_checks.model.sessions.registry import BUSY, Session

from . import checkpointing
from .hook_call import HookCall
from .recalling import Recall


def before_tool(call: HookCall, session: Session) -> Reply:
    reply = _answer(call, session)
    if reply.deny:  # No hook will follow, and the person's next edits would be put down to this call.
        checkpointing.after_tool(call, session)
    return reply


def _answer(call: HookCall, session: Session) -> Reply:
    if call.event.tool in (*call.host.shell_tools, *call.host.edit_tools):
        session.has_used_tools = True
    elif not call.host.is_served_by(call.event, "hub") and not call.host.reading(call.event):
        session.has_used_a_server = True
    call.set_state(session, BUSY)
    if objection := tool_calls.answer(
        call.hub,
        call.host,
        call.event,
        session,
        lambda at_risk: checkpointing.before_tool(call, session, at_risk),
    ):
        return objection
    if not (paths := call.host.edited_paths(call.event)):
        if not (service := chat.of_tool(call.event.tool)):
            return Reply()
        from hub_checks.features.comms import connector

        return Reply(deny=connector.refusal(call.hub, service, call.event.tool, call.event.arguments))
    call.has_passed_guard = True
    # Only now, so that a fault in it cannot block a call that the guard has passed.
    from hub_checks.features.peers.claims import edits

    can_tell = dialect.BEFORE_TOOL in call.host.takes_context
    deny, warning = edits.before_edit(call.hub, session, call.absolute(paths), can_tell)
    if not deny:
        for path in call.absolute(paths):
            fresh_edits.mark(call.hub, os.path.realpath(path))
    recalled = Recall(call, session).at_edit() if can_tell and not deny else ""
    return Reply("\n\n".join(filter(None, [warning, recalled])), deny)
