"""Reading the rows of the Code table in an ACCESS.md, and adding one."""

from __future__ import annotations

import itertools

from hub_checks.base import quick_re as re

from . import markdown

REPO_COLUMN = re.compile(r"(code |git |github )?repo(sitory|s|sitories)?( name| url)?( ?\(.*)?")
CHECKOUT_COLUMN = re.compile(r".*(check ?out|clone|path|local|directory|folder).*")
OWNED_BY = re.compile(r"checkout owned by[\s`*]+([\w./-]*\w)", re.IGNORECASE)
BEFORE_A_PATH = r"(?:[\s:,(=→–—-]|\b(?:at|in|checked out|checkout)\b)+"
LISTED = rf"(?i:repo\w*: )?([\w.:@-]+/[\w./@-]*\w)(?:{BEFORE_A_PATH}([~/][^\s,)]*[\w/]))?"
BLANK = re.compile(r"[-–—?.…_ ]*|[(<_].*|none\b.*|n/a|tbd", re.IGNORECASE)


def parse(text: str) -> list[list[str]]:
    """[repo, checkout, the folder that owns the checkout] for each row that names a repo."""
    lines = [markdown.unquoted(line) for line, in_code in markdown.lines(text) if not in_code]
    rows: list[list[str]] = []
    is_under_code = True
    listed: list[list[str]] = []
    for number, (header, rule) in enumerate(itertools.pairwise([*lines, ""])):
        if header.startswith(("#", "**", "[!")):
            is_under_code = bool(re.search("code|repo", header, re.IGNORECASE))
        if is_under_code and header.startswith(("- ", "* ", "+ ")):
            listed += _list_item(header[2:])
        if not markdown.is_table_rule(rule):
            continue
        titles = titles_of(header)
        repo, checkout = column_of(titles, REPO_COLUMN), column_of(titles, CHECKOUT_COLUMN)
        if repo is None or (checkout is None and not is_under_code):
            continue
        for line in (lines[below] for below in range(number + 2, len(lines))):
            if line and "|" not in line:
                break
            cells = dict(enumerate(markdown.cells(line)))
            if markdown.is_table_rule(line):
                del rows[-1:]  # That row was the next table's header.
                break
            owned = OWNED_BY.search(line)
            path = "" if checkout is None else _value(OWNED_BY.sub("", cells.get(checkout, "")))
            if line and not cells.get(repo, "").startswith("~~"):
                rows.append([_value(cells.get(repo, "")), path, owned[1] if owned else ""])
    found = [[row[0] if row[0][0] in "/~." else row[0].split()[0], *row[1:]] for row in rows if row[0]]
    return found or listed


def with_row(text: str, repo: str, checkout: str) -> str:
    """The text with a new row after the last row of the first table that can hold it.

    Every other byte stays.
    """
    ending = "\r\n" if "\r\n" in text else "\n"
    lines, wanted = text.split(ending), [*parse(as_read(text)), [repo, checkout, ""]]
    values = {REPO_COLUMN: repo, CHECKOUT_COLUMN: checkout}
    for number, (header, rule) in enumerate(itertools.pairwise(lines)):
        titles = titles_of(header) if markdown.is_table_rule(rule) else []
        if column_of(titles, REPO_COLUMN) is None:
            continue
        cells = {column_of(titles, pattern): value for pattern, value in values.items()}
        end = next((at for at in range(number + 2, len(lines)) if "|" not in lines[at]), len(lines))
        quote_marks = header.removesuffix(markdown.unquoted(header))
        columns = len(titles) - header.rstrip().endswith("|")  # Nothing follows the closing bar.
        row = quote_marks + _row([cells.get(at, "") for at in range(columns)])
        # Reading it back rules out a table in a comment, or one with no column for the checkout.
        if parse(as_read(result := ending.join([*lines[:end], row, *lines[end:]]))) == wanted:
            return result
    # A list is read only while no table has a row, so the new table takes over its repos.
    is_in_tables = bool(parse(f"{as_read(text)}\n\n| Repo | Checkout |\n|-|-|\n| a | |")[1:])
    rows = [_row(row[:2]) for row in (wanted[-1:] if is_in_tables else wanted)]
    table = ["## Code", "", "| Repo | Checkout |", "|---|---|", *rows, ""]
    return ending.join([text.removesuffix(ending), "", *table])


def _list_item(text: str) -> list[list[str]]:
    """The row of "acme/infra: ~/code/infra". Without a checkout, only a git URL is surely a repo."""
    found = re.match(LISTED, markdown.without_markup(text[:500]))
    if not found or not (found[2] or found[1].endswith(".git")):
        return []
    return [[found[1], found[2] or "", ""]]


def _row(values: list[str]) -> str:
    cells = (f"`{value}`".replace("|", "\\|") if value else "" for value in values)
    return f"| {' | '.join(cells)} |"


def as_read(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def titles_of(header: str) -> list[str]:
    titles = (
        markdown.without_markup(cell[:100]).lower() for cell in markdown.cells(markdown.unquoted(header))
    )
    return [re.sub(r"^[\W_]+", "", title).rstrip("*_: ") for title in titles]


def column_of(titles: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((index for index, title in enumerate(titles) if pattern.fullmatch(title)), None)


def _value(cell: str) -> str:
    if link := re.match(r"\[\[([^][|]*)\|?([^][]*)\]\]", cell):
        cell = link[2] if "/" in link[2] else link[1]
    elif link := re.match(r"\[([^\]]+)\]\(([^)]*)\)", cell):
        cell = link[1] if "/" in link[1] else link[2]
    elif marked := re.match(r"\**`([^`]+)`|<(\w+://[^>]+)>", cell):
        cell = marked[1] or marked[2]
    elif (marked := re.search("`([^`]+)`", cell)) and "/" not in cell[: marked.start()] and cell[0] != "(":
        cell = marked[1]
    elif cell.endswith(")"):
        cell = cell.rpartition(" (")[0]  # A remark. A path that ends like one needs backticks.
    cell = cell.strip("*`\"'“” ").strip().replace("\\ ", " ").replace("\\_", "_")
    return "" if BLANK.fullmatch(cell) else cell
