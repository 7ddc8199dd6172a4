"""Putting the text of notes into a document so that it stays text."""

import re
from hashlib import sha256
from urllib.parse import quote

from hub_checks.base.cache import open_cache
from hub_checks.base.control_codes import harmless
from hub_checks.base.hub import Hub
from hub_checks.scanner.scan import mask

CODE_SPAN = r"(?<![`\\])`[^`|\n]+`(?!`)"
SPECIAL = r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=\d)[.)](?= |$)|#$"
# Code, and what a Markdown viewer would obey or fetch: HTML and pictures.
ACTIVE = (
    r"(?m)(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,})[^\n`]*\n(?s:.*?)^[ \t]*(?P=fence)|\\.|" + CODE_SPAN + ")"
    r"|<(?=[A-Za-z/!?])(?!https?://[^\s<>]*>)|!(?=\[)"
)
LINK = r"!?\[([^][]*)\]\(<?([^()\s<>]*)>?[^()]*\)"


class Markdown(str):
    """Text that is Markdown already, and goes into a document as it is."""


def as_text(value: object) -> str:
    """A value on one line, in which nothing but `code` is markup."""
    if isinstance(value, Markdown):
        return value
    text = " ".join(mask(harmless(str(value)))[0].split())

    def escaped(found: re.Match[str]) -> str:
        # Only a number at the start would begin a list.
        is_harmless = found[1] or (found[0] in ".)" and not text[: found.start()].isdecimal())
        return found[0] if is_harmless else f"\\{found[0]}"

    return re.sub(f"({CODE_SPAN})|{SPECIAL}", escaped, text)


def link(name: str, url: str) -> Markdown:
    return Markdown(f"[{as_text(name)}]({quote(url, safe='%/:?#=&+,;@!$~')})")


def plain(text: str) -> str:
    """A note's words without its bold type. Only a link to the web keeps its address."""

    def spelt(found: re.Match[str]) -> str:
        is_outside = found[2].startswith(("https://", "http://")) and found[2] != found[1]
        return f"{found[1]} ({found[2]})" if is_outside else found[1]

    text = re.sub(r"\[\[(?:[^][|]*\|)?([^][]*)\]\]", r"\1", re.sub(LINK, spelt, text))
    return re.sub(r"(?<![\w*])\*\*(?=[^\s/])([^*\n]+)\*\*", r"\1", text)


def inert(markdown: str) -> str:
    """A note's Markdown with its HTML and pictures made text."""
    if "<" not in markdown and "![" not in markdown:
        return markdown
    return re.sub(ACTIVE, lambda found: found["code"] or f"\\{found[0]}", markdown)


def masked(hub: Hub, name: str, text: str) -> str:
    """A part of a document after a last scan, in which no value is allowed. A clean one is scanned once."""
    cache, checksum = (
        open_cache(hub, "reports/clean"),
        int(sha256(text.encode(errors="replace")).hexdigest(), 16),
    )
    if (changed := cache.get(name, checksum)) is None:
        result = mask(harmless(text))[0]
        changed = cache.put(name, checksum, [result] if result != text else [])
    return str(changed[0]) if changed else text
