"""Clones that have had sessions and send no totals, since they run the first version."""

import contextlib

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.notes.journal_files import list_files
from hub_checks.model.notes.journal_parser import UNNAMED_WRITE_UPS

from . import clone_files

OPENINGS = [f"\n{opening}\n".encode() for opening in UNNAMED_WRITE_UPS]


def warnings(hub: Hub, first_day: str, last_day: str) -> list[str]:
    """One for each clone that wrote up a session on those days as that version does, and has no totals."""
    counted, silent = {hub.clone_id(), *clone_files.every_clone(hub)}, set[str]()
    for name in list_files(hub):
        day, clone = name[:10], name[11:19]
        if first_day <= day <= last_day and clone not in counted and clone not in silent:
            with contextlib.suppress(OSError, files.Unreadable):  # The timeline names such a file.
                text = files.read_bytes(hub.path("journal", name))
                if clone.isalnum() and any(opening in text for opening in OPENINGS):
                    silent.add(clone)
    return [
        f"the sessions of clone {clone} are left out, since it sends no totals; "
        "run bin/sync --accept and bin/hub sessions import there"
        for clone in sorted(silent)
    ]
