"""The parts of Markdown that notes are read by, as people and agents type them.

Compiling a pattern costs a hook more than reading a note does, so a cheap test comes before each one.
"""

from __future__ import annotations

from hub_checks.base import quick_re as re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

IN_CODE = r"(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,})[^\n`]*\n.*?^[ \t]*(?P=fence)|`[^`\n]+`)"
# By the mark that ends them. One of Obsidian's that starts in a line of text ends with the paragraph.
COMMENTS = {
    "-->": r"^[ \t]*<!--.*?-->|<!--[^\n<]*?-->",
    "%%": r"^[ \t]*%%.*?%%|%%(?:[^\n]|\n(?![\n#]))*?%%",
}
FRONT_MATTER = r"(?sm)\s*---[ \t]*\n(?=[\w#\"'-])(.*?)^(?:---|\.\.\.)[ \t]*$"
FIELD = r"""["']?([\w-][\w -]*)["']?:(.*)"""
BLOCK_MARK = r"[>|][-+\d]{0,2}(?:\s+#.*)?"
# After a comment or an empty block; fenced in another way; as TOML or JSON; or never closed.
ODD_STARTS = ("---", "+++", ";;;", "<!-", "%YA", "```", "—\n", "–––")
ODD_FRONT_MATTER = (
    r"(?s)\s*(?:<!--.*?-->\s*|%YAML[^\n]*\n|---\s*\n---\s*(?=---))?(?:-{3,}|\+{3}|;{3}|[—–]+|```(?=ya?ml))[^\n]{0,80}\n"
    r"(?:(?P<closed>.*?)\n[ \t]*(?:-{3,}|\+{3}|;{3}|\.{3}|[—–]+|```)[ \t]*(?=\n|$)"
    r"|(?P<open>(?:[\w-]+:[^\n]*\n|[ \t]+\S[^\n]*\n)*[\w-]+:[^\n]*))"
)
ODD_CHARACTERS = 8000
TELLING_FIELD = r"""(?im)^[ \t{]*["']?(?:description|summary|title|name)["']?[ \t]*[:=]"""
ODD_FIELD = r"""(?m)^[ \t]*["']?([\w-]+)["']?[ \t]*[:=][ \t]*(.*?),?$"""
FENCE_LINE = r"\s*(`{3,}(?=[^`]*$)|~{3,})"
CELL_BORDER = r"(?<!\\)\|(?![^][|]{0,200}\]\])"
LIST_ITEM = r"""\s*("[^"]*"|'[^']*'|[^,]+)"""
LINK = r"!?\[\[(?:[^][|]*\|)?(?:[^][#]*[#/])?([^][]*)\]\]|\[([^][]*)\](?:\([^()]*\)|\[[^][]*\])"
# Tags, an emoji's :name:, a heading's {#id}, a footnote, and Obsidian's ^block-id.
EXTRAS = r"</?[a-z][^<>]*>|(?<!\w):[a-z_]+:(?!\w)|\{#[^{}]*\}|\[\^\w+\]| \^[\w-]+$"
HEADING_TAG = r"(?i)<(?:h([1-6])|summary)\b[^<>]*>([^<]*(?:<(?!/h\d|/summary)[^<]*)*)</\w+>"
LAYOUT_TAG = r"(?i)</?(?:details|summary|div|p|br|hr|ul|ol|li|center)\b[^<>]*>"
# Stands for what a comment held.
HIDDEN = "\0"
TEXT, CODE, FENCE = range(3)


def split_front_matter(text: str) -> tuple[dict[str, str | list[str]], str]:
    """Flat fields and the body. Agents write `description: a: b`, which a YAML parser would refuse."""
    text = plain(text)
    start = text.lstrip()[:3]
    match = start == "---" and re.match(FRONT_MATTER, text)
    # A note may also start with a rule, and a heading under it.
    if match and not match[1].startswith("##") and re.search(r"(?m)^\w[\w -]*:", match[1]):
        return _fields(match[1]), text[match.end() :]
    match = start in ODD_STARTS and re.match(ODD_FRONT_MATTER, text[:ODD_CHARACTERS])
    # Other shapes count only with a field that says what the note is.
    if match and re.search(TELLING_FIELD, block := match["closed"] or match["open"] or ""):
        block = re.sub(r"(?<=[\"'\]]),\s*(?=\"[\w-]+\":)", "\n", block.strip().strip("{}"))
        return _fields(re.sub(ODD_FIELD, lambda field: f"{field[1]}: {field[2]}", block)), text[match.end() :]
    return {}, text


def _fields(block: str) -> dict[str, str | list[str]]:
    fields: dict[str, str | list[str]] = {}
    key, key_indent = "", 0
    for line in block.splitlines():
        stripped, indent, earlier = line.strip(), len(line) - len(line.lstrip()), fields.get(key)
        if not stripped or stripped.startswith("#"):
            continue
        if stripped.startswith("- ") and (isinstance(earlier, list) or earlier == ""):
            fields[key] = earlier = earlier or []
            assert isinstance(earlier, list)
            earlier.append(_unquote(stripped[2:]))
        elif indent > key_indent and isinstance(earlier, str) and (earlier or not re.match(FIELD, stripped)):
            fields[key] = f"{earlier[:2000]} {stripped}" if earlier else stripped
        elif field := re.match(FIELD, stripped):
            key, key_indent, value = field_name(field[1]), indent, field[2].strip()
            is_block = value[:1] in (">", "|") and re.fullmatch(BLOCK_MARK, value)
            is_list = value[:1] + value[-1:] == "[]" and not (value[1] == "[" and value.count("[[") == 1)
            fields[key] = split_list(value[1:-1]) if is_list else " " if is_block else value
    return {name: _unquote(value) if isinstance(value, str) else value for name, value in fields.items()}


def quoted(text: str) -> str:
    """A field's value. Both YAML and `split_front_matter` read it, and the latter exactly."""
    if "'" not in text:
        return f"'{text}'"
    return f'"{text}"' if not {'"', "\\"} & set(text) else "'" + text.replace("'", "’") + "'"


def list_field(key: str, items: list[str]) -> list[str]:
    """The lines of a field that holds a list; none for an empty one."""
    return [f"{key}:", *(f"  - {quoted(item)}" for item in dict.fromkeys(items))] if items else []


def field_name(typed: str) -> str:
    return typed.strip().lower().replace(" ", "_").replace("-", "_")


def split_list(text: str) -> list[str]:
    return [item for item in map(_unquote, re.findall(LIST_ITEM, text)) if item]


def lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each line outside comments, and whether it is inside a code fence. Fence lines are left out."""
    return ((row, kind == CODE) for _, row, kind in rows(body) if kind != FENCE)


def rows(body: str) -> list[tuple[int, str, int]]:
    """Each line outside comments: its index, its text, and whether it is TEXT, CODE or a FENCE."""
    numbered = [
        (number, row.replace(HIDDEN, "").expandtabs(4).rstrip())
        for number, row in enumerate(_hide_comments(plain(body)).split("\n"))
        if HIDDEN not in row or row.strip(f"{HIDDEN} ")
    ]
    fenced = fenced_lines([row for _, row in numbered])
    kinds = {at: FENCE if is_fence else CODE for at, is_fence in fenced.items()}
    return [(number, row, kinds.get(at, TEXT)) for at, (number, row) in enumerate(numbered)]


def with_line_ends(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def without_comments(text: str) -> str:
    return re.sub(f"{HIDDEN}(\n{HIDDEN})*", "", _hide_comments(text))


def _hide_comments(text: str) -> str:
    """Put HIDDEN on each line of each comment. One that is never closed would swallow the note, and stays."""

    def hidden(found: re.Match[str]) -> str:
        return found["code"] or "\n".join([HIDDEN] * (found[0].count("\n") + 1))

    for closing, pattern in COMMENTS.items():
        if (end := text.rfind(closing)) >= 0:
            end += len(closing)
            text = re.sub(f"(?sm){IN_CODE}|{pattern}", hidden, text[:end]) + text[end:]
    return text


def fenced_lines(rows: list[str]) -> dict[int, bool]:
    """The index of each line of a code block, and whether it is a fence itself."""
    marks = {
        number: match[1]
        for number, row in enumerate(rows)
        if row.lstrip().startswith(("```", "~~~")) and (match := re.match(FENCE_LINE, row))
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
    """The text without what a paste from a terminal or a web page brings along."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text) if "\x1b" in text else text
    return text.replace("\xa0", " ").replace("\u200b", "")


def without_markup(text: str) -> str:
    """The words of a title or cell as a reader sees them."""
    if "[" in text:
        text = re.sub(LINK, lambda link: link[1] or link[2] or "", text)
    if text.count(":") > 1 or any(mark in text for mark in "<{^"):
        text = re.sub(EXTRAS, "", text)
    for mark in ("**", "__", "==", "`"):
        text = text.replace(mark, "")
    return text.strip()


def without_tags(line: str) -> str:
    """A line of HTML as Markdown: a heading or summary as a title, and other layout left out."""
    if not line.lstrip().startswith("<"):
        return line
    if title := re.search(HEADING_TAG, line[:1000]):
        words = without_markup(title[2])
        return f"{'#' * int(title[1])} {words}" if title[1] else f"**{words}**"
    return re.sub(LAYOUT_TAG, "", line.replace("<li>", "- ")).rstrip()


def unquoted(line: str) -> str:
    """A line of a quote or callout without its marks."""
    content = line.lstrip(" >")
    marks = line[: len(line) - len(content)]
    return marks.rpartition(">")[2].removeprefix(" ") + content if ">" in marks else line


def callout(line: str) -> tuple[str, str] | None:
    """The kind and title of `[!bug]- Title`, the first line of a callout."""
    kind, bracket, title = line.lstrip().partition("]")
    return (kind[2:].lower(), title.lstrip("+-").strip()) if bracket and kind.startswith("[!") else None


def task(item: str) -> tuple[str, bool]:
    """A list item without its checkbox, and whether it is done, cancelled or struck out."""
    state = ""
    if item[:1] == "[" and item[2:4] in ("]", "] ") and not item[1].isdigit():
        state, item = item[1], item[3:].lstrip()
    # Words after the struck part say what holds now.
    _, closing, after = item[2:].partition("~~")
    is_struck = item.startswith("~~") and bool(closing) and not any(map(str.isalpha, after))
    return item, state in ("x", "X", "-") or is_struck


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
