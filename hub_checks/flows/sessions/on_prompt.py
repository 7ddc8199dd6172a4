"""The hooks at which the person speaks: a prompt, and an interruption."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import files
from hub_checks.base.text import length
from hub_checks.features.peers.messages.nudge import NUDGE, is_nudge
from hub_checks.model.notes import folders
from hub_checks.model.sessions import activity, heard
from hub_checks.model.sessions.registry import BUSY, IDLE, Session
from hub_checks.model.sessions.shown import Shown

from . import changes, checkpointing
from .hook_call import HookCall
from .recalling import Recall

SHORTEST_TASK, LONGEST_TASK = 20, 2000
# Messages leave this much for the news, which leaves that much for recall.
NEWS_ROOM, RECALL_ROOM = 2000, 910


def prompt(call: HookCall, session: Session) -> Reply:
    """Hand over the news and the messages, and note what the session works on."""
    checkpointing.after_turn(call, session)
    text, reply = call.event.prompt, Reply()
    # Some clients fire this again for the words with which we blocked a stop.
    is_person = not (is_nudge(text) or (session.blocks and call.host.prompts_after_block))
    recall = Recall(call, session) if is_person else None
    if dialect.PROMPT in call.host.takes_context:
        # The news first, so that recall does not repeat it.
        news = news_and_mail(call, session, stamp=recall.notes_stamp() if recall else "").context
        reply = Reply("\n\n".join(filter(None, [news, recall.at_prompt() if recall else ""])))
    else:
        session.is_owed_news = True
        session.owed_recall = (recall.at_prompt() if recall else "") or session.owed_recall
    # On resuming, Gemini tells its start hook of a file that it then drops.
    session.transcript = call.event.transcript or session.transcript
    session.is_woken = is_nudge(text)
    if is_person:
        heard.add(call.hub, session, text)
        is_task = session.is_headless or text.startswith((activity.TEAM_PROMPT, dialect.FROM_THE_HUB))
        activity.note(
            call.hub,
            session.id,
            session.folder or folders.ROOT,
            activity.TASK if is_task else activity.PROMPT,
        )
        session.wakes = session.blocks = 0
        if len(text) >= SHORTEST_TASK or not session.task:
            session.task = text[:LONGEST_TASK]
    # A wake counts even when it finds nothing to hand over, or such wakes could go on for ever.
    elif NUDGE in text or (session.is_woken and call.delivery and call.delivery.taken):
        session.wakes += 1
    call.set_state(session, BUSY)
    files.remove(session.side_file("nudged"))
    return reply


def interrupt(call: HookCall, session: Session) -> Reply:
    checkpointing.after_turn(call, session)
    changes.mark_own_folder_seen(call.hub, session)
    session.state, session.blocks = IDLE, 0
    session.save()
    return Reply()


def news_and_mail(call: HookCall, session: Session, warning: str = "", stamp: str = "") -> Reply:
    cap = call.cap - RECALL_ROOM
    parts = [warning, call.mail(session, call.cap - length(warning) - NEWS_ROOM)]
    if call.has_lost_track:  # As after a week of silence, or when the clock has jumped.
        command = f"{call.hub.command('context', call.folder is None)} {call.folder or ''}".strip()
        parts.append(f"The hub cannot tell what has changed since your brief. Run: {command}")
    parts.append(changes.report(call.hub, session, cap - sum(map(length, parts)) - 4, stamp))
    Shown(call.hub, session.id).add(parts[-1])
    return Reply("\n\n".join(filter(None, parts)))
