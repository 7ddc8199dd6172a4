"""A note as it goes into another document: its own Markdown, less the parts that may not be shown."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hub_checks.model.notes import internal, state_layout, state_parser

BLOCKS = MarkdownIt().enable("table").disable("inline")
# What the template puts into every note.
STOCK = ("Names and locations, never values.",)
# Ranks below every heading.
LABEL_LEVEL = 7
Judge = Callable[[str], bool]


class Block(NamedTuple):
    """A heading with its `level` and bare title, or with the level 0 any other block."""

    level: int
    text: str


def blocks(text: str, may_show: Judge, may_head: Judge) -> Iterator[Block]:
    """The blocks that may be shown. A heading or label that may not takes all that it introduces with it."""
    lines, hidden_level, is_introduced = text.split("\n"), None, False
    for node in SyntaxTreeNode(BLOCKS.parse(text)).children:
        whole = _source(node, lines)
        if node.type == "heading":
            title, level = node.children[0].content, int(node.tag[1])
            if hidden_level is None or level <= hidden_level:
                hidden_level, is_introduced = None if may_head(title) else level, False
                if hidden_level is None:
                    yield Block(level, title)
        elif hidden_level is None and not is_introduced:
            # What follows "Those in projects/x:" is about it too.
            is_label = node.type == "paragraph" and whole.rstrip("*_").endswith(":")
            if block := "\n".join(_shown_parts(node, lines, may_head if is_label else may_show)):
                yield Block(0, block)
            elif node.type == "paragraph" and len(whole.split()) <= 3 and internal.is_marked(whole):
                hidden_level = LABEL_LEVEL
            else:
                is_introduced = is_label
        else:
            is_introduced = False


def _shown_parts(node: SyntaxTreeNode, lines: list[str], may_show: Judge) -> Iterator[str]:
    whole = _source(node, lines)
    if node.type == "table":
        head, rule, *rows = whole.split("\n")
        if rows and may_show(head) and (rows := list(filter(may_show, rows))):
            yield from (head, rule, *rows)
    elif node.type.endswith("_list"):
        items = (_source(item, lines) for item in node.children)
        yield from (item for item in items if not _is_filler(item.lstrip("-*+ ")) and may_show(item))
    elif not _is_filler(whole) and may_show(whole):
        # A fence that is left open would swallow the rest of the document.
        is_open = node.type == "fence" and not whole.partition("\n")[2].endswith(node.markup)
        yield f"{whole}\n{node.markup}" if is_open else whole


def _is_filler(text: str) -> bool:
    is_date = "\n" not in text and state_parser.declared_day(text) is not None
    return is_date or text.startswith(STOCK) or state_layout.says_nothing(text)


def _source(node: SyntaxTreeNode, lines: list[str]) -> str:
    return "\n".join(lines[slice(*node.map or (0, 0))]).rstrip()
