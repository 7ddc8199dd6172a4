"""The hooks at which a conversation is lost: compaction, and the session's end."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import config, processes
from hub_checks.model.notes import journal
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session
from hub_checks.model.sessions.shown import Shown

from . import checkpointing, transcript_copies
from .hook_call import HookCall


def compact(call: HookCall, session: Session) -> Reply:
    """Copy the transcript, journal the compaction, and say what the summary must keep."""
    state_file = f"{session.folder}/STATE.md" if session.folder else "each touched folder's STATE.md"
    text = f"Context compacted. {state_file} and the next entry should say what was in progress."
    transcript_copies.save(call.hub, session.id, call.event.transcript)
    if not config.load(call.hub).is_newer:
        registry.note_own_entry(session, journal.write(call.hub, session.folder, text))
    if not call.event.is_subagent:
        Shown(call.hub, session.id).forget()
    advice = f"Keep in the summary what is in progress and not yet written in {state_file}."
    return Reply(advice if dialect.COMPACT in call.host.takes_context else "")


def end(call: HookCall, session: Session) -> Reply:
    """Retire the session. The client allows about a second, so the write-up runs detached."""
    checkpointing.after_turn(call, session)
    session.touch()  # The record's time is when it ended.
    session.retire()
    processes.in_background(call.hub.root, "finish")
    return Reply()
