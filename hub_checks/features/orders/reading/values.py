"""What an expression stands for, as far as the source shows it."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator

from .nodes import LITERALS, Kind, Node

MAX_SIZE, MAX_TABLE_SIZE = 1_000, 100_000
NULL = Node(Kind.CONSTANT, "null")
ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
}  # fmt: skip
MUTATORS = {"append", "push", "add", "extend", "insert", "update", "pop", "clear", "remove", "set", "put"}
# Calls that give the rows of their receiver or argument.
ITERATORS = {"iter", "into_iter", "items", "entries", "copied", "cloned", "list", "tuple", "sorted", "stream"}
# Calls whose arguments are the rows, or the fields of one row.
COLLECTORS = {"param", "of", "asList", "arguments"}
Names = dict[str, Node]


def resolve(node: Node, names: Names) -> Node:
    """The expression with each known name replaced by its value."""
    if node.kind is Kind.NAME:
        return names.get(node.label, node)
    if not node.children:
        return node
    if node.kind is Kind.MEMBER or (node.kind is Kind.PAIR and node.children[0].kind is Kind.NAME):
        at = int(node.kind is Kind.PAIR)
        children = [resolve(child, names) if n == at else child for n, child in enumerate(node.children)]
    else:
        children = [resolve(child, names) for child in node.children]
    is_lookup = node.kind in (Kind.MEMBER, Kind.INDEX)
    if is_lookup and (found := _entry(children[0], children[1], node.kind is Kind.MEMBER)):
        return found
    return node if all(map(operator.is_, children, node.children)) else node.with_children(children)


def _entry(table: Node, key: Node, is_member: bool) -> Node | None:
    if table.bare.kind is not Kind.LIST or not (is_member or key.kind in LITERALS):
        return None
    entries = table.bare.children
    found = [
        row.children[1] for row in entries if row.kind is Kind.PAIR and row.children[0].label == key.label
    ]
    if not found and key.kind is Kind.NUMBER and key.label.isdecimal() and len(key.label) < 9:
        found = [row for row in entries[int(key.label) :][:1] if row.kind is not Kind.PAIR]
    return unsettled(found[0]) if found else None


def unsettled(value: Node) -> Node:
    return value if value.kind is Kind.UNSETTLED else Node(Kind.UNSETTLED, "", [value], raw=value.raw)


def bind(target: Node, value: Node, names: Names, changing: set[str]) -> None:
    """Give each name of a pattern its part of the value."""
    target = target.bare
    if target.kind is Kind.NAME:
        if value.size > (MAX_TABLE_SIZE if value.bare.kind is Kind.LIST else MAX_SIZE):
            value = Node(Kind.NAME, str(value.key))
        names[target.label] = unsettled(value) if target.label in changing else value
    elif target.kind is Kind.LIST:
        fields = value.bare.children if value.bare.kind in (Kind.LIST, Kind.PAIR) else ()
        for at, part in enumerate(target.children):
            if target.label == "object_pattern":
                key, name = part.children if part.kind is Kind.PAIR else (part, part)
                bind(name, resolve(Node(Kind.MEMBER, "", [value, key]), {}), names, changing)
            elif at < len(fields):
                bind(part, fields[at], names, changing)
            else:
                bind(part, Node(Kind.INDEX, "", [value, Node(Kind.NUMBER, str(at))]), names, changing)


def target_of(assignment: Node) -> Node | None:
    return assignment.part("left", "name", "pattern", "declarator")


def changing_names(scope: Node) -> set[str]:
    """The names that get more than one value in it, or whose value is changed in place."""
    counts: Counter[str] = Counter()
    for node in scope.descendants():
        if node.kind is Kind.ASSIGN and (target := target_of(node)):
            counts.update(target.names() * (1 if target.bare.kind in (Kind.NAME, Kind.LIST) else 2))
        elif node.kind is Kind.UPDATE or (node.kind is Kind.MEMBER and node.name in MUTATORS):
            counts.update(node.children[0].names() * 2 if node.children else [])
        elif node.kind in (Kind.OTHER, Kind.WRAPPER) and " & " in node.label:
            counts.update(node.names() * 2 if node.kind is Kind.OTHER or len(node.children) > 1 else [])
    return {name for name, count in counts.items() if count > 1}


def rows(table: Node) -> list[Node] | None:
    """The rows of a table that the source spells out, or None."""
    node = table.bare
    if node.kind is Kind.LIST:
        if not node.children and table.kind is Kind.UNSETTLED:
            return None
        return list(_spread(node.children))
    if node.kind is Kind.BINARY and node.label == "+":
        first, second = map(rows, node.children)
        return None if first is None or second is None else first + second
    if node.kind is Kind.CALL:
        callee, *arguments = node.children
        if callee.name in COLLECTORS:
            return [argument for argument in arguments if argument.kind is not Kind.PAIR]
        if callee.name in ITERATORS and (arguments or callee.children):
            return rows((arguments or callee.children)[0])
    return None


def _spread(entries: tuple[Node, ...]) -> Iterator[Node]:
    for entry in entries:
        is_spread = entry.label.startswith(("spread_element", "list_splat")) and entry.children
        yield from (rows(entry.children[0]) if is_spread else None) or [entry]


def number(node: Node) -> float | None:
    if node.kind is Kind.BINARY and node.label in ARITHMETIC:
        left, right = map(number, node.children)
        return None if left is None or right is None else ARITHMETIC[node.label](left, right)
    try:
        return float(node.label) if node.kind is Kind.NUMBER else None
    except ValueError:
        return None


def truth(node: Node) -> bool | None:
    """Whether a condition holds, or None where that depends on something."""
    if node.kind is Kind.CONSTANT:
        return node.label == "true"
    if node.kind is Kind.STRING:
        return bool(node.label)
    if node.kind is Kind.NOT:
        inner = truth(node.children[0])
        return None if inner is None else not inner
    if (value := number(node)) is not None:
        return bool(value)
    return _binary_truth(node.label, *node.children) if node.kind is Kind.BINARY else None


def _binary_truth(sign: str, left: Node, right: Node) -> bool | None:
    if sign in ("and", "or"):
        sides, deciding = (truth(left), truth(right)), sign == "or"
        return deciding if deciding in sides else None if None in sides else not deciding
    first, second = number(left), number(right)
    if sign in ("==", "is", "!=", "is not"):
        if first is not None and second is not None:
            return (first == second) == (sign in ("==", "is"))
        if left.kind in LITERALS and left.kind is right.kind and left.kind is not Kind.NUMBER:
            return (left.key == right.key) == (sign in ("==", "is"))
    if sign == "in" and left.kind is Kind.STRING and not left.label:
        return True
    if sign in ORDERINGS and first is not None and second is not None:
        return ORDERINGS[sign](first, second)
    if second == 0 and sign in (">=", "<") and left.chain()[-1][0] in ("len", "length", "size", "count"):
        return sign == ">="
    return None
