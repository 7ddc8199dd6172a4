"""Hours as people and programs read them."""

import textwrap

import msgspec

from .timesheet import METHOD, Row

FOOTNOTE = textwrap.fill(METHOD, 100)


class Data(msgspec.Struct):
    """A row in JSON and CSV. The minutes add up exactly, and the hours are rounded."""

    day: str
    person: str
    folder: str
    hours: float
    minutes: int
    corrected_minutes: int
    unattended_minutes: int
    note: str


def as_clock(minutes: int, sign: str = "") -> str:
    return f"{'-' if minutes < 0 else sign}{abs(minutes) // 60}:{abs(minutes) % 60:02}"


def as_data(row: Row) -> dict[str, object]:
    hours = round(row.minutes / 60, 2)
    return msgspec.structs.asdict(
        Data(row.day, row.person, row.folder, hours, row.minutes, row.corrected, row.unattended, row.note)
    )


def from_data(data: object) -> Row:
    """The row that `as_data` was given. Raises ValueError if it is no such thing."""
    row = msgspec.convert(data, Data)
    return Row(
        row.day, row.person, row.folder, row.minutes, row.corrected_minutes, row.unattended_minutes, row.note
    )


def table(rows: list[Row]) -> str:
    """The rows, a total for each person and folder, and the total of all."""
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
    return "\n".join(shown)


def _total(rows: list[Row], person: str, folder: str) -> Row:
    minutes, corrected, unattended = (sum(counts) for counts in zip(*(row[3:6] for row in rows), strict=True))
    return Row("total", person, folder, minutes, corrected, unattended, "")


def nothing(first_day: str) -> str:
    return f"No hours are recorded for the days from {first_day}. bin/hub sessions import adds past sessions."
