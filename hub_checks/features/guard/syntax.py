"""The Bash grammar, and the value of a word."""

from __future__ import annotations

import os
import sys
import time

from hub_checks.base import quick_re as re
from hub_checks.base.errors import NOT_SET_UP, HubError
from hub_checks.base.stand_ins import StandIn

from .command import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import PathFinder
    from typing import Any

    from tree_sitter import Node
else:
    # The same class, without the packages around it.
    from _frozen_importlib_external import PathFinder

MOST_WORDS = 200
QUICK_BYTES, PARSING_SECONDS = 4000, 1
EXPANSIONS = ("simple_expansion", "expansion", "command_substitution")
_parsers: list[Any] = []


def parse(source: str) -> Node | None:
    """The syntax tree of a shell command. None if that takes too long."""
    if not _parsers:
        library, grammar = _binding("tree_sitter"), _binding("tree_sitter_bash")
        _parsers.append(library.Parser(library.Language(grammar.language())))
    data = source.encode(errors="replace")
    if len(data) > QUICK_BYTES and not _parses_in_time(data):
        return None
    root: Node = _parsers[0].parse(data).root_node
    return root


def _parses_in_time(data: bytes) -> bool:
    """Whether the grammar gets through the text in time.

    Recovering from errors takes it quadratic time, and no signal interrupts it.
    """
    deadline = time.monotonic() + PARSING_SECONDS
    _parsers[0].parse(lambda at, _: data[at : at + 256] if time.monotonic() < deadline else b"")
    return time.monotonic() < deadline


def _binding(package: str) -> Any:
    """Load a package's compiled part alone. Importing all of it would double the time of a hook."""
    spec = PathFinder.find_spec(f"{package}._binding", [os.path.join(folder, package) for folder in sys.path])
    with StandIn("re", re):  # It is for queries, and the guard makes none.
        if spec is None or spec.loader is None or (module := spec.loader.create_module(spec)) is None:
            raise HubError(NOT_SET_UP)
        spec.loader.exec_module(module)
    return module


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class Expander:
    """`variable` gives a name's value, and `output` walks a substitution and gives what it prints."""

    def __init__(self, variable: Callable[[str], str], output: Callable[[Node], str]) -> None:
        self.variable, self.output = variable, output

    def words(self, node: Node) -> list[str]:
        value = self.value(node)
        if node.type in EXPANSIONS:
            return value.split()
        has_braces = node.type == "concatenation" and any(child.text == b"{" for child in node.children)
        return [self._home(word) for word in _braces(value)] if has_braces else [value]

    def value(self, node: Node, is_first: bool = True) -> str:
        kind, text = node.type, text_of(node)
        if kind == "word":
            plain = re.sub(r"(?s)\\(.)", r"\1", text) if "\\" in text else text
            return self._home(plain) if is_first and text[:1] == "~" else plain
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return unescape(text[2:-1])
        if kind == "concatenation":
            return "".join(self.value(child, not index) for index, child in enumerate(node.children))
        if kind == "string":
            return self.interpolated(node)[1:-1]
        if kind == "simple_expansion":
            before, _, name = text.partition("$")
            return before + self.variable(name)
        if kind == "expansion":
            return self._expansion(node)
        if kind in ("command_substitution", "process_substitution"):
            printed = self.output(node).rstrip("\n")
            return text[: len(text) - len(text.lstrip())] + printed if kind[0] == "c" else UNKNOWN
        for child in node.named_children:
            self.value(child)
        return UNKNOWN if node.named_children else text

    def interpolated(self, node: Node) -> str:
        """A quoted string or a here-document, with its expansions filled in."""
        data, parts, at = node.text or b"", [], 0
        for child in node.named_children:
            if not child.type.endswith("_content"):
                parts += [_unquoted(data[at : child.start_byte - node.start_byte]), self.value(child)]
                at = child.end_byte - node.start_byte
        return "".join([*parts, _unquoted(data[at:])])

    def _expansion(self, node: Node) -> str:
        before, _, body = text_of(node)[:-1].partition("${")
        name, *rest = node.named_children or [node]
        others = [self.value(child) for child in rest]
        if name.type != "variable_name" or not body.startswith(text_of(name)):
            return UNKNOWN
        value, operator = self.variable(text_of(name)), body.removeprefix(text_of(name))
        if operator.lstrip(":")[:1] in ("-", "="):
            return before + (value or "".join(others))
        if operator.startswith((":?", "?")):
            return before + (value or UNKNOWN)
        return before + value if operator in ("", "%/") else UNKNOWN

    def _home(self, word: str) -> str:
        if word == "~" or word.startswith("~/"):
            return self.variable("HOME") + word[1:]
        return word if UNKNOWN in word else os.path.expanduser(word)


def unescape(text: str) -> str:
    """The text with its backslashes read as printf and $'…' read them."""
    try:
        return (
            re.sub(r"\\(?![\\'\"abfnrtvxu0-7])", "", text)
            .encode("raw_unicode_escape")
            .decode("unicode_escape")
        )
    except UnicodeError:
        return UNKNOWN


def _unquoted(data: bytes) -> str:
    text = data.decode(errors="replace")
    return re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text


def _braces(word: str) -> list[str]:
    done, waiting = list[str](), [word]
    while waiting and len(done) + len(waiting) <= MOST_WORDS:
        text = waiting.pop(0)
        if found := re.search(r"\{([^{},]*,[^{}]*)\}", text):
            waiting += [text[: found.start()] + part + text[found.end() :] for part in found[1].split(",")]
        else:
            done.append(text)
    return done + waiting
