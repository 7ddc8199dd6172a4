"""Journaling what each ended session did. Safe to repeat after a crash, and from two processes at once."""

import itertools
import os

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import records
from hub_checks.adapters.hosts.prompts import is_notice
from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import ENDED
from hub_checks.features.peers.presence import abandoned
from hub_checks.flows.sessions import transcripts
from hub_checks.model.notes import access, folders, journal
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import dirty_files, handoffs, heard, past, registry
from hub_checks.model.sessions.registry import Session
from hub_checks.model.sessions.typed_text import TypedText

from . import account, commands, wording
from .account import Account
from .work import Survey

# How long after its last sign of life a killed session's command may still have changed things.
GRACE_SECONDS = 600
REMEMBERED_FILES = 1000
# In characters. The journal refuses an entry of 50,000.
MOST_ABOUT_REPOS = 40_000


def before_brief(hub: Hub, starting: Session) -> None:
    """Write up the sessions that ended before this one, or that it has replaced."""
    if abandoned.earlier_than(starting, registry.live(hub)):
        abandoned.end_replaced(hub, starting)
    write_up_ended(hub)


def write_up_ended(hub: Hub) -> None:
    with hub.lock("write-ups"):
        is_public = Viewer(hub, folders.ROOT).sees
        # The first to be written up takes what two sessions share, so a private one goes first.
        for session in sorted(
            registry.not_written_up(hub),
            key=lambda one: (is_public(one.folder), one.ended or one.last_active()),
        ):
            _write_up(hub, session)


def _write_up(hub: Hub, session: Session) -> None:
    stored = ENDED.at_path(session.path)
    written = _written_since(hub, session.started)
    if session.write_up is None:
        session.write_up = _compose(hub, session, "\n".join(written))
        stored.write(session)
    for folder, text in session.write_up.items():
        if text not in written:
            journal.write(hub, folder, text)
    past.remember(hub, session, with_task=transcripts.days_kept(hub) > 0)
    session.is_written_up = True
    stored.write(session)
    dirty_files.at_start(hub, session).remove()


def _compose(hub: Hub, session: Session, written: str) -> dict[str, str]:
    """Each folder's entry; none for a session that did no work. Notes its end and its files on `session`."""
    earlier = past.find(hub, session.id)
    since = max(session.started, earlier.ended if earlier else 0)
    told = account.read(hub, session, since if earlier or session.is_resumed else 0)
    until = last_active = session.last_active()
    # A plain preset has no hooks, so it is neither heard of nor closed.
    has_hooks = session.host in hosts.NAMES
    session.crashed &= has_hooks
    if session.crashed:
        last_active = min(max(session.ended or until, told.last_time, since), until)
        until = min(last_active + GRACE_SECONDS, until)
    found = Survey(hub, session, told, since, until, written).all_work()
    session.ended = until
    session.files = [path for work in found for path in work.changed][:REMEMBERED_FILES]
    if not has_hooks:
        last_active = min(max(map(dirty_files.changed_at, session.files), default=until), until)
    changes = list(filter(commands.changes_a_system, told.commands))
    if not (found or told.failures or changes):
        return {}
    prompts = [*told.prompts, *told.replies, session.task]
    prompts += itertools.filterfalse(is_notice, heard.prompts(hub))
    prompts += [*handoffs.prompts(hub, session), *handoffs.prompts(hub, earlier)]
    roots = list(filter(os.path.isabs, [hub.root, session.directory, *(work.top for work in found)]))
    clean = TypedText(hub, prompts, roots, past.latest_prompts(hub)).removed_from
    entries: dict[str | None, list[str]] = {}
    for work in found:
        lines = entries.setdefault(work.folder, [])
        lines += wording.work_lines(work, clean)
        while sum(map(len, lines)) > MOST_ABOUT_REPOS:
            lines[-2:] = ["And more, which git's log has."]
    said = wording.said_lines(told, clean)
    if changes and not found:
        said.insert(0, f"Ran: {wording.command_line(changes[-1], clean)}")
    if records.is_rate_limited(session.host, session.transcript):
        said.append("It stopped at a rate limit.")
    for folder in _readers(hub, session, told, list(entries)):
        entries.setdefault(folder, []).extend(said)
    first = wording.first_line(session, max(last_active - since, 0), last_active)
    return {folder or folders.ROOT: "\n".join([first, *lines]) for folder, lines in entries.items()}


def _readers(hub: Hub, session: Session, told: Account, worked_in: list[str | None]) -> list[str | None]:
    """The folders whose entries get the session's words, which may tell of any folder that it dealt with."""
    viewer = Viewer(hub, folders.ROOT)
    if not viewer.sees(session.folder):
        return [session.folder]
    dealt_with = "\n".join([*told.prompts, *told.answers, *told.commands, *told.edited, *told.read])
    private = [
        folder
        for folder in viewer.hidden_folders()
        if folder in worked_in or (session.folder is None and _is_named(hub, folder, dealt_with))
    ]
    if private:
        return [private[0]] if len(private) == 1 else []
    return worked_in or [session.folder]


def _is_named(hub: Hub, folder: str, text: str) -> bool:
    names = [folder.partition("/")[2], *map(os.path.realpath, access.checkouts(hub, folder).values())]
    return any(name.casefold() in text.casefold() for name in names)


def _written_since(hub: Hub, started: float) -> list[str]:
    """The journal's entries since then. They say what an earlier attempt or another session wrote up."""
    entries = []
    for name in journal.list_files(hub, since=started):
        try:
            entries += journal.read_file(Viewer.of_owner(hub), name)
        except files.Unreadable:
            continue
    return [entry.text for entry in journal.entries_since(journal.latest_first(entries), started)]
