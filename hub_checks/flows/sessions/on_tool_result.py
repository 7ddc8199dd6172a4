"""The hooks in the middle of a turn: after a tool, and at a dialog."""

import os

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import environment, files, refusals
from hub_checks.base.clock import DAY
from hub_checks.base.text import length
from hub_checks.model.notes import folders
from hub_checks.model.sessions import activity
from hub_checks.model.sessions.registry import BUSY, WAITING, Session

from . import checkpointing
from .hook_call import HookCall
from .recalling import Recall

WORDS_OF_A_COMMAND = 12


def after_tool(call: HookCall, session: Session) -> Reply:
    """Warn of destroyed work and of claimed files, recall, and hand over messages and what is owed."""
    if session.state == WAITING and not session.is_headless:
        _note_approval(call, session)
    call.set_state(session, BUSY)
    warning = ""
    if any(name != session.address for name in files.list_names(call.hub.records("claims"))):
        from hub_checks.features.peers.claims import edits

        warning = edits.after_tool(call.hub, session, call.absolute(_touched_paths(call)))
    said = [checkpointing.after_tool(call, session), warning, _refused(call), _recalled(call, session)]
    warning = "\n\n".join(filter(None, said))
    if call.event.is_subagent:
        return Reply(warning)
    if not session.is_owed_news:
        return Reply("\n\n".join(filter(None, [warning, call.mail(session, call.cap - length(warning))])))
    from .on_prompt import news_and_mail

    reply = news_and_mail(call, session, "\n\n".join(filter(None, [warning, session.owed_recall])))
    session.is_owed_news, session.owed_recall = False, ""
    session.save()
    return reply


def dialog(call: HookCall, session: Session) -> Reply:
    session.asker = (call.event.subagent_id, call.event.tool)
    call.set_state(session, WAITING)
    return Reply()


def _note_approval(call: HookCall, session: Session) -> None:
    """A tool that has run after its dialog was approved as it started."""
    event, took = call.event, call.event.fields.get("duration_ms")
    if session.asker in ((event.subagent_id, event.tool), (event.subagent_id, "")):
        seconds = took / 1000 if isinstance(took, int) and 0 < took < 1000 * DAY else 0
        activity.note(call.hub, session.id, session.folder or folders.ROOT, activity.APPROVAL, seconds)


def _refused(call: HookCall) -> str:
    """One line for a tool that seems to have run into the walls."""
    if environment.DOOR not in os.environ:
        return ""
    output, has_failed = call.host.outcome(call.event)
    # A file that is only shown may hold any words.
    is_suspect = has_failed or call.event.tool in call.host.shell_tools
    return refusals.explain(output, call.folder) if is_suspect else ""


def _recalled(call: HookCall, session: Session) -> str:
    if call.event.tool in call.host.shell_tools:
        return Recall(call, session).after_command()
    return "" if dialect.BEFORE_TOOL in call.host.takes_context else Recall(call, session).at_edit()


def _touched_paths(call: HookCall) -> list[str]:
    event = call.event
    if event.tool not in call.host.shell_tools:
        return call.host.edited_paths(event) or [event.argument("file_path", "path")]
    words = (word.strip("\"';()") for word in event.argument("command")[:2000].split())
    return [word for word in words if "." in word or "/" in word][:WORDS_OF_A_COMMAND]
