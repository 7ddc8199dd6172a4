"""Finding tests that fail at the base and pass now, and yet show nothing of what the new code does."""

import os
import re

from . import functions
from .bodies import Body, Check
from .code import HOUSEKEEPING, PROSE, code_nodes
from .nodes import Kind, Node
from .report import Reading
from .sources import Sources

EXISTS = re.compile(
    r"\b(hasattr|getattr|callable|typeof|dir|isfunction|respond_to|(method|function)_exists|toBeDefined"
    r"|assertIsNotNone|toBeTypeOf|toHaveProperty)\b|is not None|\bFunction\b|['\"]function['\"]"
)
REPLACES = re.compile(r"patch|object|setattr|stub|method|spyOn")
GIVES_AN_ANSWER = re.compile(r"return_value|lambda|mock(Return|Resolved|Impl)|\.returns\(|mock\.method")
IS_THE_SAME_OBJECT = re.compile(r"(?i)\bis\b|assertIs|same|toBe\(|strictEqual|===")


class NewCode:
    """What a change adds to the files whose real code it edits."""

    def __init__(self, paths: list[str], old: Sources, new: Sources) -> None:
        before, after = ([tree for path in paths if (tree := side.tree(path))] for side in (old, new))
        older = [node for tree in before for node in code_nodes(tree)]
        newer = [node for tree in after for node in code_nodes(tree)]
        known = {node.key for node in older}
        self.names = {node.label for node in newer if node.kind is Kind.NAME and node.key not in known}
        edited = [pair for tree in after for pair in functions.named(tree) if pair[1].key not in known]
        classes = {node.name for node in newer if node.kind is Kind.CLASS}
        self.functions = {name for name, _ in edited} & (self.names - classes)
        # A stub beside real work may be a hook, or a default.
        is_unwritten = len(after) == len(paths) and all(functions.is_stub(node) for _, node in edited)
        empty = {node.name for node in newer if _is_empty_class(node)} & self.names
        self.stubs = self.functions | empty if is_unwritten else set()


def find(changed: list[str], old: Sources, new: Sources, tests: list[Body], reading: Reading) -> None:
    """Note each such test among those that the work added or extended."""
    code, fresh = NewCode(list(reading.code), old, new), {*reading.added, *reading.extended}
    edited = {path for path in changed if not HOUSEKEEPING.search(path)} - {body.test.path for body in tests}
    is_comments_only = not reading.code and not any(map(PROSE.search, edited))
    commented = {os.path.basename(path) for path in edited} if is_comments_only else set()
    paths = {test.path for test in fresh}
    unused = {path: _only_imported(new.test_part(path), code) for path in paths}
    for body in (body for body in tests if body.test in fresh):
        checks = [check for check in body.checks if check.is_live]
        if stubs := code.stubs & _words(body.source):
            reading.idle_unless_run[body.test] = f"Tests `{min(stubs)}`, which does no work"
        elif names := unused[body.test.path]:
            reading.idle_unless_run[body.test] = f"Its file imports `{min(names)}`, and never uses it"
        if commented and _reads_source(body.source, commented):
            reading.idle[body.test] = "Reads the source, in which only comments changed"
        elif checks and (why := _why_empty(body, checks, code.functions)):
            reading.idle[body.test] = why


def _why_empty(body: Body, checks: list[Check], new: set[str]) -> str:
    if not new & _called(body.source) and all(
        EXISTS.search(check.source.text) and new & _words(check.source) for check in checks
    ):
        return "Asserts only that a new function exists"
    called = [{name for part in check.claim.operands for name in _called(part)} for check in checks]
    replaced = _replaced(body.source) & new
    if all(names and names <= replaced for names in called):
        return "Asserts only what its own stand-in for the new function returns"
    if all(names & new for names in called) and all(map(_is_circular, checks)):
        return "Compares the new function's result only with itself"
    return ""


def _is_circular(check: Check) -> bool:
    is_equal = check.claim.relation == "==" and len({part.key for part in check.claim.operands}) == 1
    is_settled = not any(
        node.kind is Kind.UNSETTLED for part in check.claim.operands for node in part.descendants()
    )
    return is_equal and is_settled and not IS_THE_SAME_OBJECT.search(check.source.text)


def _only_imported(tests: Node | None, code: NewCode) -> set[str]:
    """The new functions that a file imports, if it has no other tie to the new code."""
    imports = [node for node in tests.descendants() if _is_import(node)] if tests else []
    if not tests or any(re.search(r"\bas\b|\*|\w *: *\w+ *[,}]", node.text) for node in imports):
        return set()
    inside = {id(part) for node in imports for part in node.descendants()}
    imported = {name for node in imports for name in node.names()}
    used = {node.label for node in tests.descendants() if id(node) not in inside}
    return set() if used & imported & code.names or used & code.functions else imported & code.functions


def _is_empty_class(node: Node) -> bool:
    """Whether it has only a name: no members, base or mark."""
    body = node.part("body") if node.kind is Kind.CLASS else None
    return body is not None and not body.children and len(node.children) == 2


def _is_import(node: Node) -> bool:
    return node.kind is Kind.IMPORT or (
        node.kind is Kind.ASSIGN and bool(re.fullmatch(r"\{[^=]*\}\s*=\s*require\([^()]*\)", node.text))
    )


def _reads_source(test: Node, files: set[str]) -> bool:
    texts = (node.label for node in test.descendants() if node.kind is Kind.STRING)
    return "getsource" in test.names() or not files.isdisjoint(map(os.path.basename, texts))


def _replaced(test: Node) -> set[str]:
    calls = (node for node in test.descendants() if node.kind is Kind.CALL)
    return {
        argument.label.rpartition(".")[2]
        for call in calls
        if REPLACES.fullmatch(call.children[0].name) and GIVES_AN_ANSWER.search(test.text)
        for argument in call.children[1:3]
        if argument.kind is Kind.STRING
    }


def _called(node: Node) -> set[str]:
    return {part.children[0].name for part in node.descendants() if part.kind is Kind.CALL}


def _words(node: Node) -> set[str]:
    return {part.label.lstrip(":") for part in node.descendants() if not part.children}
