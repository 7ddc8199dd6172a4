"""Turning each grammar's tree into the common one."""

import re
from functools import cache

import tree_sitter

from .languages import COMMON, CPP, PYTHON, RUBY, Language
from .nodes import Kind, Node

MAX_DEPTH = 120
LAYOUT = {",", ";", "(", ")", "{", "}", "[", "]", "\n", "\0", '"', "'", "`"}
IGNORED = {"pass_statement", "empty_statement", "string_start", "string_end", "line_continuation"}
# These give their children to their parent.
SPLICED = {
    "statement_list", "range_clause", "modifiers", "attribute_list", "attribute_group", "with_clause",
    "annotation_argument_list", "var_spec_list",
}  # fmt: skip
# These stand for their child, where they have only one.
TRANSPARENT = {
    "expression_statement", "parenthesized_expression", "parenthesized_statements", "literal_element",
    "argument", "array_element_initializer", "expression_list", "else_clause", "condition_clause",
    "case_pattern", "match_pattern", "pattern", "with_item", "in", "switch_label", "match_condition_list",
}  # fmt: skip
INTERPOLATED = {"interpolation", "template_substitution", "variable_name"}
OPERATORS = {"===": "==", "!==": "!=", "&&": "and", "||": "or"}
CONSTANTS = {"none": "null", "nil": "null", "undefined": "null", "nullptr": "null"}
QUOTED = re.compile(r"""(\w*)#*("{3}|'{3}|["'`])(.*)\2#*""", re.DOTALL)
# Comments that a runner reads: PHPUnit's marks, and what a Go example must print.
MARK_IN_COMMENT = re.compile(r"@test\b|@dataProvider \w+")
OUTPUT_COMMENT = re.compile(r"// *(Unordered o|O)utput:")
Children = list[tuple[str, Node]]


class TooDeep(Exception):
    pass


def parse(language: Language, source: bytes) -> Node | None:
    """None for a source that is nested too deeply to read."""
    try:
        return _Converter(language, 0).convert(_parser(language).parse(source).root_node, 0)
    except TooDeep:
        return None


@cache
def _parser(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(language.grammar()))


class _Converter:
    def __init__(self, language: Language, first_line: int) -> None:
        self.language, self.first_line = language, first_line
        self.kinds = COMMON | language.kinds

    def convert(self, raw: tree_sitter.Node, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise TooDeep
        name, kind = raw.type, self.kinds.get(raw.type, Kind.OTHER)
        if kind in (Kind.NAME, Kind.NUMBER) or (kind is Kind.OTHER and not raw.child_count):
            return self._node(raw, kind, _text(raw).strip())
        if kind is Kind.CONSTANT:
            word = _text(raw).lower()
            return self._node(raw, kind, CONSTANTS.get(word, word))
        if kind is Kind.STRING and not any(child.type in INTERPOLATED for child in raw.children):
            return self._node(raw, kind, _unquoted(_text(raw)))
        if name == "macro_invocation":
            return self._macro(raw, depth)
        children, shape = self._children(raw, depth)
        if name in TRANSPARENT and len(children) == 1:
            return children[0][1]
        return self._shaped(raw, kind, children, shape)

    def _node(self, raw: tree_sitter.Node, kind: Kind, label: str, children: Children | None = None) -> Node:
        roles, nodes = zip(*children, strict=True) if children else ((), ())
        return Node(kind, label, nodes, roles, raw, self.first_line + raw.start_point[0] + 1)

    def _children(self, raw: tree_sitter.Node, depth: int) -> tuple[Children, list[str]]:
        """Also its keywords and operators, with `_` for each child."""
        children: Children = []
        shape: list[str] = []
        marks: Children = []
        is_output = False
        for index, child in enumerate(raw.children):
            name = child.type
            if not child.is_named:
                if name not in LAYOUT:
                    shape.append(OPERATORS.get(name, name))
            elif name.endswith("comment"):
                text = _text(child)
                is_output = is_output or (raw.type != "source_file" and bool(OUTPUT_COMMENT.match(text)))
                if is_output:
                    children.append(("output", self._node(child, Kind.STRING, text.lstrip("/ "))))
                for mark in MARK_IN_COMMENT.findall(text) if raw.type == "declaration_list" else []:
                    marks.append(("mark", Node(Kind.MARK, mark)))
            elif name in SPLICED:
                more, words = self._children(child, depth + 1)
                children += more
                shape += words
            elif name not in IGNORED:
                node = self.convert(child, depth + 1)
                if name in ("attribute_item", "decorator"):
                    marks.append(("mark", node))
                elif not (name == "expression_statement" and self._is_docstring(node)):
                    children.append((raw.field_name_for_child(index) or "", _marked(node, marks)))
                    shape.append("_")
                    marks = []
        return children + marks, shape

    def _is_docstring(self, statement: Node) -> bool:
        return self.language is PYTHON and statement.kind is Kind.STRING

    def _shaped(self, raw: tree_sitter.Node, kind: Kind, children: Children, shape: list[str]) -> Node:
        name, nodes = raw.type, [node for _, node in children]
        words = " ".join(word for word in shape if word != "_")
        if name == "decorated_definition":
            return nodes[0]
        if name == "concatenated_string" and all(node.kind is Kind.STRING for node in nodes):
            return self._node(raw, Kind.STRING, "".join(node.label for node in nodes))
        if len(nodes) == 1 and ("unary" in name or name == "not_operator"):
            if words in ("!", "not"):
                return self._node(raw, Kind.NOT, "", children)
            if words == "-" and nodes[0].kind is Kind.NUMBER:
                return self._node(raw, Kind.NUMBER, f"-{nodes[0].label}")
        if kind is Kind.CALL and nodes:
            return self._call(raw, children)
        if kind is Kind.IF and len(nodes) > 1:
            return self._if(raw, children)
        if kind in (Kind.MEMBER, Kind.INDEX, Kind.PAIR, Kind.BINARY):
            if len(nodes) == 2:
                return self._node(raw, kind, words if kind is Kind.BINARY else "", children)
            kind = Kind.OTHER
        if kind is Kind.TRY and self.language is RUBY:
            return self._rescued(raw, children)
        if kind is Kind.BLOCK:
            return self._node(raw, kind, "", _joined(children) if self.language is CPP else children)
        if kind is Kind.LIST:
            return self._node(raw, kind, name, children)
        return self._node(
            raw, Kind.OTHER if kind is Kind.STRING else kind, " ".join([name, *shape]), children
        )

    def _call(self, raw: tree_sitter.Node, children: Children) -> Node:
        callee = [child for child in children if child[0] not in ("arguments", "block", "type_arguments")]
        if len(callee) > 1:
            callee = [("", self._node(raw, Kind.MEMBER, "", [callee[0], callee[-1]]))]
        arguments: list[Node] = []
        for role, node in children:
            if role == "arguments" and "argument" in node.label.partition(" ")[0]:
                arguments += node.children
            elif role in ("arguments", "block"):
                arguments.append(node)
        return self._node(
            raw, Kind.CALL, "", [*(callee or children[:1]), *(("", node) for node in arguments)]
        )

    def _if(self, raw: tree_sitter.Node, children: Children) -> Node:
        first = [child for child in children if child[0] == "initializer"]
        rest = [child for child in children if child[0] != "initializer"]
        at = next((at for at, (role, _) in enumerate(rest) if role == "condition"), 1)
        condition = rest.pop(at)[1]
        if raw.type.startswith("unless"):
            condition = Node(Kind.NOT, "", [condition], raw=condition.raw, line=condition.line)
        if not rest or rest[0][0] == "alternative":
            rest.insert(0, ("", Node(Kind.BLOCK)))
        branches = [node for _, node in rest]
        # Python and PHP list each `elif` beside the first branch.
        while len(branches) > 2:
            last = branches.pop()
            branches[-1] = branches[-1].with_children([*branches[-1].children, last])
        node = self._node(raw, Kind.IF, "", [("", node) for node in (condition, *branches)])
        return self._node(raw, Kind.BLOCK, "", [*first, ("", node)]) if first else node

    def _rescued(self, raw: tree_sitter.Node, children: Children) -> Node:
        """In Ruby any body may end in handlers."""
        handlers = [child for child in children if child[1].kind is Kind.HANDLER]
        body = self._node(raw, Kind.BLOCK, "", [child for child in children if child not in handlers])
        return self._node(raw, Kind.TRY, "", [("body", body), *handlers]) if handlers else body

    def _macro(self, raw: tree_sitter.Node, depth: int) -> Node:
        """Rust's grammar leaves a macro's arguments as tokens, so they are parsed again."""
        name, tokens = self.convert(raw.children[0], depth + 1), raw.children[-1]
        inner = _Converter(self.language, self.first_line + tokens.start_point[0])
        for opening, closing in ((b"[", b"]"), (b"{", b"}")):
            source = b"const A:A=" + opening + (tokens.text or b"")[1:-1] + closing + b";"
            root = _parser(self.language).parse(source).root_node
            if not root.has_error and (value := root.children[0].child_by_field_name("value")):
                parsed = inner.convert(value, depth + 1)
                break
        else:
            parsed = self.convert(tokens, depth + 1)
        if name.name == "vec" and parsed.kind is Kind.LIST:
            return parsed
        arguments = parsed.children if parsed.kind is Kind.LIST else [parsed]
        return self._node(raw, Kind.CALL, "", [("", node) for node in (name, *arguments)])


def _joined(statements: Children) -> Children:
    """Catch2's `TEST_CASE("title") {}` is parsed as a call and a block. The block becomes its argument."""
    found: Children = []
    for role, node in statements:
        if node.kind is Kind.BLOCK and found and found[-1][1].kind is Kind.CALL:
            call = found.pop()[1]
            function = Node(Kind.FUNCTION, "", [node], ["body"], node.raw, node.line)
            node = Node(Kind.CALL, "", [*call.children, function], (), node.raw, call.line)
        found.append((role, node))
    return found


def _marked(node: Node, marks: Children) -> Node:
    if not marks:
        return node
    children, roles = (
        [*node.children, *(mark for _, mark in marks)],
        [*node.roles, *(role for role, _ in marks)],
    )
    # The children of these are found by their place.
    if node.kind not in (Kind.FUNCTION, Kind.CLASS, Kind.ASSIGN, Kind.IMPORT, Kind.OTHER):
        return Node(Kind.OTHER, "marked", [node, *(mark for _, mark in marks)], (), node.raw, node.line)
    return Node(node.kind, node.label, children, roles, node.raw, node.line)


def _text(raw: tree_sitter.Node) -> str:
    return (raw.text or b"").decode(errors="replace")


def _unquoted(text: str) -> str:
    match = QUOTED.fullmatch(text)
    return re.sub(r"""\\(["'])""", r"\1", match[3]) if match else text
