"""One syntax tree for every language, without comments, layout or the style of quotes."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

import tree_sitter


class Kind(Enum):
    # These four have their text as their label. A constant is true, false or null.
    NAME = auto()
    STRING = auto()
    NUMBER = auto()
    CONSTANT = auto()
    # The callee, then the arguments.
    CALL = auto()
    # Each of these has two children.
    MEMBER = auto()
    INDEX = auto()
    PAIR = auto()
    BINARY = auto()
    NOT = auto()
    LIST = auto()
    # `await x`, `&x` or `x as T`, which stand for x.
    WRAPPER = auto()
    # The value of a variable that may have changed since it got that value.
    UNSETTLED = auto()
    FUNCTION = auto()
    CLASS = auto()
    # A decorator, attribute or annotation.
    MARK = auto()
    BLOCK = auto()
    # The condition, then one or two branches.
    IF = auto()
    CASE = auto()
    LOOP = auto()
    TRY = auto()
    HANDLER = auto()
    WITH = auto()
    EXIT = auto()
    RAISE = auto()
    ASSERT = auto()
    ASSIGN = auto()
    UPDATE = auto()
    IMPORT = auto()
    OTHER = auto()


LITERALS = (Kind.STRING, Kind.NUMBER, Kind.CONSTANT)


class Node:
    """Two nodes that say the same have the same `key`. `roles` has the grammar's name for each child."""

    __slots__ = ("children", "key", "kind", "label", "line", "raw", "roles", "size")

    def __init__(
        self,
        kind: Kind,
        label: str = "",
        children: Iterable["Node"] = (),
        roles: Iterable[str] = (),
        raw: tree_sitter.Node | None = None,
        line: int = 0,
    ) -> None:
        self.kind, self.label, self.raw, self.line = kind, label, raw, line
        self.children, self.roles = tuple(children), tuple(roles)
        self.size: int = 1 + sum([child.size for child in self.children])
        self.key: int = hash((id(kind), label, *[child.key for child in self.children]))
        if kind is Kind.UNSETTLED:
            self.key = self.children[0].key

    def with_children(self, children: Iterable["Node"]) -> "Node":
        return Node(self.kind, self.label, children, self.roles, self.raw, self.line)

    def part(self, *roles: str) -> "Node | None":
        """The child with the first of these roles that any has."""
        return next((self.children[self.roles.index(role)] for role in roles if role in self.roles), None)

    def descendants(self) -> Iterator["Node"]:
        """Itself first, in the order of the source."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    @property
    def text(self) -> str:
        return (self.raw.text or b"").decode(errors="replace") if self.raw else self.label

    @property
    def name(self) -> str:
        """What a definition defines, or the last name of `a.b.c`."""
        if self.kind is Kind.NAME:
            return self.label
        if self.kind is Kind.MEMBER:
            return self.children[1].label
        named = self.part("name", "declarator")
        return named.name if named else ""

    @property
    def marks(self) -> list["Node"]:
        return [child for child in self.children if child.kind is Kind.MARK]

    @property
    def parameters(self) -> list["Node"]:
        """Each one's name, or its pattern."""
        holder = self.part("declarator") or self
        if single := holder.part("parameter"):
            return [single]
        listed = holder.part("parameters")
        if not listed or listed.kind is Kind.NAME:
            return [listed] if listed else []
        return [name for parameter in listed.children for name in _declared(parameter)]

    @property
    def bare(self) -> "Node":
        """Without wrappers."""
        node = self
        while node.kind in (Kind.WRAPPER, Kind.UNSETTLED) and node.children:
            node = node.part("body", "value") or node.children[0]
        return node

    def names(self) -> list[str]:
        return [node.label for node in self.descendants() if node.kind is Kind.NAME]

    def chain(self) -> list[tuple[str, tuple["Node", ...] | None]]:
        """`a(x).b.c(y)` as each name with its arguments, or with None where it is not called."""
        node = self.bare
        if node.kind is Kind.MEMBER:
            return [*node.children[0].chain(), (node.name, None)]
        if node.kind is Kind.CALL:
            *start, (name, arguments) = node.children[0].chain()
            if arguments is None:
                return [*start, (name, node.children[1:])]
            return [*start, (name, arguments), ("", node.children[1:])]
        return [(node.label if node.kind is Kind.NAME else "", None)]


def _declared(parameter: Node) -> list[Node]:
    if parameter.kind in (Kind.NAME, Kind.LIST) or not parameter.children:
        return [parameter]
    # Go gives several names one type.
    roles = zip(parameter.children, parameter.roles, strict=False)
    named = [child for child, role in roles if role in ("name", "pattern", "declarator", "left")]
    return [name for child in named or parameter.children[:1] for name in _declared(child)]
