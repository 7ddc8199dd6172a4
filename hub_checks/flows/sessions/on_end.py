"""The hooks at which a conversation is lost: compaction, and the session's end."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.model.sessions.registry import Session

from . import lifecycle
from .hook_call import HookCall


def compact(call: HookCall, session: Session) -> Reply:
    advice = lifecycle.before_compaction(call.hub, session, call.event.transcript)
    return Reply(advice if dialect.COMPACT in call.host.takes_context else "")


def end(call: HookCall, session: Session) -> Reply:
    lifecycle.end(call.hub, session)
    return Reply()
