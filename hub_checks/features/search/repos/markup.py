"""Giving other kinds of document the headings of Markdown. Every line keeps its number."""

import itertools
import re

ADORNMENT = re.compile(r"([=\-~^\"'`#*+_:.])\1{2,}\s*")
TITLES = {
    ".adoc": re.compile(r"(={1,6}) +(\S.*)"),
    ".asciidoc": re.compile(r"(={1,6}) +(\S.*)"),
    ".org": re.compile(r"(\*{1,6}) +(\S.*)"),
}


def as_markdown(suffix: str, text: str) -> str:
    if suffix != ".rst" and suffix not in TITLES:
        return text
    lines = text.split("\n")
    titles = _underlined(lines) if suffix == ".rst" else _marked(lines, TITLES[suffix])
    return "\n".join(titles.get(at, _as_text(line)) for at, line in enumerate(lines))


def _as_text(line: str) -> str:
    """A line that Markdown takes for no heading, rule or fence."""
    if ADORNMENT.fullmatch(line.strip()):
        return ""
    return f"    {line}" if line.lstrip().startswith("#") else line


def _underlined(lines: list[str]) -> dict[int, str]:
    """The titles of reStructuredText, whose levels go by the order in which their styles appear."""
    levels: dict[tuple[str, bool], int] = {}
    titles = {}
    for at, (line, below) in enumerate(itertools.pairwise(lines)):
        if line.strip() and ADORNMENT.fullmatch(below) and not ADORNMENT.fullmatch(line):
            has_overline = at > 0 and lines[at - 1].rstrip() == below.rstrip()
            if has_overline or not line[0].isspace():
                level = levels.setdefault((below[0], has_overline), min(len(levels) + 1, 6))
                titles[at] = f"{'#' * level} {line.strip()}"
    return titles


def _marked(lines: list[str], title: re.Pattern[str]) -> dict[int, str]:
    found = ((at, title.fullmatch(line)) for at, line in enumerate(lines))
    return {at: f"{'#' * len(match[1])} {match[2]}" for at, match in found if match}
