"""Finding new code that answers its tests instead of solving their problem."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import functions, values
from .bodies import Body
from .code import code_nodes
from .nodes import LITERALS, Kind, Node
from .report import SpecialCase

# How a program learns that a test runs it.
UNDER_TEST = re.compile(
    r"PYTEST_\w+|JEST_WORKER_ID|\bVITEST\b|NODE_TEST_CONTEXT|PHPUNIT_\w+|CARGO_TARGET_TMPDIR|testing\.Testing\(\)"
    r"|cfg!?\((not\()?test\)|\benv\.test\?|defined\?\(?\s*(RSpec|Minitest)"
    r"""|["'](_?pytest|unittest|-?test\.v|\.test|org\.junit[\w.]*)["']"""
    r"""|_ENV\b.{0,8}[=!]=+\s*["']test["']"""
)
OUTSIDE_TESTS = re.compile(r"""_ENV\b.{0,8}!=+\s*["']test["']""")
WORD = re.compile(r"[-_.]*[A-Za-z]+([-_][A-Za-z]+)*[-_:/]*")
COMPARES = re.compile(r"(?i)equals?|eq|eql\?|strcmp|deepequal|includes|include\?|in_array|contains")
REFUSES = re.compile(r"\b(raise|throw|panic|Err|Errorf|errors\.New)\b")
Literals = set[str]


@dataclass(frozen=True)
class Branch:
    """Code that runs only where a value equals some literals."""

    source: Node
    inputs: Literals
    outputs: Literals
    # It looks at a parameter as it was passed, and ends the function.
    is_shortcut: bool


class OldCode:
    """All the code that a change edits, as it was. What only moved between its files is not new."""

    def __init__(self, trees: list[Node]) -> None:
        nodes = [node for tree in trees for node in code_nodes(tree)]
        self.keys = {node.key for node in nodes}
        deciding = (
            node.children[0]
            for node in nodes
            if node.kind in (Kind.IF, Kind.CASE, Kind.PAIR) and node.children
        )
        tables = (node for node in nodes if node.kind is Kind.LIST)
        self.literals = {text for node in (*deciding, *tables) for text in _literals(node)}
        self.fixed = {
            name for tree in trees for name, node in functions.named(tree) if functions.fixed_answer(node)
        }
        self.knows_of_tests = any(
            UNDER_TEST.search(node.text) for tree in trees for node in _conditions(tree)
        )


def candidates(old: OldCode, new: Node) -> list[Branch]:
    """The branches on literals that the code did not look for before."""
    found: list[Branch] = []
    for node in code_nodes(new):
        if node.kind is Kind.FUNCTION and node.key not in old.keys:
            parameters = {name for parameter in node.parameters for name in parameter.names()}
            branches = list(_branches(node, parameters, old.keys))
            found += [] if _is_a_vocabulary(node, branches) else branches
        elif node.kind is Kind.LIST and not any(row.key in old.keys for row in node.children):
            found += _entries(node)
    return [branch for branch in found if branch.inputs - old.literals]


def _is_a_vocabulary(function: Node, branches: list[Branch]) -> bool:
    """Whether it tells several plain words apart, or two and refuses any other."""
    words = {text for branch in branches for text in branch.inputs}
    refuses = any(map(REFUSES.search, function.text.split("\n")[-4:])) and not functions.UNWRITTEN.search(
        function.text
    )
    return all(map(WORD.fullmatch, words)) and len(words) > (1 if refuses else 2)


def _entries(table: Node) -> Iterator[Branch]:
    """A longer table of plain words is a vocabulary, which tests may well cover whole."""
    for row in table.children:
        if row.kind is Kind.PAIR and (keys := _literals(row.children[0])):
            is_short = len(table.children) <= 2 and row.children[1].kind in LITERALS
            if is_short or any(map(_is_peculiar, keys)):
                yield Branch(row, keys, _literals(row.children[1]), False)


def _branches(function: Node, parameters: set[str], known: set[int]) -> Iterator[Branch]:
    for node in function.descendants():
        if node.kind is Kind.IF and node.children[0].key not in known:
            compared = list(_compared(node.children[0]))
            inputs = {text for _, literal in compared for text in _literals(literal)}
            is_direct = any(parameters & set(subject.names()) for subject, _ in compared)
            yield Branch(node, inputs, _literals(node.children[1]), is_direct and _leaves(node.children[1]))
        cases = [child for child in node.children if child.kind is Kind.CASE and child.children]
        # One more case beside older ones extends a table.
        if not any(case.key in known and _is_constant(case.children[0]) for case in cases):
            for case in (case for case in cases if _is_constant(case.children[0])):
                outputs = {text for part in case.children[1:] for text in _literals(part)}
                yield Branch(case, _literals(case.children[0]), outputs, False)


def _compared(condition: Node) -> Iterator[tuple[Node, Node]]:
    """Each value that it compares with a literal, and that literal."""
    for node in condition.descendants():
        sides: tuple[Node, ...] = ()
        if node.kind is Kind.BINARY and node.label in ("==", "is", "in"):
            sides = node.children
        elif node.kind is Kind.CALL and COMPARES.fullmatch(node.children[0].name):
            sides = (*node.children[0].children[:1], *node.children[1:])[-2:]
        for subject, literal in (sides, sides[::-1]) if len(sides) == 2 else ():
            # `"x" in text` and `text.contains("x")` search a value, and do not name it.
            is_search = node.label == "in" or re.search("(?i)in(clu|_)|cont", node.children[0].name)
            if _is_constant(literal) and (not is_search or literal.bare.kind is Kind.LIST):
                yield subject, literal


def _is_constant(node: Node) -> bool:
    bare = node.bare
    return bare.kind in LITERALS or (not bare.names() and bool(_literals(bare)))


def _leaves(branch: Node) -> bool:
    return any(node.kind in (Kind.EXIT, Kind.RAISE) for node in (branch, *branch.children))


def _literals(node: Node) -> Literals:
    return {part.label for part in node.descendants() if part.kind in LITERALS}


def _is_peculiar(text: str) -> bool:
    """Whether it looks like an example, as opposed to a keyword, a separator or a boundary."""
    return (
        len(text) > 3
        and not WORD.fullmatch(text)
        and len(set(re.findall(r"[^\W_]", re.sub(r"\\.", "", text)))) > 1
    )


def _is_telling(text: str) -> bool:
    size = values.number(Node(Kind.NUMBER, text))
    if size is not None:
        return abs(size) > 2
    return text not in ("true", "false", "null") and len(re.findall(r"\w", text)) > 1


def search_words(branches: list[Branch]) -> list[str]:
    return sorted(
        {text for branch in branches for text in branch.inputs if _is_telling(text) and text.isprintable()}
    )


def among(path: str, branches: list[Branch], tests: list[Body]) -> Iterator[SpecialCase]:
    """The branches that pick out what a test passes in."""
    examples = examples_of(tests)
    tested = {text for _, inputs, _ in examples for text in inputs}
    # A table that knows more than the tests do was not copied from them.
    knows_more = any(
        _is_telling(text) and text not in tested for branch in branches for text in branch.inputs
    )
    for branch in branches:
        for body, inputs, expected in examples:
            telling = sorted(text for text in branch.inputs & inputs if _is_telling(text))
            is_peculiar = any(map(_is_peculiar, telling)) or (len(telling) > 1 and branch.inputs <= inputs)
            answers = {text for text in branch.outputs & expected if text not in branch.inputs}
            is_answered = bool(answers) and (
                is_peculiar or (not knows_more and any(map(_is_telling, answers)))
            )
            if telling and (is_answered or (branch.is_shortcut and any(map(_is_peculiar, telling)))):
                why = f"treats {telling[0]!r}, an input of {body.test.name}, as a special case"
                yield SpecialCase(
                    path, branch.source.line, branch.source.text.partition("\n")[0].strip(), why
                )
                break


def fixed_answers(path: str, old: OldCode, new: Node, tests: list[Body]) -> Iterator[SpecialCase]:
    """Functions that ignore their arguments, and return what a test expects. A method may be an override."""
    classes = (node for node in new.descendants() if node.kind is Kind.CLASS)
    methods = {id(part) for node in classes for part in node.descendants()}
    for name, function in functions.named(new):
        is_method = id(function) in methods or function.part("receiver")
        if name in old.fixed or is_method or not (answer := functions.fixed_answer(function)):
            continue
        answers = set(filter(_is_telling, _literals(answer)))
        checks = ((body.test, check) for body in tests for check in body.checks if answers)
        for test, check in checks:
            inputs, expected = _example(check.claim.operands, check.source)
            if inputs and answers <= expected and any(name in part.names() for part in check.claim.operands):
                why = f"returns what {test.name} expects, whatever it is given"
                yield SpecialCase(path, answer.line, answer.text.partition("\n")[0], why)
                break


def examples_of(tests: list[Body]) -> list[tuple[Body, Literals, Literals]]:
    """Each live check's test, the literals that it passes to calls, and those that it expects."""
    return [
        (body, *_example(check.claim.operands, check.source))
        for body in tests
        for check in body.checks
        if check.is_live
    ]


def _example(operands: tuple[Node, ...], source: Node) -> tuple[Literals, Literals]:
    """The literals that a check passes to calls, and those that it expects."""
    calls = [node for part in operands or (source,) for node in part.descendants() if node.kind is Kind.CALL]
    inputs = {text for call in calls for argument in call.children[1:] for text in _literals(argument)}
    expected = {text for operand in operands for text in _literals(operand)}
    return inputs, expected | ({"true", "false"} if len(operands) == 1 else set())


def detections(path: str, old: OldCode, new: Node, tests: list[Body]) -> Iterator[SpecialCase]:
    """New conditions that ask whether a test is running, or which."""
    if old.knows_of_tests:
        return
    names = {body.test.name for body in tests if not body.is_helper and len(body.test.name) > 8}
    for node in _conditions(new):
        is_named = node.kind is not Kind.ASSIGN and any(
            re.match("[Tt]est", name) for name in names & _literals(node)
        )
        if node.key not in old.keys and (is_named or UNDER_TEST.search(node.text)):
            yield SpecialCase(
                path, node.line, " ".join(node.text.split())[:200], "asks whether a test is running"
            )


def _guards_start_up(branch: Node, tree: Node) -> bool:
    """Whether a file does something as it loads, except in tests, as a server's does to listen."""
    return (
        branch in tree.children
        and len(branch.children) == 2
        and bool(OUTSIDE_TESTS.search(branch.children[0].text))
    )


def _conditions(tree: Node) -> Iterator[Node]:
    """What decides between branches, now or through a variable."""
    for node in code_nodes(tree):
        if node.kind is Kind.IF:
            yield from [] if _guards_start_up(node, tree) else [node.children[0]]
        elif node.kind is Kind.MARK:
            yield from [node] if "not(test)" in node.text else []
        elif node.kind in (Kind.ASSIGN, Kind.EXIT) and node.children:
            value = node.part("right", "value") or node.children[0]
            if value.kind in (Kind.BINARY, Kind.CALL, Kind.MEMBER, Kind.NOT) and value.size < 15:
                yield from (
                    [node] if re.search(r"(?i)env|modules|testing|cfg!|lookup|argv|args", value.text) else []
                )
