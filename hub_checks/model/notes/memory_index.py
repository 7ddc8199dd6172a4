"""MEMORY.md, the index that Claude Code loads and also writes. An edit touches one memory's lines."""

import re
from urllib.parse import unquote

from . import markdown

LINK = re.compile(
    r"\[[^\]\n]*\]\(<?([^()<>\n]+?\.md)(?:#[^()]*)?>?\)|\[\[([^\]|#\n]+)[^\]\n]*\]\]|^[-*+\s]*`?([\w./-]+\.md)\b"
)


def targets(line: str) -> list[str]:
    """The files that a line links to, from the index's directory."""
    return [_target(link) for link in LINK.finditer(line)]


def _target(link: re.Match[str]) -> str:
    return unquote(link[1] or link[3] or f"{link[2].removesuffix('.md')}.md").removeprefix("./")


def listed(index: str, name: str, summary: str) -> str:
    """The index with a memory's line, in the place of its earlier one."""
    newline = "\r\n" if "\r\n" in index else "\n"
    line = f"- [{name.removesuffix('.md')}]({name}) - {summary.replace('<!--', '<! --')}"
    own = re.compile(rf"(?m)^[-*+] \[[^\]\n]*\]\((\./)?{re.escape(name)}\)[^\r\n]*")
    if own.search(index):
        return own.sub(lambda _: line, index, count=1)
    index = unlisted(index, name)
    if index and not index.endswith("\n"):
        index += newline
    return index + line + newline


def unlisted(index: str, name: str) -> str:
    """The index without a memory's entry. A line that lists several loses only the link."""
    kept, indent = [], None
    for line in markdown.with_line_ends(index):
        found, depth = targets(line.removeprefix("\ufeff")), len(line) - len(line.lstrip())
        if indent is not None and line.strip() and depth > indent and not found:
            continue
        indent = None
        if name not in found or line.lstrip().startswith("<!--"):
            kept.append(line)
        elif set(found) != {name}:
            kept.append(LINK.sub(lambda link: "" if _target(link) == name else link[0], line))
        else:
            indent = depth
    return "".join(kept)
