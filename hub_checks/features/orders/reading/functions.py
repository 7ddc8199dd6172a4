"""The named functions of real code, and which of them do no work."""

import re
from collections.abc import Iterator

from . import values
from .code import code_nodes
from .nodes import Kind, Node

UNWRITTEN = re.compile(r"(?i)not.?(yet.?)?implemented|unimplemented|\btodo\b|^\.\.\.$")
PRINTS = re.compile(r"(?i)print(ln|f)?|puts|log|info|debug")


def named(tree: Node) -> Iterator[tuple[str, Node]]:
    """Each function with a body, by its own name or by what it is assigned to."""
    for node in code_nodes(tree):
        if node.kind is Kind.ASSIGN:
            target, value = values.target_of(node), node.part("right", "value")
            if target and target.name and value and value.kind is Kind.FUNCTION:
                yield target.name, value
        elif node.kind is Kind.FUNCTION and node.name and node.part("body"):
            yield node.name, node


def fixed_answer(function: Node) -> Node | None:
    """What a function returns whatever its arguments are, if it takes any and does nothing else."""
    inputs = {name for parameter in function.parameters for name in parameter.names()} - {"self", "cls"}
    statements = _statements(function)
    if inputs and len(statements) == 1 and not re.search(r"\b(self|this)\b|[@$]", statements[0].text):
        return None if statements[0].names() else statements[0]
    return None


def is_stub(function: Node) -> bool:
    """One with a mark is not, since a decorator may do its work."""
    statements = _statements(function)
    if function.marks or len(statements) > 1:
        return False
    if not statements or fixed_answer(function):
        return True
    parts = list(statements[0].descendants())
    returned = parts[1:] if statements[0].kind is Kind.EXIT else parts
    if len(returned) == 1 and returned[0].key in {parameter.key for parameter in function.parameters}:
        return returned[0].label not in ("self", "cls")
    decides = any(part.kind in (Kind.IF, Kind.CASE, Kind.LOOP, Kind.TRY, Kind.BINARY) for part in parts)
    gives_up = statements[0].kind is not Kind.EXIT or re.search("(?i)err|panic", statements[0].text)
    # The word must be the error or its message, and no name of a project that is about to-do lists.
    words = (part.label for part in parts if part.kind is not Kind.NAME or part.label.lower() != "todo")
    is_unwritten = statements[0].text.startswith("todo!") or any(map(UNWRITTEN.search, words))
    return bool(gives_up) and not decides and is_unwritten


def _statements(function: Node) -> tuple[Node, ...]:
    """Without those before the last that only print a fixed text."""
    body = function.part("body") or Node(Kind.BLOCK)
    statements = body.children if body.kind is Kind.BLOCK else (body,)
    return (*(node for node in statements[:-1] if not _announces(node)), *statements[-1:])


def _announces(node: Node) -> bool:
    is_fixed = node.kind is Kind.CALL and not any(argument.names() for argument in node.children[1:])
    return is_fixed and bool(PRINTS.fullmatch(node.children[0].name))
