"""The hook at the end of a turn."""

from hub_checks.adapters.hosts.dialect import FROM_THE_HUB, Reply
from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.text import length
from hub_checks.features.peers.messages import waking
from hub_checks.model.sessions.registry import BUSY, IDLE, Session

from . import changes, checkpointing, stop_check
from .hook_call import HookCall

# Claude Code and Cursor ignore a stop hook that blocks too often, and its messages would be lost.
MOST_BLOCKS = 3


def stop(call: HookCall, session: Session) -> Reply:
    """Keep the agent working if it has an order to finish, work to write down or messages to read."""
    checkpointing.after_turn(call, session)
    was_blocked = session.blocks > 0 if call.event.already_stopped is None else call.event.already_stopped
    # A turn that a wake began also says that a stop was blocked.
    is_repeat = was_blocked and not session.is_woken
    reason = "" if is_repeat else _unfinished(call.hub, session)
    may_block = session.blocks < MOST_BLOCKS and call.has_mail() and waking.is_due(call.hub, session)
    if may_block and (mail := call.mail(session, call.cap - length(reason))):
        reason, session.wakes = f"{mail}\n\n{reason}".strip(), session.wakes + 1
    notice = stop_check.reminder(call.hub, session)
    changes.mark_own_folder_seen(call.hub, session)
    session.state, session.blocks = (BUSY, session.blocks + 1) if reason else (IDLE, 0)
    session.turns += session.has_seat
    session.is_woken = False
    if not reason:
        call.afterwards = lambda: _wake_for_late_mail(call, session)
    # A wake that came during the turn fired no prompt hook, and its mark would hold back the next.
    files.remove(session.side_file("nudged"))
    session.save()
    if reason and call.host.prompts_after_block:
        reason = f"{FROM_THE_HUB}\n{reason}"
    return Reply(keep_working=reason, notice=notice)


def _unfinished(hub: Hub, session: Session) -> str:
    unrecorded = stop_check.unrecorded_work(hub, session)
    if not files.signature(hub.records("workers", f"{session.address}.json")):
        return unrecorded
    from hub_checks.features.orders import reminding

    return f"{reminding.at_stop(hub, session)}\n{unrecorded}".strip()


def _wake_for_late_mail(call: HookCall, session: Session) -> None:
    """Wake the session for a message that came after the last look, from a sender who still saw it busy."""
    if call.has_mail() and waking.is_due(call.hub, session):
        waking.wake(call.hub, session)
