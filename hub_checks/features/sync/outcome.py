"""What a sync did, and its one line in the log."""

import os
import time
from collections.abc import Iterable, Iterator

from hub_checks.base import logs, objects, schema
from hub_checks.base.clock import second_of
from hub_checks.base.errors import explain
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.base.text import first, named
from hub_checks.model.alerts import Alert
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import safe

from .commit import Pending
from .remote import Refused
from .repo_state import Busy

NAMED = 5
NO_REMOTE = (
    "the hub has no remote, so its notes are only on this machine; "
    "make a private repo, then: git remote add origin URL"
)
TOO_BIG = (
    "from another clone is over the size limit, so it is left out; "
    "have it removed there, or list it in .bigfiles-allow if it is under 100 MB"
)


class Outcome(Struct):
    error: Exception | None = None
    is_off: bool = False
    has_no_remote: bool = False
    # Replaced, never changed in place.
    pending: Pending = Pending()
    rescue: str | None = None
    side_branch: str | None = None
    pushed: str | None = None
    received: int = 0
    # The remote's commit, and what of it is not installed.
    incoming: str | None = None
    waiting: objects.Changes = {}
    blocked: list[str] = []
    too_big: list[str] = []
    # Files that the remote would not take, and its reason.
    declined: list[str] = []
    declined_for: str = ""
    # Secrets that others pushed, each by its place.
    arrived: list[Alert] = []
    doubt: str = ""

    @property
    def status(self) -> str:
        """How the sync ended, in a word or three.

        It is "synced" only when nothing of this clone's work has stayed behind.
        """
        if self.is_off or isinstance(self.error, Busy):
            return "skipped"
        if self.error:
            return "refused" if isinstance(self.error, Refused) else "failed"
        if self.pending.refused or self.declined:
            return "refused"
        if self.has_no_remote:
            return "local only"
        if self.pending.left_out() or self.blocked or self.too_big or self.side_branch:
            return "partial"
        return "synced" if self.pushed or self.received else "nothing to sync"

    def details(self) -> list[str]:
        return [safe(line) for line in self._details() if line]

    def _details(self) -> Iterator[str]:
        if self.is_off:
            yield "automatic sync is off"
        if self.error:
            yield explain(self.error)
        if self.has_no_remote:
            yield NO_REMOTE
        held = {refusal.path: refusal.text for refusal in reversed(self.pending.refused)}
        for text in list(held.values())[:NAMED]:
            yield f"held back: {text}"
        if len(held) > NAMED:
            yield f"{len(held) - NAMED} more held back"
        if self.declined:
            yield f"held back: the remote declines {named(self.declined)} ({self.declined_for})"
        yield from first([alert.text for alert in self.arrived], NAMED)
        if self.side_branch:
            yield self.side_branch
        if self.doubt:
            yield self.doubt
        if self.pushed:
            yield f"pushed {self.pushed}"
        if self.received:
            yield f"received {self.received} file(s)"
        if self.rescue:
            yield f"unpushed commits were rebuilt; the originals stay here as {self.rescue}"
        if self.pending.staged:
            yield f"staged, so left for you to commit: {named(self.pending.staged)}"
        if self.pending.foreign:
            yield f"not notes, or not text, so left out until you commit them: {named(self.pending.foreign)}"
        if self.pending.ignored:
            yield f"your own git settings keep these here: {named(self.pending.ignored)}"
        if self.blocked:
            yield f"a local file or folder keeps out the incoming {named(self.blocked)}"
        if self.too_big:
            yield f"{named(self.too_big)} {TOO_BIG}"
        if self.waiting:
            yield f"{len(self.waiting)} incoming file(s) wait for the owner's bin/sync --accept"

    def seen_by(self, viewer: Viewer) -> "Outcome":
        """A copy for its details, without the private folders that `viewer` is not shown."""
        if not viewer.is_limited():
            return self

        def shown(paths: Iterable[str]) -> list[str]:
            return [path for path in paths if viewer.sees(folders.owning(path))]

        pending = Pending(
            changed=shown(self.pending.changed),
            refused=[refusal for refusal in self.pending.refused if shown([refusal.path or ""])],
            staged=shown(self.pending.staged),
            foreign=shown(self.pending.foreign),
            ignored=shown(self.pending.ignored),
        )
        declined = shown(self.declined)
        return schema.replace(
            self,
            pending=pending,
            # A commit's subject may name a folder, and so may the remote's reason.
            pushed=self.pushed and self.pushed.split()[0],
            declined=declined,
            declined_for=self.declined_for if declined == self.declined else "the sync log says why",
            waiting={path: self.waiting[path] for path in shown(self.waiting)},
            blocked=shown(self.blocked),
            too_big=shown(self.too_big),
            arrived=[alert for alert in self.arrived if viewer.sees(alert.folder)],
        )

    def line(self, viewer: Viewer | None = None) -> str:
        shown = self.seen_by(viewer) if viewer else self
        details = "; ".join(" ".join(detail.split()) for detail in shown.details())
        return f"{self.status}: {details}" if details else self.status

    def log(self, hub: Hub) -> None:
        path = os.path.abspath(os.environ.get("AGENT_SYNC_LOG") or hub.local("logs", "sync.log"))
        logs.append(path, f"{second_of(time.time())} {self.line()}\n")
