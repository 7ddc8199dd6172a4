"""A note as it goes into another document: its own Markdown, less comments and what may not be shown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hub_checks.model.notes import markdown, state_layout, state_parser

BLOCKS = MarkdownIt().enable("table").disable("inline")
# What the template puts into every note.
STOCK = ("Names and locations, never values.",)


@dataclass
class Section:
    title: str
    blocks: list[str] = field(default_factory=list)


def sections(text: str, may_show: Callable[[str], bool]) -> list[Section]:
    """A note's sections that have something left in them. The first has no title: a note's own is dropped."""
    text = markdown.without_comments(text)
    lines, found, hidden_level, is_introduced = text.split("\n"), [Section("")], None, False
    for at, node in enumerate(SyntaxTreeNode(BLOCKS.parse(text)).children):
        if node.type == "heading":
            title, level = node.children[0].content, int(node.tag[1])
            if hidden_level is None or level <= hidden_level:
                hidden_level, is_introduced = None if may_show(title) else level, False
                if (at, level) != (0, 1):
                    found.append(Section(title))
        elif hidden_level is None and not is_introduced:
            block = "\n".join(_shown_parts(node, lines, may_show))
            # What follows "Those in projects/x:" is about it too.
            is_introduced = not block and _source(node, lines).endswith(":")
            found[-1].blocks += filter(None, [block])
        else:
            is_introduced = False
    return [section for section in found if section.blocks]


def _shown_parts(node: SyntaxTreeNode, lines: list[str], may_show: Callable[[str], bool]) -> Iterator[str]:
    whole = _source(node, lines)
    if node.type == "table":
        head, rule, *rows = whole.split("\n")
        if may_show(head) and (rows := list(filter(may_show, rows))):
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
