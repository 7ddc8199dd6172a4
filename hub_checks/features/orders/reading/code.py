"""Whether a file's real code changed, and where. Comments, layout, prose and tests are not code."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator

from .nodes import Kind, Node
from .sources import Sources, regions

PROSE = re.compile(
    r"\.(md|mdx|markdown|rst|adoc|rdoc)$|(^|/)(?!requirements|constraints|CMakeLists)[^/]*\.txt$|^docs?/"
    r"|(^|/)(README|CHANGE(S|LOG)|HISTORY|NEWS|LICEN[CS]E[\w-]*|NOTICE|AUTHORS|CONTRIBUTORS|TODO)$"
)
# What only git and editors read.
HOUSEKEEPING = re.compile(r"(^|/)(\.(gitignore|gitattributes|gitkeep|editorconfig|mailmap)|CODEOWNERS)$")
INDENTED = re.compile(r"\.(ya?ml|mk|hs|nim|fs|sass|pyx)$|[Mm]akefile$")
# The comments of the languages that have no grammar here.
COMMENT = re.compile(r"(?<!\S)(?:/\*.*?\*/|<!--.*?-->|(?:#(?!!|[\da-fA-F]{3})|//|-- )[^\n]*)", re.DOTALL)


def changed_lines(path: str, old: Sources, new: Sources) -> list[int] | None:
    """The lines that hold new code. None if the code is the same."""
    if PROSE.search(path) or HOUSEKEEPING.search(path):
        return None
    first, second = old.tree(path), new.tree(path)
    if first and second:
        if _key(first) == _key(second):
            return None
        before, after = _by_line(first), _by_line(second)
    elif any(side.contents.get(path, b"") is None or "\0" in side.text(path) for side in (old, new)):
        return []
    else:
        before, after = (plain_lines(side.text(path), bool(INDENTED.search(path))) for side in (old, new))
        if "".join(before.values()) == "".join(after.values()):
            return None
    numbers = list(after)
    steps = difflib.SequenceMatcher(None, list(before.values()), list(after.values())).get_opcodes()
    return [line for step, _, _, start, end in steps if step != "equal" for line in numbers[start:end]]


def plain_lines(text: str, keeps_indent: bool = False) -> dict[int, str]:
    """Each line that holds more than comments, without its spaces."""
    bare = COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)
    spaces = r"(?<=\S)\s+|^\s+$" if keeps_indent else r"\s+"
    lines = (re.sub(spaces, "", line) for line in bare.split("\n"))
    return {number: line for number, line in enumerate(lines, 1) if line}


def code_nodes(tree: Node) -> Iterator[Node]:
    tests = {id(part) for region in regions(tree) for part in region.descendants()}
    return (node for node in tree.descendants() if id(node) not in tests)


def _key(tree: Node) -> list[tuple[Kind, str, int]]:
    tests = set(regions(tree))
    return [
        (node.kind, _spelling(node), sum(child not in tests for child in node.children))
        for node in code_nodes(tree)
    ]


def _spelling(node: Node) -> str:
    """Its label, with what the common tree leaves out: `===` for `==`, or the `r` of a raw string."""
    if node.kind is Kind.BINARY and node.raw:
        return " ".join(part.type for part in node.raw.children if not part.is_named)
    if node.kind is Kind.STRING:
        return re.split(r"\W", node.text[:3])[0].lower().strip("uf") + node.label
    return node.text if node.kind is Kind.CONSTANT else node.label


def _by_line(tree: Node) -> dict[int, str]:
    lines: dict[int, str] = defaultdict(str)
    for node in code_nodes(tree):
        if node.line and node.label:
            lines[node.line] += f"{_spelling(node)}\0"
    return dict(sorted(lines.items()))


def with_tests_of(path: str, code: Sources, tests: Sources) -> bytes | None:
    """One side's file with the other side's tests, where those differ."""
    own, other = code.tree(path), tests.tree(path)
    if not own or not other or not (content := code.contents.get(path)):
        return None
    # A region inside a module could not be put back in its place.
    leaving, coming = ([node for node in regions(tree) if node in tree.children] for tree in (own, other))
    if [node.key for node in leaving] == [node.key for node in coming]:
        return None
    for start, end in map(_span, reversed(leaving)):
        content = content[:start] + b"\n" * content.count(b"\n", start, end) + content[end:]
    source = tests.contents.get(path) or b""
    return b"\n".join([content, *(source[start:end] for start, end in map(_span, coming)), b""])


def _span(region: Node) -> tuple[int, int]:
    """With its marks, and with the comments that document it."""
    parts = [part.raw for part in (region, *region.marks) if part.raw]
    first = min(parts, key=lambda part: part.start_byte)
    while (earlier := first.prev_sibling) and (earlier.text or b"").startswith((b"///", b"/**")):
        first = earlier
    return first.start_byte, max(part.end_byte for part in parts)
