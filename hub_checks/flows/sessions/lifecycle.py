"""Beginning a session, and catching up on what happened before it."""

import os
import time

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event
from hub_checks.base import config, environment, forks, processes, venv
from hub_checks.base.hub import Hub
from hub_checks.base.records.schedule import CHECKED
from hub_checks.base.template_files import UPDATE_MARK
from hub_checks.features.peers.presence import abandoned
from hub_checks.model.notes import access, folders, repo_activity
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import handoffs, registry, seats
from hub_checks.model.sessions.registry import Session

from . import changes, transcripts

SCHEDULE_CHECK_SECONDS = 3600
# How long a brief waits for the last session's write-up. A start hook has 20 seconds.
WRITE_UP_SECONDS = 10
# In further checkouts, a file is judged by its time alone.
NOTED_CHECKOUTS = 10


def begin(hub: Hub, host: Dialect, event: Event, folder: str | None, has_started: bool) -> Session:
    """Find or make the session of an event, without saving it.

    Without `has_started`, the session's start hook has not run, and may never.
    """
    session = registry.find(hub, event.session_id)
    if session and has_started and not session.is_alive():
        session.retire(crashed=True)
        session = None
    if session is None:
        now = time.time()
        is_new = has_started or (event.kind == dialect.PROMPT and host.prompts_before_start)
        started = now if is_new else transcripts.started_at(event.transcript) or now - registry.ASSUMED_LENGTH
        session = registry.begin(hub, host.name, event.session_id, folder, event.pid, started)
    session.folder, session.directory = folder, event.project_dir
    session.is_resumed |= event.text("source") in ("resume", "fork")
    if not event.is_subagent:  # Codex gives a subagent's hooks the subagent's own file.
        session.transcript = event.transcript or session.transcript
    session.set_process(event.pid)
    session.is_headless = host.is_headless(event)
    if address := os.environ.get(environment.MEMBER):
        session.team = seats.team_of(hub, address)
        _take_seat(hub, session, address)
    session.wake_variables = {name: os.environ[name] for name in host.wake_variables if name in os.environ}
    return session


def start(hub: Hub, session: Session, after_compaction: bool) -> tuple[str, ...]:
    """Catch up on sessions that crashed, and on a changed hub. Returns notes for the brief."""
    if not (after_compaction or session.tips):
        _note_checkouts(hub, session)
    session.save()
    alive = registry.retire_dead(hub)
    has_replaced = bool(abandoned.earlier_than(session, alive))
    late = _wait_for_write_ups(hub, session) if has_replaced or registry.not_written_up(hub) else ()
    changes.mark_seen(hub, session)
    session.save()
    transcripts.prune(hub)
    if has_replaced:
        processes.in_background(hub.root, "finish", f"--started={session.id}")
    elif registry.list_names(hub, registry.ENDED):
        processes.in_background(hub.root, "finish")
    if venv.is_built(hub) and (not venv.is_current(hub) or os.path.exists(hub.path(UPDATE_MARK))):
        processes.in_background(hub.root, "setup")
    elif _schedule_needs_a_look(hub):
        processes.in_background(hub.root, "schedule", "follow")
    notes = (*late, *_after_compaction(hub, session)) if after_compaction else late
    if others := sum(other.id != session.id for other in alive):
        who = hub.command("hub", session.folder is None)
        return (*notes, f"You are {session.address}. {others} other session(s) are open; see: {who} who")
    return notes


def handed_over(hub: Hub, session: Session) -> str:
    """What goes before a session's brief: its assignment in a team, or what `work --continue` has for it."""
    if session.has_seat:
        text = f"{seats.assignment(hub, session.address)}\n\n"
        handoffs.keep_assignment(hub, session, text)
    elif name := os.environ.get(environment.HANDOFF):
        text = handoffs.take(hub, name, session)
    else:
        return ""
    session.save()
    return text


def subagent_folder(hub: Hub, folder: str | None, agent_type: str) -> str | None:
    """The folder to brief a subagent on: its own for a folder's agent, else its parent's."""
    shown = Viewer(hub, folder).list_folders()
    return next((own for own in shown if folders.agent_name(own) == agent_type), folder)


def _note_checkouts(hub: Hub, session: Session) -> None:
    """Note the commits and the uncommitted files that are there already, and so are not the session's."""
    own = [session.folder] if session.folder else folders.list_folders(hub)[:NOTED_CHECKOUTS]
    listed = [path for folder in own for path in access.checkouts(hub, folder).values()][:NOTED_CHECKOUTS]
    if listed or not f"{session.directory or hub.root}/".startswith(f"{hub.root}/"):
        forks.call(
            hub, "hub_checks.model.sessions.dirty_files", "note_start", session, [session.directory, *listed]
        )
    activities = (repo_activity.read_activity(hub, path) for path in listed)
    session.tips = [activity.newest for activity in activities if activity]


def _wait_for_write_ups(hub: Hub, session: Session) -> tuple[str, ...]:
    """Have the sessions that just ended written up. Returns a note for each of this folder's that is not."""
    forks.call(hub, f"{__package__}.write_ups.writing", "before_brief", session, wait=WRITE_UP_SECONDS)
    return tuple(
        f"The last session here ({late.host} {late.id}) is not written up yet. Look for work that it left."
        for late in registry.not_written_up(hub)
        if late.folder == session.folder
    )[-1:]


def _after_compaction(hub: Hub, session: Session) -> tuple[str, ...]:
    from . import transcript_copies

    copy = transcript_copies.latest(hub, session.id)
    return (f"The conversation from before compaction is in {copy}",) if copy else ()


def _take_seat(hub: Hub, session: Session, address: str) -> None:
    """Give a session its team address, unless that is taken: a member's children inherit the variable."""
    is_taken = any(other.address == address and other.pid != session.pid for other in registry.live(hub))
    if seats.exists(hub, address) and not is_taken:
        session.address, session.has_seat = address, True


def _schedule_needs_a_look(hub: Hub) -> bool:
    """Whether the jobs may have stopped, since each run renews this record."""
    checked = CHECKED.at(hub).read()
    if not checked or not os.path.exists(hub.path(config.FILE)):
        return False
    since = max(time.time() - SCHEDULE_CHECK_SECONDS, os.path.getmtime(hub.path(config.FILE)))
    return checked.root != hub.root or not since <= checked.at <= time.time()
