"""Counting a past session as it is taken into the archive, since its client will delete the transcript."""

import contextlib
import time

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import long_lines
from hub_checks.adapters.hosts.records import Answer
from hub_checks.adapters.hosts.steps import PastSession
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry

from . import collecting, counting, totals


def count(hub: Hub, past: PastSession, folder: str, ended: float, has_answered: bool) -> None:
    """Count the answers of which no hook has told. A store that is damaged is the report's to tell of."""
    answers, cause = _answers(past)
    spans = counting.spans_of(hub, registry.address_of(hub, past.host, past.id))
    spender = counting.Spender(past.host, registry.file_name(past.id), folder, spans)
    whose = "WHERE host = ? AND session = ?"
    with contextlib.suppress(UnknownError), totals.opened(hub) as database:
        # The hooks know more of a session that they have seen, such as its team.
        hooked_since = collecting.collect_hooked(hub, database, spender)
        counting.add(database, spender, ((answer, at) for answer, at in answers if at < hooked_since))
        if answers and not cause:
            database.execute(f"DELETE FROM unread {whose}", spender[:2])
        elif has_answered and not database.execute(f"SELECT 1 FROM unread {whose}", spender[:2]).fetchone():
            counting.mark_unread(database, spender, 0, ended, cause or counting.NO_COUNTS)


def _answers(past: PastSession) -> tuple[list[tuple[Answer, float]], str]:
    """A session's answers with their times, and why there may be more."""
    host, now = hosts.named(past.host), time.time()
    found: list[tuple[Answer, float]] = []
    if not host.has_reader or not (history := host.history()):
        return [], counting.NO_READER
    try:
        found.extend(
            (answer, min(at, now)) for answer, at in history.answers(past) if answer.tokens and at > 0
        )
    except long_lines.TooLarge:
        return found, counting.OVERSIZED
    except OSError as error:
        return found, f"a transcript cannot be read ({error.strerror})"
    return found, ""
