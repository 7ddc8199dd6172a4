"""Cutting a note into sections at its headings, and long sections into passages."""

from __future__ import annotations

from hub_checks.model.notes import markdown

# About what the model reads at once.
PASSAGE_CHARACTERS = 1200
SEPARATOR = " > "


class Passage:
    """`section_line` is where its section starts, and `line` where its own text does."""

    def __init__(self, section_line: int, line: int, heading: str, text: str) -> None:
        self.section_line = section_line
        self.line = line
        self.heading = heading
        self.text = text


def split(text: str, is_markdown: bool = True) -> list[Passage]:
    lines = markdown.plain(text).split("\n")
    fields: dict[str, str | list[str]] = {}
    start = 0
    if is_markdown and not text.lstrip()[:1].isalnum() and not text.startswith("# "):
        fields, body = markdown.split_front_matter(text)
        start = len(lines) - body.count("\n") if fields else 0
    title = ": ".join(str(fields[key]) for key in ("title", "name", "description") if fields.get(key))
    above, passages = {0: title[:300]}, []
    section_line, first = 1, 0
    for number, level, name, size in [
        *(_headings(lines, start) if is_markdown else []),
        (len(lines), 0, "", 0),
    ]:
        heading = SEPARATOR.join(filter(None, above.values()))
        found = _passages(lines, first, number, section_line, heading)
        # A heading with nothing under it is found through its subsections, unless it has none.
        if not found and first and level <= max(above):
            found = [Passage(section_line, section_line, heading, "")]
        passages += found
        above = {outer: text for outer, text in above.items() if 0 < outer < level} | {level: name[:200]}
        above = {0: title[:300], **above}
        section_line, first = number + 1, number + size
    return passages


def _headings(lines: list[str], start: int) -> list[tuple[int, int, str, int]]:
    """Each heading's index, level, text and number of lines."""
    marked = [
        (at, line)
        for at, line in enumerate(lines)
        if line.lstrip(" ")[:1] in "#`~=-" and line and at >= start
    ]
    in_code = (
        markdown.fenced_lines(lines) if any(line.lstrip()[:3] in ("```", "~~~") for _, line in marked) else {}
    )
    found: list[tuple[int, int, str, int]] = []
    for at, line in marked:
        line = line.lstrip(" ") if line.lstrip(" ")[:1] == "#" and line[:4] != "    " else line
        text = line.lstrip("#")
        if at in in_code:
            continue
        if 0 < len(line) - len(text) <= 6 and text[:1] in (" ", "\t"):
            name = text.rstrip()
            name = name.rstrip("#") if name.rstrip("#").endswith(" ") else name
            found.append((at, len(line) - len(text), name.strip(), 1))
        elif (
            line[0] in "=-"
            and len(line) > 2
            and not line.rstrip().strip(line[0])
            and _is_title(lines, at - 1, start)
        ):
            found.append((at - 1, 1 if line[0] == "=" else 2, lines[at - 1].strip(), 2))
    return found


def _is_title(lines: list[str], at: int, start: int) -> bool:
    """One line of plain text above an underline."""
    is_alone = at == start or (at > start and not lines[at - 1].strip())
    return (
        is_alone
        and bool(lines[at].strip())
        and not lines[at].startswith(("#", "- ", "* ", "|", " ", "`", "~", "---", "==="))
    )


def _passages(lines: list[str], first: int, end: int, section_line: int, heading: str) -> list[Passage]:
    passages, text, line = [], "\n".join(lines[first:end]).rstrip(), first + 1
    at = 0
    while at < len(text):
        stop = len(text) if len(text) - at <= PASSAGE_CHARACTERS else _break(text, at)
        piece = text[at:stop]
        if (body := piece.lstrip("\n")) and not _is_only_imports(body):
            passages.append(Passage(section_line, line + len(piece) - len(body), heading, body))
        line, at = line + piece.count("\n"), stop
    return passages


def _is_only_imports(text: str) -> bool:
    """Whether it only names other files, as a CLAUDE.md does. So few words are near every question."""
    return text[0] == "@" and all(word[0] == "@" and word.endswith(".md") for word in text.split())


def _break(text: str, start: int) -> int:
    """The last paragraph, line, sentence or word that ends in the second half of a passage."""
    limit = start + PASSAGE_CHARACTERS
    places = (text.rfind(mark, start + PASSAGE_CHARACTERS // 2, limit) for mark in ("\n\n", "\n", ". ", " "))
    return next((place + 1 for place in places if place >= 0), limit)
