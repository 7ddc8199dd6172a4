"""Leaving out the parts of Markdown that a forge does not show: HTML comments and unused link definitions."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

PARSER = MarkdownIt("commonmark")
COMMENT = re.compile(r"(?s)<!--.*?(?:-->|(?P<open>\Z))")
# A browser takes all of these for comments.
ANY_COMMENT = re.compile(r"<[?!][^>]*>?")
LEAVES = ("inline", "fence", "code_block", "html_block", "hr")


def without(text: str) -> str:
    """Code is kept as it was typed. Only a parser can tell it from what merely looks like code."""
    lines = re.split(r"\r\n?|\n", text)
    found: dict[str, dict[str, dict[str, str]]] = {}
    tokens = PARSER.parse("\n".join(lines), found)
    kept, done = [], 0
    for token in tokens:
        if token.type not in LEAVES or not token.map:
            continue
        start, end = token.map
        # Between two blocks there are only empty lines, a heading's underline and link definitions.
        kept += [""] if start > done else []
        block, done = "\n".join(lines[start:end]), end
        kept.append(ANY_COMMENT.sub("", COMMENT.sub("", block)) if _has_comment(token) else block)
        # One that is never closed hides all the rest.
        if token.type == "html_block" and any(one["open"] is not None for one in COMMENT.finditer(block)):
            return "\n".join(kept)
    children = [child for token in tokens for child in token.children or []]
    used = {child.attrs.get("href") or child.attrs.get("src") for child in children}
    targets = {name: link["href"] for name, link in found.get("references", {}).items()}
    return "\n".join([*kept, *(f"[{name.lower()}]: {url}" for name, url in targets.items() if url in used)])


def _has_comment(token: Token) -> bool:
    html = (part.content for part in [token, *(token.children or [])] if part.type.startswith("html_"))
    return any(map(ANY_COMMENT.search, html))
