"""Which older tests a change to a test file can affect, so that no more than those are run again."""

import os
import re
from collections.abc import Iterator

from . import values
from .bodies import Body
from .nodes import Kind, Node

# What a runner calls without being asked.
HOOKS = re.compile(r"init$|TestMain$|pytest\w*|set_?up|tear_?down|collect_ignore", re.IGNORECASE)
PATCHES = {"setattr", "start", "reload"}


def frame(tree: Node, tests: set[int]) -> Iterator[Node]:
    """The parts of a file that are no test and hold none. `tests` has the `id` of each test's node."""
    for node in tree.children:
        if id(node) in tests:
            continue
        if any(id(part) in tests for part in node.descendants()):
            yield from frame(node, tests)
        else:
            yield node


def of(path: str, trees: tuple[Node, Node], old: list[Body], new: list[Body]) -> tuple[list[Body], bool]:
    """The file's older tests that are touched, and whether tests in other files may be."""
    tests = [body for body in old if not body.is_helper]
    now = {body.test: body for body in new}
    before, after = (
        list(frame(tree, {id(body.source) for body in bodies if not body.is_helper}))
        for tree, bodies in zip(trees, (old, new), strict=True)
    )
    kept, known = {node.key for node in after}, {node.key for node in before}
    imported = [
        {name for node in side if node.kind is Kind.IMPORT for name in node.names()}
        for side in (before, after)
    ]
    lost = [node for node in before if node.key not in kept and not _has_grown(node, after)]
    gained = [node for node in after if node.key not in known]
    used = set(trees[0].names())
    hides = [node for node in gained if _defined(node, before) & used]
    acts = [node for node in gained if _acts(node)]
    fresh = [body.source for body in new if body.source.key not in {body.source.key for body in old}]
    is_shared = (
        any(node in trees[1].children for node in acts)
        or any(_patches(node, imported[1]) for node in (*fresh, *gained))
        or (bool(lost or hides) and (not tests or os.path.basename(path) == "conftest.py"))
        or (path.endswith(".go") and any(node.kind is not Kind.IMPORT for node in lost))
    )
    if lost or hides or acts:
        return tests, is_shared
    return [
        body for body in tests if body.test not in now or now[body.test].source.key != body.source.key
    ], is_shared


def _has_grown(node: Node, others: list[Node]) -> bool:
    """Whether it is an import that now brings more, in the same order."""
    if node.kind is not Kind.IMPORT:
        return False
    words = _leaves(node)
    return any(_is_subsequence(words, _leaves(other)) for other in others if other.kind is Kind.IMPORT)


def _leaves(node: Node) -> list[str]:
    return [part.label for part in node.descendants() if not part.children]


def _is_subsequence(few: list[str], many: list[str]) -> bool:
    rest = iter(many)
    return all(word in rest for word in few)


def _defined(node: Node, older: list[Node]) -> set[str]:
    """The names that a statement gives a new meaning."""
    if node.kind is Kind.IMPORT:
        same = [other for other in older if _has_grown(other, [node])]
        module = node.part("module_name", "source", "path")
        names = node.names()[-1:] if node.label.startswith("use_") else node.names()
        return set(names) - {name for other in (*same, *filter(None, [module])) for name in other.names()}
    if node.kind in (Kind.FUNCTION, Kind.CLASS):
        return {node.name}
    parts = [node] if node.kind is Kind.ASSIGN else node.children if node.kind is Kind.OTHER else []
    targets = (values.target_of(part) for part in parts if part.kind is Kind.ASSIGN)
    return {name for target in targets if target for name in target.names()}


def _acts(node: Node) -> bool:
    """Whether it does something by itself, as opposed to defining something for new tests to use."""
    if node.kind is Kind.FUNCTION:
        return bool(HOOKS.match(node.name)) or any(
            re.search("autouse|Before|After", m.text) for m in node.marks
        )
    if names := _defined(node, []):
        return node.kind is not Kind.IMPORT and (
            any(map(HOOKS.match, names)) or bool(PATCHES & set(node.names()))
        )
    is_main = node.kind is Kind.IF and "__main__" in node.children[0].text
    is_loading = node.kind is Kind.CALL and node.children[0].name.startswith("require")
    return not is_main and not is_loading and any(part.kind is Kind.CALL for part in node.descendants())


def _patches(node: Node, imported: set[str]) -> bool:
    """Whether it assigns to something imported, which outlasts the test that does it."""
    for part in node.descendants():
        target = values.target_of(part) if part.kind is Kind.ASSIGN else None
        if target and target.kind in (Kind.MEMBER, Kind.INDEX) and imported & set(target.names()[:1]):
            return True
        if (
            part.kind is Kind.CALL
            and part.children[0].kind is Kind.NAME
            and part.children[0].label == "setattr"
        ):
            return True
    return False
