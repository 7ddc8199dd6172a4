"""The Test, Prepare and Bring cells of a repo's row in a Code table."""

import itertools
import re
from typing import NamedTuple

from . import code_table, markdown

COLUMNS = {
    "Test": re.compile(r"test( command)?"),
    "Prepare": re.compile(r"prepare( command)?"),
    "Bring": re.compile(r"bring( along)?"),
}
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
BLANK = re.compile(r"[-–—?.…_ ]*|none|n/a|tbd", re.IGNORECASE)


class Commands(NamedTuple):
    test: str = ""
    prepare: str = ""
    # Files, folders or patterns that git ignores and the tests need.
    bring: tuple[str, ...] = ()


def read(text: str, repo: str) -> Commands:
    """What the row of a repo says. It is named as `code_table.parse` names it."""
    lines = _visible(text)
    if not (place := _find(lines, repo)):
        return Commands()
    titles, cells = code_table.titles_of(lines[place[0]]), dict(enumerate(markdown.cells(lines[place[1]])))
    columns = (code_table.column_of(titles, pattern) for pattern in COLUMNS.values())
    test, prepare, bring = ("" if column is None else cells.get(column, "") for column in columns)
    names = _spans(bring) or [name for name in re.split(r"[,\s]+", bring) if not BLANK.fullmatch(name)]
    return Commands(_command(test), _command(prepare), tuple(names))


def with_commands(text: str, repo: str, commands: Commands) -> str:
    """The text with a row's Test and Prepare filled in, and with any column that its table lacked.

    It is returned as it was if the repo is in no table, or if the result would not read back.
    """
    visible, ending = _visible(text), "\r\n" if "\r\n" in text else "\n"
    lines = text.split(ending)
    if not (place := _find(visible, repo)) or len(lines) != len(visible):
        return text
    header, row = place
    titles = code_table.titles_of(visible[header])
    titles = titles[:-1] if visible[header].rstrip().endswith("|") else titles
    lacking = [title for title, pattern in COLUMNS.items() if code_table.column_of(titles, pattern) is None]
    below = itertools.takewhile(lambda at: "|" in visible[at], range(header + 2, len(visible)))
    added = {header: [f" {title} " for title in lacking], header + 1: ["---"] * len(lacking)}
    for at in {header, header + 1, row, *below}:
        opening, cells = _split(lines[at])
        if any(cell.strip() for cell in cells[len(titles) :]):
            return text
        cells = [*cells, *[" "] * len(titles)][: len(titles)] + added.get(at, [" "] * len(lacking))
        for pattern, command in zip(COLUMNS.values(), commands[:2], strict=False):
            column = code_table.column_of([*titles, *map(str.lower, lacking)], pattern)
            if at == row and command and column is not None and not _command(cells[column].strip()):
                cells[column] = f" `{command}` ".replace("|", "\\|")
        if lacking or at == row:
            lines[at] = f"{opening}|{'|'.join(cells)}|"
    result = ending.join(lines)
    has_same_repos = code_table.parse(code_table.as_read(result)) == code_table.parse(
        code_table.as_read(text)
    )
    return result if has_same_repos and read(result, repo) == commands else text


def _visible(text: str) -> list[str]:
    """Each line, blank where it is code or a comment."""
    rows = markdown.rows(code_table.as_read(text))
    shown = {number: markdown.unquoted(row) for number, row, kind in rows if kind == markdown.TEXT}
    return [shown.get(number, "") for number in range(text.count("\n") + 1)]


def _find(lines: list[str], repo: str) -> tuple[int, int] | None:
    """The numbers of the table's header and of the repo's row."""
    header = None
    for number, line in enumerate(lines):
        if number and markdown.is_table_rule(line):
            header = number - 1
        elif line and "|" not in line:
            header = None
        elif line and header is not None:
            rows = code_table.parse("\n".join([*lines[header : header + 2], line]))
            if rows and rows[0][0] == repo:
                return header, number
    return None


def _split(line: str) -> tuple[str, list[str]]:
    """What comes before a row, and its cells as they are written."""
    row = markdown.unquoted(line.removeprefix("\ufeff")).lstrip()
    cells = re.split(markdown.CELL_BORDER, row.rstrip().removeprefix("|"))
    return line.removesuffix(row), cells if cells[-1] else cells[:-1]


def _spans(cell: str) -> list[str]:
    return [span.strip() for _, span in CODE_SPAN.findall(cell[:2000])]


def _command(cell: str) -> str:
    return next(iter(_spans(cell)), "" if BLANK.fullmatch(cell) else cell)
