"""Which of the open checkpoints made a change. No system tells that, so it is inferred."""

import os

from hub_checks.adapters import hosts
from hub_checks.base.git_dirs import git_dir
from hub_checks.model.sessions import registry

from . import arrivals, command_words, places, versions
from .repo_state import IN_GIT
from .rows import COMMAND, EDIT, UNDO, Checkpoint
from .scanning import Change
from .store import Store

# Starts the name of a file that an undo is still writing.
UNFINISHED = b".undo-"
# A command that is interrupted may take so long to stop.
STOPPING_SECONDS = 1


class Suspects:
    """The open checkpoints, likeliest first. `ending` is the one whose call has just ended, if any."""

    def __init__(
        self, store: Store, changes: list[Change], running: list[Checkpoint], ending: Checkpoint | None
    ) -> None:
        self.store, self.ending = store, ending
        others = [other for other in running if not ending or other.number != ending.number]
        self.all = [ending, *others] if ending else others
        self._named = {suspect.number: self._named_by(suspect) for suspect in self.all}
        has_changes = "SELECT 1 FROM changes WHERE checkpoint = ?"
        self._done = {other.number for other in others if store.one(has_changes, other.number)}
        self._stopped: dict[int, float] = {}
        is_undoing = ending is not None and ending.maker == UNDO
        is_hub = store.top == store.hub.root and bool(self.all) and not is_undoing
        self._synced = arrivals.among(store, changes) if is_hub else set()

    def maker_of(self, path: bytes, after: str) -> Checkpoint | None:
        """None if it was a person, a sync or another program."""
        if path in self._synced:
            return None
        able = [suspect for suspect in self.all if self._may_have_changed(suspect, path, after)]
        naming = (suspect for suspect in able if len(able) > 1 and self._names(suspect, path))
        return next(naming, able[0] if able else None)

    def _named_by(self, suspect: Checkpoint) -> set[bytes]:
        """A command's paths are only their last names, since it may run in any folder."""
        if suspect.maker != COMMAND:
            return set(suspect.paths.split(b"\0"))
        return set(map(os.fsencode, command_words.changed_names(suspect.what)) if len(self.all) > 1 else ())

    def _names(self, suspect: Checkpoint, path: bytes) -> bool:
        first = self.all[0]
        is_over = suspect.session == first.session or suspect.number in self._done
        # No hook has told of its end, but its session has gone on or it has done its work.
        if suspect.number < first.number and is_over:
            return False
        return suspect.maker != COMMAND or not self._named[suspect.number].isdisjoint(path.split(b"/"))

    def _may_have_changed(self, suspect: Checkpoint, path: bytes, after: str) -> bool:
        named, content = self._named[suspect.number], versions.content(after)
        if suspect.maker == UNDO:
            is_wanted = path.startswith(IN_GIT) or not content or content.encode() in named
            is_unfinished = os.path.basename(path).startswith(UNFINISHED)
            return suspect is self.ending or is_unfinished or (path in named and is_wanted)
        if suspect.maker == EDIT and not any((file + b"/").startswith(path + b"/") for file in named):
            return False
        # Taking back a deletion overwrites nothing, and nothing is left to tell its time by.
        if suspect is self.ending or not (content or path.startswith(IN_GIT)):
            return True
        stopped = self._interrupted_at(suspect)
        return not stopped or self._changed_at(path) <= stopped + STOPPING_SECONDS

    def _interrupted_at(self, suspect: Checkpoint) -> float:
        """Claude Code has no hook for Esc, nor for a refused permission, but its transcript tells."""
        if suspect.number not in self._stopped:
            sessions = registry.list_sessions(self.store.hub, registry.LIVE)
            own = next((session for session in sessions if session.address == suspect.session), None)
            reader = hosts.named(own.host).reader() if own and own.transcript else None
            self._stopped[suspect.number] = (
                reader.interrupted_at(own.transcript, suspect.time) if own and reader else 0
            )
        return self._stopped[suspect.number]

    def _changed_at(self, path: bytes) -> float:
        top = self.store.top
        full = f"{git_dir(top)}/logs/HEAD" if path.startswith(IN_GIT) else f"{top}/{os.fsdecode(path)}"
        return status.st_ctime if (status := places.status(full)) else 0
