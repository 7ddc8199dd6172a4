"""The parts of Markdown that notes are read by, as people and agents type them.

Compiling a pattern costs a hook more than reading a note does, so a cheap test comes before each one.
"""

import re
from collections.abc import Iterator

COMMENT = r"(?sm)^[ \t]*<!--.*?(?:-->|\Z)|<!--[^\n<]*?-->"
FRONT_MATTER = r"(?sm)\s*---[ \t]*\n(?=[\w#\"'-])(.*?)^(?:---|\.\.\.)[ \t]*$"
FIELD = r"([\w-][\w -]*):(.*)"
FENCE = r"\s*(`{3,}(?=[^`]*$)|~{3,})"
CELL_BORDER = r"(?<!\\)\|"
LIST_ITEM = r"""\s*("[^"]*"|'[^']*'|[^,]+)"""


def split_front_matter(text: str) -> tuple[dict[str, str | list[str]], str]:
    """Flat fields and the body. Agents write `description: a: b`, which a YAML parser would refuse."""
    text = plain(text)
    match = text.lstrip().startswith("---") and re.match(FRONT_MATTER, text)
    if not match or not (match[1].startswith("#") or re.match(FIELD, match[1])):
        return {}, text
    fields: dict[str, str | list[str]] = {}
    key, key_indent = "", 0
    for line in match[1].splitlines():
        stripped, indent, earlier = line.strip(), len(line) - len(line.lstrip()), fields.get(key)
        if not stripped or stripped.startswith("#"):
            continue
        if stripped.startswith("- ") and (isinstance(earlier, list) or earlier == ""):
            fields[key] = earlier = earlier or []
            assert isinstance(earlier, list)
            earlier.append(_unquote(stripped[2:]))
        elif indent > key_indent and isinstance(earlier, str) and (earlier or not re.match(FIELD, stripped)):
            fields[key] = (
                stripped if earlier in ("", ">", "|", ">-", "|-") else f"{earlier[:2000]} {stripped}"
            )
        elif field := re.match(FIELD, stripped):
            key, key_indent, value = re.sub("[ -]", "_", field[1].strip().lower()), indent, field[2].strip()
            fields[key] = split_list(value[1:-1]) if value[:1] + value[-1:] == "[]" else value
    unquoted = {name: _unquote(value) if isinstance(value, str) else value for name, value in fields.items()}
    return unquoted, text[match.end() :]


def split_list(text: str) -> list[str]:
    return [item for item in map(_unquote, re.findall(LIST_ITEM, text)) if item]


def lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each line outside comments, and whether it is inside a code fence. Fence lines are left out."""
    body = re.sub(COMMENT, "", body) if "<!--" in body else body
    rows = [row.expandtabs(4).rstrip() for row in plain(body).split("\n")]
    fenced = fenced_lines(rows)
    return ((row, number in fenced) for number, row in enumerate(rows) if not fenced.get(number))


def fenced_lines(rows: list[str]) -> dict[int, bool]:
    """The index of each line of a code block, and whether it is a fence itself."""
    marks = {
        number: match[1]
        for number, row in enumerate(rows)
        if row.lstrip().startswith(("```", "~~~")) and (match := re.match(FENCE, row))
    }
    # A fence that is never closed would swallow the rest of the note.
    last, fenced, opened = {mark: number for number, mark in marks.items()}, {}, None
    for number, mark in marks.items():
        if opened is None:
            fenced[number], opened = True, number if last[mark] > number else None
        elif mark.startswith(marks[opened]):
            fenced.update(dict.fromkeys(range(opened + 1, number), False))
            fenced[number], opened = True, None
    return fenced


def plain(text: str) -> str:
    """Without what a paste from a terminal or a web page brings along."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text) if "\x1b" in text else text
    return text.replace("\xa0", " ").replace("\u200b", "")


def is_rule(line: str) -> bool:
    marks = line.replace(" ", "")
    return len(marks) > 2 and marks[0] in "-=_*" and not marks.strip(marks[0])


def is_table_rule(line: str) -> bool:
    return not line.strip(" |:-") and "|" in line and "-" in line


def cells(row: str) -> list[str]:
    parts = re.split(CELL_BORDER, row.strip().removeprefix("|"))
    return [part.strip().replace("\\|", "|") for part in parts]


def _unquote(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`" else value
