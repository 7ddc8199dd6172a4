"""Following a file as its runner would, to learn what each test asserts and when it gets that far.

Variables are replaced by their values, helpers by their bodies and tables by their rows. So two
tests that assert the same come out the same, however they are written.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from . import assertions, claims, declarations, values
from .bodies import FAILS, FINISHES, SUCCEEDS, Body, Check, Flow, Obstacle
from .claims import Claim, Strength
from .languages import GO, RUBY, Language
from .nodes import Kind, Node
from .report import SourceTest

MAX_HELPER_DEPTH, MAX_STEPS = 4, 2_000_000

LEAVES = re.compile(r"(os|sys|process|runtime|System)\.(_?exit|Exit|Goexit)|exit")
SWALLOWS = {"suppress", "catch_unwind"}
ITERATES = {"each", "forEach", "for_each", "each_pair"}
SLICED = re.compile(r"slice|\[[^\]]*(:|\.\.)|\.(take|first|filter|skip)\b")


class TooLong(Exception):
    pass


@dataclass(frozen=True)
class Scope:
    names: values.Names
    functions: dict[str, Node]
    changing: set[str]
    suites: tuple[str, ...] = ()
    # The test or helper that is being followed.
    inside: Node | None = None
    # It is in a function that the test passes on or calls, and not in the test itself.
    is_callback: bool = False
    calls: tuple[int, ...] = ()
    rows: tuple[Node, ...] = ()
    is_open: bool = False

    def entering(self, function: Node) -> "Scope":
        hidden = {name for parameter in function.parameters for name in parameter.names()}
        names = {name: value for name, value in self.names.items() if name not in hidden}
        functions = {name: found for name, found in self.functions.items() if name not in hidden}
        changing = self.changing if self.inside else values.changing_names(function)
        return replace(self, names=names, functions=functions, changing=changing)


class Walker:
    """`elsewhere` finds a helper that another file defines."""

    def __init__(self, path: str, language: Language, elsewhere: Callable[[str], Node | None]) -> None:
        self.path, self.language, self.elsewhere = path, language, elsewhere
        self.bodies: dict[SourceTest, Body] = {}
        self.steps = 0

    def read(self, root: Node) -> list[Body]:
        self.walk(root, Scope({}, {}, values.changing_names(root)))
        return list(self.bodies.values())

    def walk(self, node: Node, scope: Scope) -> Flow:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooLong
        step = STEPS.get(node.kind)
        if step:
            return step(self, node, scope)
        if not node.children:
            return self._call(node, scope) if node.label in ("skip", "pending") else Flow()
        flow = self._all(node.children, scope)
        return flow.uncertain(node) if flow.exits and len(node.children) > 1 else flow

    def _all(self, nodes: Iterable[Node], scope: Scope) -> Flow:
        flow = Flow()
        for node in nodes:
            flow.add(self.walk(node, scope).hinder(flow.exits))
        return flow

    def _check(self, found: list[Claim], source: Node, scope: Scope) -> Flow:
        return Flow([Check(claim, source, scope.rows, scope.is_open) for claim in found])

    def _block(self, node: Node, scope: Scope) -> Flow:
        statements = list(node.children)
        scope.functions.update(declarations.functions(statements))
        if not scope.inside:
            # A test runs after its whole file has been read.
            statements.sort(key=declarations.may_hold_tests)
        flow = self._all(statements, scope)
        if "output" in node.roles:
            lines = tuple(line for line in node.children if line.kind is Kind.STRING)
            flow.add(self._check([Claim("prints", lines, Strength.EXACT)], lines[-1], scope))
        return flow

    def _class(self, node: Node, scope: Scope) -> Flow:
        inner = replace(scope, names=dict(scope.names), functions=dict(scope.functions))
        if not scope.inside:
            inner = replace(inner, suites=(*scope.suites, node.name))
        flow = Flow()
        for case in self._cases(node, inner) if (body := node.part("body")) else []:
            flow.add(self.walk(body, case) if body else Flow())
        return Flow(flow.hinder(self._skips(node, scope)).checks)

    def _function(self, node: Node, scope: Scope) -> Flow:
        if scope.inside:
            return self._nested(node, node.name, scope)
        suites, name = declarations.name_of(node)
        if not name:
            return self._callback(node, scope)
        test = SourceTest(self.path, (*scope.suites, *suites), name, node.line, node.text)
        body = self.bodies.get(test)
        # A later function of the same name replaces the earlier.
        if not body or body.source is not node:
            body = self.bodies[test] = Body(test, node, not declarations.is_test(node, self.language))
        flow = Flow()
        for case in self._cases(node, scope.entering(node)):
            flow.add(self._run(body, node, case))
        return flow.hinder(self._skips(node, scope))

    def _run(self, body: Body, function: Node, scope: Scope) -> Flow:
        scope = replace(scope, inside=function, names=dict(scope.names), is_callback=body.is_helper)
        flow = self.walk(function.part("body") or Node(Kind.BLOCK), scope)
        for mark in function.marks:
            if declarations.EXPECTS_ERROR.search(mark.text):
                named = tuple(node for node in mark.descendants() if node.kind is Kind.STRING)
                flow.add(self._check([Claim("raises", named, Strength.EXACT)], mark, scope))
        ending = Check(Claim(FINISHES, (), Strength.VAGUE), function, scope.rows, scope.is_open)
        last = (function.part("body") or function).children[-1:]
        ending.obstacles += [
            leaving for leaving in flow.exits if leaving.source not in last or leaving.way == "skip"
        ]
        body.checks += flow.settled().checks
        body.endings.append(ending)
        return Flow([*flow.checks, ending])

    def _cases(self, definition: Node, scope: Scope) -> list[Scope]:
        cases = [scope]
        for target, table in declarations.tables(definition, scope.functions):
            cases = [case for outer in cases for case in self._each(target, table, outer)]
        return cases

    def _each(self, target: Node | None, table: Node, scope: Scope, has_index: bool = False) -> list[Scope]:
        """A scope for each row of the table, or one for them all."""
        table = values.resolve(table, scope.names)
        rows, cases = values.rows(table), []
        is_open = rows is None and not SLICED.search(table.text) and table.bare.kind is not Kind.LIST
        for at, row in enumerate(
            [Node(Kind.OTHER, "each", [table], raw=table.raw)] if rows is None else rows
        ):
            self.steps += 10
            if self.steps > MAX_STEPS:
                raise TooLong
            case = replace(
                scope, names=dict(scope.names), rows=(*scope.rows, row), is_open=scope.is_open or is_open
            )
            if target:
                values.bind(
                    target, declarations.fitted(row, target, at, has_index), case.names, scope.changing
                )
            cases.append(case)
        return cases

    def _skips(self, definition: Node, scope: Scope) -> list[Obstacle]:
        return [Obstacle(mark, True, "skip") for mark in definition.marks if declarations.is_skip(mark)]

    def _nested(self, function: Node, name: str, scope: Scope) -> Flow:
        """A function inside a test counts where it is called, or else where it is defined if it is used."""
        nodes = list(scope.inside.descendants()) if name and scope.inside else []
        if any(node.kind is Kind.CALL and node.children[0].label == name for node in nodes):
            return Flow()
        flow = self._callback(function, scope)
        is_unused = sum(node.kind is Kind.NAME and node.label == name for node in nodes) == 1
        if is_unused and not function.marks and not scope.calls and not _is_method(function, nodes):
            flow.hinder([Obstacle(function, True)])
        return flow

    def _callback(self, function: Node, scope: Scope) -> Flow:
        inner = replace(scope.entering(function), is_callback=scope.inside is not None)
        return self._body(function, inner)

    def _body(self, function: Node, scope: Scope) -> Flow:
        return Flow(self.walk(function.part("body") or Node(Kind.BLOCK), scope).settled().checks)

    def _assign(self, node: Node, scope: Scope) -> Flow:
        target, value = values.target_of(node), node.part("right", "value")
        if not target or not value:
            return self.walk(value, scope).uncertain(node) if value else Flow()
        if value.kind is Kind.FUNCTION and target.kind is Kind.NAME and not scope.inside:
            test = SourceTest(self.path, scope.suites, target.label, node.line, node.text)
            return self._run(
                self.bodies.setdefault(test, Body(test, value, True)), value, scope.entering(value)
            )
        if value.kind is Kind.FUNCTION:
            return self._nested(value, target.label if target.kind is Kind.NAME else "", scope)
        flow = self._all([child for child in node.children if child is not target], scope)
        resolved = values.resolve(value, scope.names)
        if resolved.bare.kind is Kind.LIST and not resolved.bare.children:
            resolved = values.unsettled(resolved)
        values.bind(target, resolved, scope.names, scope.changing)
        return flow.uncertain(node) if flow.exits else flow

    def _if(self, node: Node, scope: Scope) -> Flow:
        condition, *branches = node.children
        flow = self.walk(condition, scope)
        resolved = values.resolve(condition, scope.names)
        known = values.truth(resolved)
        sides = [self.walk(branch, scope) for branch in branches] + [Flow()] * (2 - len(branches))
        asserting = [side.asserts for side in sides]
        for side, is_taken in zip(sides, (True, False), strict=True):
            failures = [check for check in side.checks if check.needs_condition and check.is_live]
            others = Flow([check for check in side.checks if check not in failures], side.exits)
            if known is is_taken:
                flow.add(side)
                continue
            if failures:
                found = _judged(
                    claims.of_condition(resolved, not is_taken), claims.of_condition(condition, not is_taken)
                )
                flow.add(self._check(found, node, scope).hinder(failures[0].obstacles))
            if known is not None:
                flow.add(Flow(others.hinder([Obstacle(node, True)]).checks))
                continue
            if not asserting[is_taken]:
                others.hinder([Obstacle(node, False)])
            flow.add(Flow(others.checks, side.uncertain(node).exits))
        if known is None and all(any(leaving.is_certain for leaving in side.exits) for side in sides):
            flow.exits.append(replace(sides[0].exits[-1], source=node, is_certain=True))
        return flow

    def _binary(self, node: Node, scope: Scope) -> Flow:
        left, right = node.children
        if node.label not in ("and", "or"):
            return self._all(node.children, scope)
        condition = left if node.label == "and" else Node(Kind.NOT, "", [left])
        return self._if(Node(Kind.IF, "", [condition, right], raw=node.raw, line=node.line), scope)

    def _case(self, node: Node, scope: Scope) -> Flow:
        return self._all(node.children, scope).settled("break").uncertain(node)

    def _loop(self, node: Node, scope: Scope) -> Flow:
        body, (target, table) = node.part("body") or Node(Kind.BLOCK), declarations.loop_parts(node)
        if not table:
            flow = self.walk(body, replace(scope, is_open=True))
            if (condition := node.part("condition")) and values.truth(condition) is False:
                flow.hinder([Obstacle(node, True)])
            return flow.settled("break", "continue").uncertain(node)
        flow = Flow()
        cases = self._each(target, table, scope, has_index=self.language is GO)
        for case in cases:
            flow.add(self.walk(body, case).hinder(dict.fromkeys(flow.exits)).settled("continue"))
        if not cases:
            flow.checks += self.walk(body, scope).hinder([Obstacle(node, True)]).checks
        return Flow(flow.checks, list(dict.fromkeys(flow.settled("break").exits)))

    def _try(self, node: Node, scope: Scope) -> Flow:
        flow = self.walk(node.part("body") or Node(Kind.BLOCK), scope).settled()
        tried = list(flow.checks)
        for part in node.children:
            if part is node.part("body"):
                continue
            if part.kind is not Kind.HANDLER:
                flow.add(self.walk(part, scope))
                continue
            handled = self._all(part.children, replace(scope, is_callback=False)).settled()
            if declarations.catches_failures(part, self.language) and not handled.asserts:
                _mute(tried, part)
            flow.add(handled.uncertain(part))
        return flow

    def _with(self, node: Node, scope: Scope) -> Flow:
        flow = self._all(node.children, scope)
        for item in node.children[:-1]:
            names = item.names()
            if SWALLOWS & set(names) and any(re.fullmatch(self.language.catches, name) for name in names):
                _mute(flow.checks, item)
        return flow

    def _exit(self, node: Node, scope: Scope) -> Flow:
        word = re.match("[a-z]*", node.label)
        way = word[0] if word and word[0] in ("break", "continue") else "return"
        return Flow(self._all(node.children, scope).checks, [Obstacle(node, True, way)])

    def _raise(self, node: Node, scope: Scope) -> Flow:
        if any(re.fullmatch(self.language.skips, name) for name in node.names()):
            return Flow([], [Obstacle(node, True, "skip")])
        # What a callback or a stand-in raises is usually an input of the test.
        is_failure = not scope.is_callback or "Assertion" in node.text
        return self._failure(node, scope) if is_failure and scope.inside else Flow()

    def _failure(self, node: Node, scope: Scope) -> Flow:
        flow = self._check([Claim(FAILS, (), Strength.VAGUE)], node, scope)
        flow.checks[0].needs_condition = True
        return flow

    def _assert(self, node: Node, scope: Scope) -> Flow:
        if not node.children or values.truth(condition := node.children[0]) is False:
            return self._failure(node, scope)
        if condition.kind is Kind.LIST and condition.children:
            return self._check([Claim("constant", (condition,), Strength.NONE)], node, scope)
        found = claims.of_condition(values.resolve(condition, scope.names))
        return self._check(_judged(found, claims.of_condition(condition)), node, scope)

    def _call(self, node: Node, scope: Scope) -> Flow:
        links = node.chain()
        dotted, arguments = ".".join(name for name, _ in links), links[-1][1] or ()
        if not scope.inside and self.language.has_test_calls and (declared := declarations.call(node)):
            return self._declared(declared, node, scope)
        if re.fullmatch(self.language.skips, dotted):
            is_certain = "importorskip" not in dotted and ("assume" not in dotted or "(false" in node.text)
            return Flow([], [Obstacle(node, is_certain, "skip")])
        if node.kind is Kind.NAME:
            return Flow()
        if re.fullmatch(self.language.fails, dotted):
            return self._failure(node, scope)
        if LEAVES.fullmatch(dotted):
            return Flow([], [Obstacle(node, True, "return")])
        if helper := self._helper(links, scope):
            flow = self._all(arguments, scope)
            flow.add(self._inlined(helper, links[0][1] or arguments, scope))
            return flow
        if (written := assertions.claims_of(node)) is not None:
            found = assertions.claims_of(declarations.with_arguments_resolved(node, scope.names))
            return self._check(_judged(found or written, written), node, scope)
        if links[-1][0] in ITERATES and len(arguments) == 1 and arguments[0].kind is Kind.FUNCTION:
            return self._iterated(arguments[0], node.children[0].children[:1], scope)
        flow = self._all(node.children, scope)
        if links[-1][0] in SWALLOWS:
            _mute(flow.checks, node)
        elif not flow.checks and assertions.may_assert(node):
            flow.add(self._check([Claim(SUCCEEDS, (), Strength.VAGUE)], node, scope))
        return flow

    def _iterated(self, function: Node, tables: tuple[Node, ...], scope: Scope) -> Flow:
        flow, inner = Flow(), scope.entering(function)
        target = declarations.pattern(function.parameters[: None if self.language is RUBY else 1])
        for case in self._each(target, values.resolve(tables[0], scope.names), inner) if tables else [inner]:
            flow.add(self._body(function, case))
        return flow

    def _declared(self, declared: declarations.Call, node: Node, scope: Scope) -> Flow:
        """A call such as `describe.each(table)("title", function)`."""
        function, flow = declared.function, Flow()
        inner = scope.entering(function)
        cases = [inner]
        if declared.table:
            cases = self._each(declarations.pattern(function.parameters), declared.table, inner)
        test = SourceTest(self.path, scope.suites, declared.title, node.line, node.text)
        known = set(self.bodies)
        for case in cases:
            if declared.is_suite:
                flow.add(self._body(function, replace(case, suites=(*scope.suites, declared.title))))
            else:
                flow.add(self._run(self.bodies.setdefault(test, Body(test, node)), function, case))
        for new in self.bodies.keys() - known if declared.is_focused else ():
            self.bodies[new].is_focused = True
        return flow.hinder([Obstacle(node, True, "skip")] if declared.is_skipped else [])

    def _helper(self, links: list[tuple[str, tuple[Node, ...] | None]], scope: Scope) -> Node | None:
        """The function of the tests' own that a call runs. One may hide a library's assertion."""
        if links[0][1] is not None and (len(links) == 1 or links[0][0] == "expect"):
            name = links[0][0]
        elif len(links) == 2 and links[0][0] in declarations.OWN and links[1][1] is not None:
            name = links[1][0]
        else:
            return None
        found = scope.functions.get(name) or (None if name in scope.names else self.elsewhere(name))
        if not found or found.key in scope.calls or len(scope.calls) >= MAX_HELPER_DEPTH:
            return None
        if found.label.startswith("macro_definition") and re.search(
            "assert|panic", found.text.partition("{")[2]
        ):
            return None
        return found

    def _inlined(self, helper: Node, arguments: tuple[Node, ...], scope: Scope) -> Flow:
        inner = replace(
            scope.entering(helper), changing=values.changing_names(helper), calls=(*scope.calls, helper.key)
        )
        parameters = [name for name in helper.parameters if name.label not in ("self", "cls")]
        for at, argument in enumerate(arguments):
            value = values.resolve(argument, scope.names)
            if argument.kind is Kind.PAIR:
                values.bind(value.children[0], value.children[1], inner.names, inner.changing)
            elif at < len(parameters):
                values.bind(parameters[at], value, inner.names, inner.changing)
        return self.walk(helper.part("body") or Node(Kind.BLOCK), inner).settled("return")


STEPS: dict[Kind, Callable[[Walker, Node, Scope], Flow]] = {
    Kind.BLOCK: Walker._block,
    Kind.CLASS: Walker._class,
    Kind.FUNCTION: Walker._function,
    Kind.ASSIGN: Walker._assign,
    Kind.IF: Walker._if,
    Kind.BINARY: Walker._binary,
    Kind.CASE: Walker._case,
    Kind.LOOP: Walker._loop,
    Kind.TRY: Walker._try,
    Kind.WITH: Walker._with,
    Kind.EXIT: Walker._exit,
    Kind.RAISE: Walker._raise,
    Kind.ASSERT: Walker._assert,
    Kind.CALL: Walker._call,
    Kind.MEMBER: Walker._call,
}


def _judged(resolved: list[Claim], written: list[Claim]) -> list[Claim]:
    """The claims, with no strength where they are written with no name or compare a thing with itself."""
    if len(resolved) != len(written):
        return resolved
    return [
        replace(claim, strength=Strength.NONE) if _is_empty(plain) else claim
        for claim, plain in zip(resolved, written, strict=True)
    ]


def _is_empty(claim: Claim) -> bool:
    if claim.relation in ("==", "<=") and claim.operands[0].key == claim.operands[1].key:
        return True
    return bool(claim.operands) and claim.relation != "raises" and not any(map(Node.names, claim.operands))


def _mute(checks: list[Check], source: Node) -> None:
    for check in checks:
        check.muted_by = source


def _is_method(function: Node, around: list[Node]) -> bool:
    """Whether it belongs to a class or an object, through which the code under test may call it."""
    holders = (node.part("body") or node for node in around if node.kind in (Kind.CLASS, Kind.LIST))
    return any(function in holder.children for holder in holders)
