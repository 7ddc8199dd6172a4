"""Rows as a spreadsheet reads them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

# What a spreadsheet would not leave as text: a formula, a number, a date, a time or a truth value.
NOT_PLAIN = re.compile(
    r"""
    [\t\r] | \s*[=+\-@'\#\uff1d\uff0b\uff0d\uff20]
    | \s*(?:true|false)\s*\Z
    | (?=.*\d)(?:
        [\W\d] | e | [ap]m | (?<=\d)t(?=\d)
        | (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*+
    )++\Z
    """,
    re.IGNORECASE | re.VERBOSE,
)


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """CSV in which text stays text. Its first character tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([columns, *([_cell(name, row.get(name)) for name in columns] for row in rows)])
    return f"\ufeff{text.getvalue()}"


def _cell(column: str, value: object) -> object:
    """A leading apostrophe keeps text from being converted. The column of days is meant to be dates."""
    return f"'{value}" if isinstance(value, str) and column != "day" and NOT_PLAIN.match(value) else value
