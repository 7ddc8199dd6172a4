"""Taking sessions from their hosts' transcripts into the archive."""

import collections
import contextlib
import os
import sqlite3
import time
from collections.abc import Callable

from hub_checks.adapters.hosts import history
from hub_checks.adapters.hosts.steps import Kind, PastSession, Skipped, Step
from hub_checks.base import schema
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.text import clip
from hub_checks.model.index import database
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import mask

from . import archive, index, retention
from .archive import Archived
from .indexer import Indexer, key
from .masking import masked_steps
from .places import Places
from .summary import Summary

TITLE = 200
KEYS_AT_ONCE = 10_000


class Tally(schema.Struct):
    """What an import did. All but `skipped` count sessions."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    # Records that were torn, huge or unknown, in the sessions that were read.
    skipped: int = 0


def take(hub: Hub, session: Session) -> Archived | None:
    """Take in a session that had the hub's hooks, and return it. None if its host has no record of it.

    Where the owner keeps no sessions, it is read and masked all the same, and not stored.
    """
    past = history.locate(hub, session.host, session.id, session.transcript)
    if past is None:
        return archive.read(hub, archive.file_name(session.host, session.id))
    own_folders = [session.folder] if session.folder else []
    if retention.is_off(hub):
        return _read(past, own_folders, [], AllowList(hub), lambda steps: (steps, ""))

    def take_one(db: sqlite3.Connection) -> Archived:
        taken = Intake(hub, db).take(past, own_folders)
        index.mark_current(hub, db)
        return taken

    return index.use(hub, take_one)


def take_all(
    hub: Hub, with_live: bool = True, progress: Callable[[int, int], None] = lambda done, total: None
) -> Tally:
    """Take in every session of this hub that is new or has changed. `progress` hears of each that is read."""
    if retention.is_off(hub):
        return index.use(hub, lambda db: Tally())
    places = Places(hub)
    found = [past for past in history.past_sessions(hub, places.holds) if not places.is_another_hubs(past)]
    live = registry.live(hub)
    if not with_live:
        found = [past for past in found if all(session.id != past.id for session in live)]
    hooked = {session.id: session.folder for session in (*live, *registry.list_sessions(hub, registry.ENDED))}
    return index.use(hub, lambda db: Intake(hub, db).take_all(found, places, hooked, progress))


def catch_up(hub: Hub) -> str:
    """Take in the sessions of which no hook has told. Returns what went wrong, if anything did."""
    try:
        take_all(hub, with_live=False)
    except (HubError, OSError) as error:
        return f"the latest sessions may be missing: {explain(error)}"
    return ""


class Intake:
    def __init__(self, hub: Hub, db: sqlite3.Connection) -> None:
        self.hub, self.db = hub, db
        self.indexer, self.allowed = Indexer(hub, db), AllowList(hub)
        self.oldest = retention.oldest_kept(hub)

    def take_all(
        self,
        found: list[PastSession],
        places: Places,
        hooked: dict[str, str | None],
        progress: Callable[[int, int], None],
    ) -> Tally:
        archive.remove_leftovers(self.hub)
        self.indexer.follow_archive()
        rows = self.db.execute("SELECT host, session, source, folders FROM sessions")
        known = {(host, session): (source, listed.splitlines()) for host, session, source, listed in rows}
        present = {*folders.list_folders(self.hub), *folders.list_folders(self.hub, folders.ARCHIVE)}
        tally, due = Tally(), []
        for past in found:
            source, earlier = known.get((past.host, past.id), ("", None))
            if past.id in hooked:
                own_folders = list(filter(None, [hooked[past.id]]))
            elif earlier is not None and present.issuperset(earlier):
                own_folders = earlier
            else:
                own_folders = places.folders_of(past.directory) or []
            if (source, earlier) == (past.signature, own_folders):
                tally.unchanged += 1
            elif _last_written(past) >= self.oldest:
                due.append((past, own_folders, earlier is None))
        due.sort(key=lambda entry: _originals_first(entry[0]))
        for done, (past, own_folders, is_new) in enumerate(due, 1):
            summary = self.take(past, own_folders).summary
            tally.skipped += summary.skipped
            if summary.steps and summary.ended >= self.oldest:
                tally.new += is_new
                tally.updated += not is_new
            progress(done, len(due))
        index.mark_current(self.hub, self.db)
        return tally

    def take(self, past: PastSession, own_folders: list[str]) -> Archived:
        name = archive.file_name(past.host, past.id)
        earlier = archive.read(self.hub, name)
        if earlier and (earlier.summary.source, earlier.summary.folders) == (past.signature, own_folders):
            return earlier
        kept = earlier.steps if earlier else []
        session = _read(past, own_folders, kept, self.allowed, lambda steps: self._own(past, steps))
        if session.summary.ended >= self.oldest:
            self.indexer.put(archive.write(self.hub, session), session)
        return session

    def _own(self, past: PastSession, steps: list[Step]) -> tuple[list[Step], str]:
        """The steps that no other session holds, and the session that holds the last of the others."""
        keys, holders = [key(past.host, step) for step in steps], dict[int, str]()
        for start in range(0, len(keys), KEYS_AT_ONCE):
            some = database.listed(keys[start : start + KEYS_AT_ONCE])
            sql = f"""SELECT key, sessions.session FROM steps JOIN sessions ON sessions.id = steps.session
                WHERE key IN {some} AND sessions.session != ?"""
            holders.update(self.db.execute(sql, (past.id,)))
        own = [step for step, number in zip(steps, keys, strict=True) if number not in holders]
        return own, next((holders[number] for number in reversed(keys) if number in holders), "")


def _read(
    past: PastSession,
    own_folders: list[str],
    kept: list[Step],
    allowed: AllowList,
    choose: Callable[[list[Step]], tuple[list[Step], str]],
) -> Archived:
    """Read and mask a transcript. Steps that are `kept` stay, though the host has since dropped them."""
    skipped = Skipped()
    read = _with_ids(past, list(history.steps(past, skipped)))
    every = [*(step for step in kept if step.id not in read), *read.values()]
    if all(step.time for step in every):
        every.sort(key=lambda step: step.time)
    # Shared steps are masked too, since they may give away a secret that a later step repeats.
    steps, continues = choose(masked_steps(every, allowed))
    times = [step.time for step in steps if 0 < step.time < schema.LATEST_TIMESTAMP] or [_last_written(past)]
    prompts = (step.text for step in steps if step.kind is Kind.PROMPT and not step.by_subagent)
    summary = Summary(
        past.host,
        past.id,
        own_folders,
        mask(past.directory, allowed)[0],
        started=min(times),
        ended=max(times),
        title=clip(next(prompts, ""), TITLE),
        steps=len(steps),
        skipped=skipped.total,
        continues=continues,
        source=past.signature,
    )
    return Archived(summary, steps)


def _with_ids(past: PastSession, steps: list[Step]) -> dict[str, Step]:
    """The steps by id, each once. One that has no id gets one from its place among those of its kind."""
    counts: collections.Counter[str] = collections.Counter()
    for step in steps:
        if not step.id:
            counts[step.kind] += 1
            step.id = f"{past.id} {step.kind} {counts[step.kind]}"
    return {step.id: step for step in steps}


def _last_written(past: PastSession) -> float:
    try:
        return max(map(os.path.getmtime, past.files))
    except (OSError, ValueError):
        return time.time()


def _originals_first(past: PastSession) -> tuple[float, int]:
    """A copy starts when its original does or later, and mostly goes on for longer."""
    size = 0
    with contextlib.suppress(OSError, IndexError):
        size = os.path.getsize(past.files[0])
    return next((step.time for step in history.steps(past)), 0), size
