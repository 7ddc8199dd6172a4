"""The false alarms that the owner has allowed, by the hash of their whole value.

Anyone can edit the file, so a line counts only if the owner confirmed it in this clone or it is already on
the remote. The gates keep any other line from getting there.
"""

from __future__ import annotations

import time

from hub_checks.base import files, git, objects
from hub_checks.base.hub import FALSE_ALARMS, Hub
from hub_checks.base.records.settings import ALLOWED, Allowed

FILE = FALSE_ALARMS
HEADER = "# Hashes of false alarms. Only a line that `bin/hub allow` added has any effect.\n"


class AllowList:
    """The allowed hashes. They are read on first use, which clean text never comes to."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self._trusted: set[str] | None = None
        self._listed: set[str] | None = None

    def __contains__(self, digest: object) -> bool:
        if self._listed is None:
            self._listed = digests(_read(self.hub))
        return digest in self._listed and digest in self.trusted()

    def trusted(self) -> set[str]:
        if self._trusted is None:
            root = self.hub.root
            tips = git.glean(root, "rev-parse", "--remotes") if self.hub.git_dir else ""
            found = objects.describe(root, (f"{tip}:{FILE}" for tip in (tips or "").split()))
            small = [oid for oid, _, size in found.values() if size <= files.MAX_TEXT_BYTES]
            published = b"\n".join(objects.read(root, small).values())
            self._trusted = digests(published.decode(errors="replace")) | _confirmed(self.hub)
        return self._trusted


def digests(text: str) -> set[str]:
    return {words[0] for line in text.splitlines() if (words := line.partition("#")[0].split())}


def add(hub: Hub, digest: str) -> None:
    """Allow a value. The caller has passed the owner check."""
    with ALLOWED.at(hub).lock():
        _confirm(hub, {digest})
        text = _read(hub) or HEADER
        if digest not in digests(text):
            files.write_atomic(hub.path(FILE), f"{text.rstrip()}\n{digest}  # {time.strftime('%Y-%m-%d')}\n")


def keep_trusting(hub: Hub) -> None:
    """Confirm the lines that count because the remote has them, before the hub moves to another remote."""
    if unconfirmed := digests(_read(hub)) - _confirmed(hub):
        with ALLOWED.at(hub).lock():
            _confirm(hub, unconfirmed & AllowList(hub).trusted())


def _confirm(hub: Hub, more: set[str]) -> None:
    ALLOWED.at(hub).write(Allowed(sorted(_confirmed(hub) | more)))


def _confirmed(hub: Hub) -> set[str]:
    allowed = ALLOWED.at(hub).read()
    return set(allowed.digests if allowed else [])


def _read(hub: Hub) -> str:
    try:
        return files.read_text(hub.path(FILE))
    except FileNotFoundError:
        return ""
