"""Where a failed command's error was seen before, and what followed."""

from __future__ import annotations

from . import errors, notes, past_sessions
from .conversation import Conversation
from .fit import SURE, Cue
from .items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# How much of an error's line one sentence must have. A note tells of an error, and a session holds it whole.
IN_A_NOTE, IN_A_SESSION = 0.4, 0.8
MOST_NOTES = 2
CUE = "the error"


def recall(conversation: Conversation, output: str) -> str:
    if not (lines := errors.telling_lines(output.encode(errors="replace").decode())):
        return ""
    written = conversation.index.read(lambda db: _from_notes(conversation, db, lines)) or []
    seen = past_sessions.read(conversation, lambda past: _from_sessions(past, lines))
    items = [item for item in (*written, *seen) if not conversation.was_told(item)]
    notes.add_doubts(conversation.viewer, items)
    return conversation.tell("failure", "for this error", items)


def _from_notes(conversation: Conversation, db: Connection, lines: list[str]) -> list[Item]:
    found: dict[str, Item] = {}
    for cue in (Cue(db, line) for line in lines):
        best = notes.best(conversation.viewer, db, cue.candidates())
        fitted = [notes.fit(cue, item, CUE) for item in best[:MOST_NOTES]]
        chosen = [item for item in fitted if item.strength >= SURE and item.share >= IN_A_NOTE]
        for item in notes.current(cue, chosen, best, CUE):
            found.setdefault(item.key, item)
    return list(found.values())[:MOST_NOTES]


def _from_sessions(past: past_sessions.Past, lines: list[str]) -> list[Item]:
    """Only by the most telling line. The others, such as "the build failed", end many different errors."""
    items = past.after_error(Cue(past.db, lines[0]), CUE, IN_A_SESSION)
    return items[:1]
