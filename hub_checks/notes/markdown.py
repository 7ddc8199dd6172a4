"""The parts of Markdown that notes are read by, as people and agents type them."""

import re
from collections.abc import Iterator

COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)|<!--[^\n<]*?-->", re.S | re.M)
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#\"'-])(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
FIELD = re.compile(r"([\w-][\w -]*):(.*)")
FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
RULE = re.compile(r"\s*([-=_*])(?: ?\1){2,}")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
CELL_BORDER = re.compile(r"(?<!\\)\|")
LIST_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+)""")


def split_front_matter(text: str) -> tuple[dict[str, str | list[str]], str]:
    """Flat fields and the body. Agents write `description: a: b`, which a YAML parser would refuse."""
    match = FRONT_MATTER.match(text)
    if not match or not (match[1].startswith("#") or FIELD.match(match[1])):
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
        elif indent > key_indent and isinstance(earlier, str) and (earlier or not FIELD.match(stripped)):
            fields[key] = stripped if earlier in ("", ">", "|", ">-", "|-") else f"{earlier} {stripped}"
        elif field := FIELD.match(stripped):
            key, key_indent, value = re.sub("[ -]", "_", field[1].strip().lower()), indent, field[2].strip()
            fields[key] = split_list(value[1:-1]) if value[:1] + value[-1:] == "[]" else value
    unquoted = {name: _unquote(value) if isinstance(value, str) else value for name, value in fields.items()}
    return unquoted, text[match.end() :]


def split_list(text: str) -> list[str]:
    return [item for item in map(_unquote, LIST_ITEM.findall(text)) if item]


def lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each line outside comments, and whether it is inside a code fence. Fence lines are left out."""
    fence = ""
    for line in COMMENT.sub("", body).replace("\xa0", " ").replace("\u200b", "").split("\n"):
        match = FENCE.match(line)
        if match and (not fence or match[1].startswith(fence)):
            fence = "" if fence else match[1]
        else:
            yield line.expandtabs(4).rstrip(), bool(fence)


def cells(row: str) -> list[str]:
    parts = CELL_BORDER.split(row.strip().removeprefix("|"))
    return [part.strip().replace("\\|", "|") for part in parts]


def _unquote(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`" else value
