"""Taking sessions from their hosts' transcripts into the archive."""

import contextlib
import copy
import os
import sqlite3
import time
from collections.abc import Callable

from hub_checks.adapters.hosts import history
from hub_checks.adapters.hosts.steps import Kind, PastSession, Step
from hub_checks.base import environment, schema
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.features.usage import imported
from hub_checks.model.index import database
from hub_checks.model.index.sessions import archive_path
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.allow_list import AllowList

from . import archive, forgotten, index, parsing, retention, timing
from .archive import Archived
from .indexer import Indexer, key
from .places import Places

KEYS_AT_ONCE = 10_000
# A session whose directory is gone must be read to be placed. Only an import does that for older ones.
RECENT_SECONDS = 7 * DAY


class Tally(schema.Struct):
    """What an import did. All but `skipped` count sessions."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    # Records that were torn, huge or unknown, in the sessions that were read.
    skipped: int = 0
    # Left out, since they had no hooks and another hub lists their checkout too.
    contested: int = 0

    def advice(self) -> str:
        """What the owner can do about the contested ones, if there are any."""
        if not self.contested:
            return ""
        return (
            f"Left out {self.contested} session(s) in a checkout that another hub lists too. "
            "If they are this hub's, run: bin/hub connect --checkout PATH"
        )


def take(hub: Hub, session: Session) -> Archived | None:
    """Take in a session that had the hub's hooks, and return it. None if its host has no record of it.

    Where the owner keeps no sessions, it is read and masked all the same, and not stored.
    """
    past = history.locate(hub, session.host, session.id, session.transcript)
    if past is None:
        return archive.read(hub, archive.file_name(session.host, session.id))
    folder = session.folder or folders.ROOT
    if retention.is_off(hub):
        unkept = parsing.read(past, [folder], [], AllowList(hub), lambda steps: (steps, ""))
        timing.record(hub, unkept)
        return unkept

    def take_one(db: sqlite3.Connection) -> Archived:
        intake = Intake(hub, db)
        taken = intake.take(past, intake.folders_of(past, folder, []))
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
    left_out = set() if with_live else {session.id for session in registry.live(hub)}
    with_hooks = [*registry.list_sessions(hub, registry.ENDED), *registry.list_sessions(hub, registry.LIVE)]
    hooked = {session.id: session.folder or folders.ROOT for session in with_hooks}
    oldest_forgotten = retention.oldest_kept(hub) if with_live else time.time() - RECENT_SECONDS
    found, contested = [], 0
    for past in history.past_sessions(hub, lambda path: places.holds(path) or places.is_forgotten(path)):
        if not past.id.isprintable() or past.id in left_out or places.is_another_hubs(past):
            continue
        place, name = past.directory, archive.file_name(past.host, past.id)
        if past.id not in hooked and not os.path.exists(archive_path(hub, name)):
            # Walls hide the other hubs, which may have a claim to it. The next look from outside decides.
            if environment.DOOR in os.environ:
                continue
            if not places.holds(place) and parsing.last_written(past) >= oldest_forgotten:
                place = forgotten.checkout_of(places, past)
            if not places.holds(place):
                continue
            if places.is_contested(place):
                contested += 1
                continue
        found.append((past, places.folders_of(place) or []))
    tally = index.use(hub, lambda db: Intake(hub, db).take_all(found, hooked, progress))
    tally.contested = contested
    return tally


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
        self.present = {folders.ROOT, *folders.list_folders(hub), *folders.list_folders(hub, folders.ARCHIVE)}

    def take_all(
        self,
        found: list[tuple[PastSession, list[str]]],
        hooked: dict[str, str],
        progress: Callable[[int, int], None],
    ) -> Tally:
        """Take in each session that has changed. It comes with the folders that its place gives it."""
        archive.remove_leftovers(self.hub)
        self.indexer.follow_archive()
        tally, due = Tally(), []
        for past, by_place in found:
            if not (own_folders := self.folders_of(past, hooked.get(past.id), by_place)):
                continue  # Its file is damaged, and nothing else tells whose it was.
            if (known := self._known(past)) == (past.signature, own_folders):
                tally.unchanged += 1
            elif parsing.last_written(past) >= self.oldest:
                due.append((past, own_folders, known is None))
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
        before = list(map(copy.copy, kept))
        session = parsing.read(past, own_folders, kept, self.allowed, lambda steps: self._own(past, steps))
        timing.record(self.hub, session)
        if session.summary.ended >= self.oldest:
            # First, so that a killed import leaves no session archived and uncounted.
            has_answered = any(step.kind is Kind.ANSWER for step in session.steps)
            imported.count(self.hub, past, own_folders[0], session.summary.ended, has_answered)
            self.indexer.put(archive.write(self.hub, session), session)
        if not _are_all_in(before, session.steps):
            self.indexer.erase_dropped_words()  # A later step has given away a secret in an earlier one.
        return session

    def folders_of(self, past: PastSession, told: str | None, by_place: list[str]) -> list[str]:
        """What a hook `told` counts first. A session resumed in another folder stays its first one's too."""
        _, earlier = self._known(past) or ("", [])
        if not self.present.issuperset(earlier) and (told or by_place):
            earlier = [*filter(self.present.__contains__, earlier), *by_place]  # A folder has been renamed.
        return list(dict.fromkeys([told, *earlier] if told else earlier or by_place))

    def _known(self, past: PastSession) -> tuple[str, list[str]] | None:
        """The signature and the folders with which a session was last taken in."""
        name = archive.file_name(past.host, past.id)
        row = self.db.execute("SELECT source, folders FROM sessions WHERE file = ?", (name,)).fetchone()
        return (row[0], row[1].splitlines()) if row else None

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


def _are_all_in(earlier: list[Step], steps: list[Step]) -> bool:
    texts = {(step.text, step.added) for step in steps}
    return all((step.text, step.added) in texts for step in earlier)


def _originals_first(past: PastSession) -> tuple[float, int]:
    """A copy starts when its original does or later, and mostly goes on for longer."""
    size = 0
    with contextlib.suppress(OSError, IndexError):
        size = os.path.getsize(past.files[0])
    return next((step.time for step in history.steps(past)), 0), size
