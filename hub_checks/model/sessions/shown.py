"""What a conversation has been shown since it was last compacted, so that recall does not repeat it."""

from __future__ import annotations

import os
import time

from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.registry import file_name

DIRECTORY = "shown"
# A session that is resumed within this time still has its conversation.
KEPT_SECONDS = 30 * DAY
# Starts a line that is a mark. It counts as white space, so no stored text has it.
MARK = "\x1e"
# The brief cuts long lines, so only this much of a sentence is looked for.
COMPARED = 100
MAX_BYTES = 20_000_000


class Shown:
    """A file for each conversation, which parallel hooks append to. A subagent has its own conversation."""

    def __init__(self, hub: Hub, session_id: str, subagent_id: str = "") -> None:
        self.path = hub.records(DIRECTORY, f"{file_name(session_id)}.{file_name(subagent_id)}")
        self._text: str | None = None

    def add(self, text: str, *marks: str) -> None:
        if not (text or marks):
            return
        lines = [_plain(text), *(MARK + _plain(mark) for mark in marks)]
        try:
            files.append(self.path, "\n".join(lines) + "\n")
        except OSError:
            return  # On a full disk, a repeat is the lesser harm.
        self._text = None

    def has_text(self, sentence: str) -> bool:
        return _plain(sentence).lstrip("-*+> ")[:COMPARED] in self._read()

    def has_mark(self, mark: str) -> bool:
        return f"{MARK}{_plain(mark)}\n" in self._read()

    def forget(self) -> None:
        files.remove(self.path)
        self._text = None

    def _read(self) -> str:
        if self._text is None:
            try:
                self._text = files.read_bytes(self.path, limit=MAX_BYTES).decode(errors="replace")
            except (FileNotFoundError, files.Unreadable):
                self._text = ""
        return self._text


def prune(hub: Hub) -> None:
    """Remove the files of conversations that are too old to be resumed."""
    for name in files.list_names(hub.records(DIRECTORY)):
        try:
            if os.path.getmtime(path := hub.records(DIRECTORY, name)) < time.time() - KEPT_SECONDS:
                os.unlink(path)
        except FileNotFoundError:
            pass  # Another session got there first.


def _plain(text: str) -> str:
    return " ".join(text.split())
