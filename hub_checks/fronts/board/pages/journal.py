"""The journal, a screenful at a time. A page starts at an entry, so that newer ones do not move it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from hub_checks.model.index import dates
from hub_checks.model.notes import folders, journal, journal_parser
from hub_checks.model.notes.journal import Entry

from ..visit import Visit, fingerprint

ENTRIES = 60


def values(visit: Visit) -> dict[str, object]:
    problems, folder, viewer = list[str](), visit.field("folder"), visit.viewer
    last_day = dates.typed_range("", visit.field("until"))[1] or "9999"
    timeline = _with_ids(journal.up_to(viewer, problems, folder or None, last_day))
    if start := visit.field("from"):
        timeline = itertools.dropwhile(lambda named: named[0] != start and named[1].day == last_day, timeline)
    entries = list(itertools.islice(timeline, ENTRIES + 1))
    by_day = itertools.groupby(entries[:ENTRIES], lambda named: named[1].day)
    return {
        "days": [(day, list(of_day)) for day, of_day in by_day],
        "older": entries[ENTRIES] if len(entries) > ENTRIES else None,
        "folders": [folders.ROOT, *viewer.list_folders(), *viewer.list_folders(folders.ARCHIVE)],
        "session_of": journal_parser.session_of,
        "problems": problems,
    }


def _with_ids(entries: Iterable[Entry]) -> Iterator[tuple[str, Entry]]:
    seen = Counter[str]()
    for entry in entries:
        name = fingerprint((entry.day, entry.clock, entry.folder, entry.text))
        seen[name] += 1
        yield f"entry-{name}-{seen[name]}", entry
