"""Hours as people read them, and any rows as a spreadsheet reads them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from .timesheet import METHOD, Row

# What a spreadsheet would not leave as text: a formula, a number, a date, a time or a truth value.
NOT_PLAIN = re.compile(
    r"\s*(?:[=+\-@＝＋－＠'#]|(?:true|false)\s*\Z)|[\t\r]|[^a-z]*(?:\d[^a-z]*)(?:(?:e[+-]?\d+|[ap]m)\s*)?\Z",
    re.IGNORECASE,
)


def as_clock(minutes: int, sign: str = "") -> str:
    return f"{'-' if minutes < 0 else sign}{abs(minutes) // 60}:{abs(minutes) % 60:02}"


def as_data(row: Row) -> dict[str, object]:
    """A row with its time in minutes, which add up exactly, and in hours."""
    return {
        "day": row.day,
        "person": row.person,
        "folder": row.folder,
        "hours": round(row.minutes / 60, 2),
        "minutes": row.minutes,
        "corrected_minutes": row.corrected,
        "unattended_minutes": row.unattended,
        "note": row.note,
    }


def table(rows: list[Row]) -> str:
    """The rows, a total for each person and folder, and the method."""
    totals = [
        _total([row for row in rows if row[1:3] == key], *key) for key in sorted({row[1:3] for row in rows})
    ]
    lines = [*rows, *(totals if len(totals) > 1 else []), _total(rows, "", "")]
    cells = [["day", "person", "folder", "hours", "corrected", "agents alone"]]
    cells += [
        [
            *row[:3],
            as_clock(row.minutes),
            as_clock(row.corrected, "+") if row.corrected else "",
            as_clock(row.unattended),
        ]
        for row in lines
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    shown = (
        "  ".join([*map(str.ljust, line[:3], widths), *map(str.rjust, line[3:], widths[3:]), note]).rstrip()
        for line, note in zip(cells, ["", *(row.note for row in lines)], strict=True)
    )
    return "\n".join([*shown, "", METHOD.replace(". ", ".\n")])


def as_csv(columns: Sequence[str], rows: Iterable[dict[str, object]]) -> str:
    """CSV in which text stays text. Its first character tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([columns, *([_cell(name, row.get(name)) for name in columns] for row in rows)])
    return f"\ufeff{text.getvalue()}"


def _cell(column: str, value: object) -> object:
    """A leading apostrophe keeps text from being converted. The column of days is meant to be dates."""
    return f"'{value}" if isinstance(value, str) and column != "day" and NOT_PLAIN.match(value) else value


def _total(rows: list[Row], person: str, folder: str) -> Row:
    minutes, corrected, unattended = (sum(counts) for counts in zip(*(row[3:6] for row in rows), strict=True))
    return Row("total", person, folder, minutes, corrected, unattended, "")
