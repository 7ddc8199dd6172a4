"""Reading the journal for a range of days."""

import itertools

from hub_checks.base import files
from hub_checks.base.errors import UnknownError
from hub_checks.model.index import dates
from hub_checks.model.notes import folders, journal
from hub_checks.model.notes.journal_parser import Entry

from .call import Call, Result

LIMIT = 100


class Days(Result):
    def __init__(self, entries: list[Entry], left_out: int, problems: list[str]) -> None:
        self.left_out = f"{left_out} earlier left out; narrow the days, or raise -n" if left_out else ""
        lines = [f"({self.left_out})"] if left_out else []
        for day, of_day in itertools.groupby(entries, lambda entry: entry.day):
            lines.append(f"# {day}")
            lines += [f"## {entry.clock} UTC · {entry.folder}\n{entry.text}" for entry in of_day]
        nothing = "No entry of those days could be read." if problems else "No entries in those days."
        super().__init__("\n\n".join(lines) or nothing)
        self.data = [
            {"day": entry.day, "clock": entry.clock, "folder": entry.folder, "text": entry.text}
            for entry in entries
        ]
        self.caveat, self.exit_code = "\n".join(problems), UnknownError.exit_code if problems else 0


def read_days(call: Call, folder: str, since: str, until: str, limit: int = LIMIT) -> Days:
    """The latest entries of those days from every clone, oldest first. The root covers all folders."""
    first, last = dates.typed_range(since, until)
    chosen = (folders.archived(call.hub, folder) or call.find_folder(folder)) if folder else None
    call.viewer.require(chosen)
    entries, problems = [], []
    for name in journal.list_files(call.hub):
        if first <= name[:10] <= (last or name):
            try:
                found = journal.read_file(call.viewer, name)
            except files.Unreadable as error:
                problems.append(journal.problem(call.hub, name, error.cause))
            else:
                entries += [entry for entry in found if chosen in (None, entry.folder)]
    shown = journal.latest_first(entries)[:limit][::-1]
    return Days(shown, len(entries) - len(shown), problems)
