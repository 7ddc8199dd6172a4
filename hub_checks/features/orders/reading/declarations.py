"""The ways in which a file declares tests, their cases and their helpers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import values
from .languages import RUBY, Language
from .nodes import Kind, Node

TESTS = {"it", "test", "specify", "example", "scenario", "TEST_CASE", "SCENARIO", "It"}
SUITES = {"describe", "context", "suite", "feature", "shared_examples", "Describe", "Context"}
# What a method is called on, where it is one of the same class.
OWN = {"self", "this", "$this", "static", "Self", "cls", "util", "utils", "helpers", "common"}
SKIP = re.compile(
    r"\b(skip|xfail|expectedFailure|ignore|Disabled|Ignore)\b(?!\s*\((?![\"')]|reason|strict|raises|True))"
    r"|\bskip[iI]f\(\s*(True|1)\b|skipUnless\(\s*False|cfg\((any\(\)|false)\)"
)
EXPECTS_ERROR = re.compile(r"should_panic|\bexpected\s*=")
TEST_ONLY = re.compile(r"#\[cfg\((all\()?test\b")


@dataclass(frozen=True)
class Call:
    title: str
    function: Node
    table: Node | None
    is_suite: bool
    is_skipped: bool
    is_focused: bool


def call(node: Node) -> Call | None:
    """The test or suite that a call declares."""
    links = [link for link in node.chain() if link[0] not in ("RSpec", "Deno")]
    words = [name for name, _ in links]
    if not words or (word := re.sub("^[xf](?=it|test|desc|cont|spec)", "", words[0])) not in TESTS | SUITES:
        return None
    calls = [given for _, given in links if given and any(part.kind is Kind.FUNCTION for part in given)]
    arguments = calls[0] if calls else links[-1][1]
    if not arguments or (not calls and not {"skip", "todo"} & set(words)):
        return None
    function = next((part for part in arguments if part.kind is Kind.FUNCTION), Node(Kind.FUNCTION))
    tables = [given[0] for name, given in links if name in ("each", "for", "with") and given]
    options = {
        option.children[0].label if option.kind is Kind.PAIR else option.label.lstrip(":")
        for part in arguments[1:]
        for option in (part.children if part.kind is Kind.LIST else [part])
        if values.truth(option.children[1] if option.kind is Kind.PAIR else option)
    }
    for name, given in links:
        if name in ("skipIf", "runIf") and given and values.truth(given[0]) is (name == "skipIf"):
            options.add("skip")
    options.update(words[1:], {"x": ["skip"], "f": ["only"]}.get(words[0].removesuffix(word), []))
    first = arguments[0]
    return Call(
        title="" if first is function else _title(first),
        function=function,
        table=tables[0] if tables else None,
        is_suite=word in SUITES or "describe" in words,
        is_skipped=bool(options & {"skip", "todo", "pending", "fails", "failing", "fixme"}),
        is_focused=bool(options & {"only", "focus"}),
    )


def _title(given: Node) -> str:
    """A title that is computed is written as a template."""
    if given.kind is Kind.STRING or (given.kind is Kind.NAME and given.label[:1].isupper()):
        return given.label
    return (
        given.text[1:-1]
        if given.text.startswith(("`", '"')) and given.kind is Kind.OTHER
        else f"${{{given.text}}}"
    )


def is_test(function: Node, language: Language) -> bool:
    marks = [mark.text for mark in function.marks]
    if any("fixture" in mark.partition("(")[0] for mark in marks):
        return False
    return bool(re.match(language.test_name, function.name)) or any(
        re.match(language.test_mark, m) for m in marks
    )


def is_skip(mark: Node) -> bool:
    """Whether it skips on every machine. The runner shows whether a conditional skip applies here."""
    match = SKIP.search(mark.text)
    return match is not None and "(" not in mark.text[: match.start()]


def name_of(function: Node) -> tuple[tuple[str, ...], str]:
    """Its suites and its name. In C++, `TEST(Suite, Name)` has them as its parameters."""
    if re.fullmatch(r"[A-Z_]*TEST[A-Z_]*", function.name) and function.parameters:
        *suites, name = (parameter.text for parameter in function.parameters)
        return tuple(suites), name
    receiver = function.part("receiver")
    return tuple(receiver.names()[-1:]) if receiver else (), function.name


def may_hold_tests(statement: Node) -> bool:
    return statement.kind in (Kind.FUNCTION, Kind.CLASS)


def functions(nodes: list[Node]) -> dict[str, Node]:
    """The functions that these statements define, by name."""
    found = {}
    for node in nodes:
        if node.kind is Kind.FUNCTION and node.name:
            found[node.name] = node
        elif node.kind is Kind.ASSIGN:
            target, value = values.target_of(node), node.part("right", "value")
            if target and value and target.kind is Kind.NAME and value.kind is Kind.FUNCTION:
                found[target.label] = value
        elif node.kind is Kind.OTHER:
            found |= functions(list(node.children))
    return found


def pattern(names: list[Node]) -> Node | None:
    return Node(Kind.LIST, "", names) if len(names) > 1 else next(iter(names), None)


def tables(definition: Node, known: dict[str, Node]) -> Iterator[tuple[Node | None, Node]]:
    """Each table of cases that a definition's marks give, with the pattern that takes a row."""
    parameters, single = pattern(definition.parameters), []
    for mark in definition.marks:
        head = mark.text.partition("(")[0]
        if head.endswith("parametrize") and len(given := mark.children[0].children[1:]) > 1:
            names, table = (part.children[1] if part.kind is Kind.PAIR else part for part in given[:2])
            words = [part.label for part in names.descendants() if part.kind is Kind.STRING]
            yield pattern([Node(Kind.NAME, name) for name in re.findall(r"\w+", " ".join(words))]), table
        elif re.search("[dD]ataProvider|MethodSource", head):
            if provider := known.get(re.findall(r"\w+", mark.text)[-1]):
                yield parameters, _returned(provider)
        elif re.search("Source$|expand$", head):
            listed = (node for node in mark.descendants() if node.kind is Kind.LIST)
            yield parameters, next(listed, mark)
        elif re.search(r"\[(test_)?case\b|^TestWith", head):
            single.append(mark)
    if single:
        yield parameters, Node(Kind.LIST, "", single)


def _returned(provider: Node) -> Node:
    yielded = [
        node.children[-1]
        for node in provider.descendants()
        if node.label.startswith("yield_") and node.children
    ]
    returned = [
        node.children[0] for node in provider.descendants() if node.kind is Kind.EXIT and node.children
    ]
    return returned[0] if returned else Node(Kind.LIST, "", yielded)


def loop_parts(loop: Node) -> tuple[Node | None, Node | None]:
    """The pattern and the table of a loop that goes through one."""
    if loop.label.startswith("foreach_statement"):
        return loop.children[1], loop.children[0]
    return loop.part("left", "pattern", "name", "declarator"), loop.part("right", "value")


def fitted(row: Node, target: Node, at: int, has_index: bool) -> Node:
    """A row in the shape that its pattern takes. Go gives the index first."""
    if row.kind is Kind.CALL and (fields := values.rows(row)) and row.children[0].name in values.COLLECTORS:
        row = Node(Kind.LIST, "", fields) if target.kind is Kind.LIST else fields[0]
    if row.kind is Kind.PAIR:
        key, value = row.children
        if value.kind is Kind.LIST and value.label == "array_creation_expression":
            return value
        return row if target.kind is Kind.LIST else Node(Kind.STRING, key.label, raw=key.raw)
    if has_index:
        index = Node(Kind.NUMBER, str(at))
        return Node(Kind.LIST, "", [values.unsettled(index), row]) if target.kind is Kind.LIST else index
    return row


def catches_failures(handler: Node, language: Language) -> bool:
    kinds = [part for part in handler.children if part.kind is not Kind.BLOCK]
    names = [name for part in kinds for name in part.names()]
    if not language.catches or not names:
        return language is not RUBY
    return any(re.fullmatch(language.catches, name) for name in names)


def with_arguments_resolved(node: Node, names: values.Names) -> Node:
    """An assertion with its operands' values put in. The names of its library stay."""
    if node.kind is Kind.CALL:
        callee, *arguments = node.children
        resolved = [part if part.label in ("t", "tb") else values.resolve(part, names) for part in arguments]
        return node.with_children([with_arguments_resolved(callee, names), *resolved])
    if node.kind is Kind.MEMBER:
        return node.with_children([with_arguments_resolved(node.children[0], names), node.children[1]])
    return node
