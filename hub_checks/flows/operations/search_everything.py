"""Searching the notes and the past sessions at once, as agents do."""

from typing import Annotated

from hub_checks.features.history import display, intake
from hub_checks.features.history import search as sessions
from hub_checks.model.index.query import MAX_CHARACTERS

from . import search as notes
from .call import About, Call, Result
from .past_sessions import scope_of

# Notes were written to be read, so sessions only fill the places that they leave, or these few more.
SESSIONS_BESIDE_NOTES = 3


def search(
    call: Call,
    query: Annotated[str, About(least=1, most=MAX_CHARACTERS)],
    folder: Annotated[str, About("Default: all", most=200)] = "",
    since: notes.Day = "",
    until: notes.Day = "",
    limit: Annotated[int, About(least=1, most=30)] = 8,
) -> Result:
    """Search the notes, journal and past sessions."""
    found = notes.search(call, query, folder, since, until, limit)
    caveat = intake.catch_up(call.hub)
    scope = scope_of(call, folder, "", since, until, without=call.session.id if call.session else "")
    hits = sessions.search(scope, query, min(limit, max(limit - len(found.hits), SESSIONS_BESIDE_NOTES)))
    lines = [found.text] if found.hits or not hits else []
    if hits:
        show = f"{call.hub.command('hub')} sessions show ID --line N"
        lines += [f"Past sessions (read on with: {show}):", *map(display.hit_text, hits)]
    result = Result("\n".join(lines))
    result.caveat = "\n".join(filter(None, (found.caveat, caveat)))
    return result
