"""The journal, a screenful at a time."""

import itertools

from hub_checks.model.notes import journal

from ..visit import Visit

ENTRIES = 60


def values(visit: Visit) -> dict[str, object]:
    problems, folder, start = list[str](), visit.field("folder"), visit.number("from")
    names = visit.viewer.list_folders()
    timeline = journal.newest_first(visit.viewer, problems, folder if folder in names else None)
    visible = (entry for entry in timeline if folder in ("", entry.folder))
    entries = list(itertools.islice(visible, start, start + ENTRIES + 1))
    by_day = itertools.groupby(entries[:ENTRIES], lambda entry: entry.day)
    return {
        "days": [(day, list(of_day)) for day, of_day in by_day],
        "older": start + ENTRIES if len(entries) > ENTRIES else 0,
        "folder": folder,
        "problems": problems,
    }
