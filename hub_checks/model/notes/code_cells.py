"""Reading and filling in the cells of a repo's row in a Code table, by the titles of their columns."""

import itertools
import re

from . import code_table, markdown

# Each column's title, and the other ways in which people write it.
COLUMNS = {
    "Default branch": re.compile(r"((default|main|base) )?branch"),
    "CI": re.compile(r"ci( ?/ ?cd| pipelines?| system)?|pipelines?"),
    "Test": re.compile(r"test( command)?"),
    "Prepare": re.compile(r"prepare( command)?"),
    "Bring": re.compile(r"bring( along)?"),
    "First commit": re.compile(r"first commit"),
}
LINE_END = re.compile(r"\r\n?|\n")
BLANK = re.compile(r"[-–—?.…_ ]*|none|n/a|tbd", re.IGNORECASE)


def read(text: str, repo: str) -> dict[str, str]:
    """The cell under each of COLUMNS, or nothing. The repo is named as `code_table.parse` names it."""
    lines, found = _visible(text), dict.fromkeys(COLUMNS, "")
    if place := _find(lines, repo):
        titles, cells = code_table.titles_of(lines[place[0]]), markdown.cells(lines[place[1]])
        for title, pattern in COLUMNS.items():
            if (column := code_table.column_of(titles, pattern)) is not None and column < len(cells):
                found[title] = "" if BLANK.fullmatch(cells[column]) else cells[column]
    return found


def with_cells(text: str, repo: str, values: dict[str, str]) -> str:
    """The text with those of a row's cells filled in that were blank, and any column that its table lacked.

    It is returned as it was if the repo is in no table, or if the result would not read back.
    """
    visible, before = _visible(text), read(text, repo)
    lines, endings = LINE_END.split(text), [*LINE_END.findall(text), ""]
    if not (place := _find(visible, repo)):
        return text
    header, row = place
    titles = code_table.titles_of(visible[header])
    titles = titles[:-1] if visible[header].rstrip().endswith("|") else titles
    lacking = [title for title in values if code_table.column_of(titles, COLUMNS[title]) is None]
    new = {title: value for title, value in values.items() if value and not before[title]}
    all_titles = [*titles, *map(str.lower, lacking)]
    by_column = {code_table.column_of(all_titles, COLUMNS[title]): value for title, value in new.items()}
    below = itertools.takewhile(lambda at: "|" in visible[at], range(header + 2, len(visible)))
    added = {header: [f" {title} " for title in lacking], header + 1: ["---"] * len(lacking)}
    for at in {header, header + 1, row, *below} if lacking else {row} if new else ():
        opening, cells = _split(lines[at])
        if any(cell.strip() for cell in cells[len(titles) :]):
            return text
        cells = [*cells, *[" "] * len(titles)][: len(titles)] + added.get(at, [" "] * len(lacking))
        for column in range(len(cells)) if at == row else ():
            if column in by_column:
                cells[column] = f" {by_column[column]} ".replace("|", "\\|")
        lines[at] = f"{opening}|{'|'.join(cells)}|"
    result = "".join(line + ending for line, ending in zip(lines, endings, strict=True))
    repos_after, repos_before = (code_table.parse(code_table.as_read(each)) for each in (result, text))
    return result if repos_after == repos_before and read(result, repo) == before | new else text


def _visible(text: str) -> list[str]:
    """Each line, blank where it is code or a comment."""
    rows = markdown.rows(code_table.as_read(text))
    shown = {number: markdown.unquoted(row) for number, row, kind in rows if kind == markdown.TEXT}
    return [shown.get(number, "") for number in range(len(LINE_END.split(text)))]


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
