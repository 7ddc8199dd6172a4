"""Adding to the journal."""

from typing import Annotated

from hub_checks.model.notes import internal as marks
from hub_checks.model.notes import journal as timeline
from hub_checks.model.notes import writable
from hub_checks.model.notes.journal_parser import Entry
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.shown import Shown

from .call import About, Call, Result

MAX_CHARACTERS = timeline.MAX_ENTRY_CHARACTERS


class Journaled(Result):
    def __init__(self, entry: Entry) -> None:
        masked = writable.masking_notice(entry.masked)
        super().__init__(f"Journaled for {entry.folder} at {entry.clock} UTC.{masked}")
        self.entry, self.data = entry, vars(entry)


def journal(
    call: Call,
    text: Annotated[str, About(most=MAX_CHARACTERS)],
    folder: str = "",
    internal: bool = False,
) -> Journaled:
    """Record what was done or decided, and why."""
    chosen = call.folder(folder)
    writable.require(call.hub, call.viewer, chosen)
    entry = timeline.write(
        call.hub, chosen, marks.marked(text.strip()) if internal and text.strip() else text
    )
    registry.note_own_entry(call.session, entry)
    if call.session:
        Shown(call.hub, call.session.id).add(entry.text)
    return Journaled(entry)
