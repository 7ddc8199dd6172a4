"""Telling which calls are assertions, by the shapes that the libraries of all languages share."""

import re

from . import claims
from .claims import Claim
from .nodes import Kind, Node

# `expect(subject).matcher(...)`
OPENERS = re.compile(r"[eE]xpect|expectTypeOf|assertThat\w*|assert_that|soft|is_expected|verify")
# `assertEqual(a, b)`, `EXPECT_EQ(a, b)`, `pytest.raises(E)`
DIRECT = re.compile(
    r"(?:(?:debug_|prop_|ck_|g_|static_)?assert|(?:TEST_|BOOST_|CU_)?(?:ASSERT|EXPECT|REQUIRE|CHECK)"
    r"|(refute|wont)|must(?=_)|expect(?=Exception|Output))(?!ions?$)(.*)|(raises|warns|deprecated_call|\w+(?<=unwrap_err))"
)
# `assert.equal(a, b)`, `require.NoError(t, err)`
MODULES = {"assert", "require"}
# What ava, tap and tape offer on `t`.
ON_CONTEXT = re.compile(
    r"is|not|ok|notOk|true|false|truthy|falsy|same|like|regex|match|snapshot|\w*([eE]qual|[tT]hrows)\w*"
)
OWNERS = {
    "self",
    "this",
    "$this",
    "static",
    "pytest",
    "t",
    "Assert",
    "Assertions",
    "assert",
    "require",
    "testing",
}
# What testify's suites offer.
ON_SUITE = re.compile(r"(Not|No)?(Equal\w*|Error\w+|Nil|Empty|Contains|Panics)|NoError|True|False|Len")
CHECKING = re.compile(r"(?i)_?(unwrap$|expect|check|verify|validate|ensure|compare|should|must|run_?test)")
FILLERS = {"to", "be", "been", "is", "should", "must"}
NEGATIONS = {"not", "not_to", "to_not", "NotTo", "ToNot", "ShouldNot", "never"}
# These take their matcher as an argument, in RSpec and Gomega.
TAKE_MATCHER = {"to", "not_to", "to_not", "To", "NotTo", "ToNot", "Should", "ShouldNot"}


def claims_of(call: Node) -> list[Claim] | None:
    """What a call, or a chain such as `expect(x).to.be.true`, claims. None if it is no assertion."""
    links = call.chain()
    for at, (name, arguments) in enumerate(links[:-1]):
        is_opener = OPENERS.fullmatch(name) and (at == 0 or links[at - 1][1] is None)
        if is_opener and name == "is_expected":
            return _fluent((Node(Kind.NAME, "subject"),), links[at + 1 :])
        if is_opener and arguments and (at == 0 or name != "expect" or links[0][0] in ("chai", "t")):
            return _fluent(arguments[:1], links[at + 1 :])
        if name == "should":
            return _fluent((_receiver(call, len(links) - at),), links[at + 1 :])
    name, arguments = links[-1]
    if arguments is None:
        return None
    owner = links[-2][0] if len(links) > 1 else ""
    operands = tuple(argument for argument in arguments if not _is_context(argument))
    is_of_module = len(links) > 1 and links[0][0] in MODULES and links[0][1] is None
    is_of_suite = owner in ("s", "suite", "Require", "Assert") and arguments and ON_SUITE.fullmatch(name)
    if is_of_module or is_of_suite or (owner == "t" and ON_CONTEXT.fullmatch(name)):
        return _matched(name, operands, holds=True)
    if name in ("unwrap_err", "expect_err"):
        return claims.of_matcher("raises", (_receiver(call, 1),), holds=True)
    if match := DIRECT.fullmatch(name):
        if len(links) > 1 and owner not in OWNERS:
            operands = (_receiver(call, 1), *operands)
        return _matched(match[3] or match[2], operands, holds=not match[1])
    return None


def may_assert(call: Node) -> bool:
    """Whether a call looks like an assertion, as Rust's `unwrap` or some library's check does."""
    if call.kind is not Kind.CALL:
        return False
    name = call.children[0].name
    is_lone_opener = call.children[0].kind is Kind.NAME and OPENERS.fullmatch(name)
    return any(map(_is_context, call.children[1:2])) or (bool(CHECKING.match(name)) and not is_lone_opener)


def _is_context(argument: Node) -> bool:
    """Go's libraries take the test's `t` first."""
    return argument.kind is Kind.NAME and argument.label in ("t", "tb")


def _receiver(call: Node, steps: int) -> Node:
    node = call.bare
    while steps and node.children:
        steps -= node.kind is Kind.MEMBER
        node = node.children[0].bare
    return node


def _fluent(subject: tuple[Node, ...], links: list[tuple[str, tuple[Node, ...] | None]]) -> list[Claim]:
    holds, found = True, []
    for at, (name, arguments) in enumerate(links):
        holds = holds != (name in NEGATIONS)
        if name in TAKE_MATCHER and arguments:
            matcher = arguments[0]
            if matcher.kind is Kind.BINARY:
                return claims.of_condition(matcher.with_children([*subject, matcher.children[1]]), holds)
            inner = matcher.chain()
            operands = tuple(operand for _, given in reversed(inner) for operand in given or ())
            return _matched(inner[0][0], (*subject, *operands), holds)
        if name not in NEGATIONS and (arguments is not None or at == len(links) - 1):
            found += _matched(name, (*subject, *(arguments or ())), holds)
    return found


def _matched(name: str, operands: tuple[Node, ...], holds: bool) -> list[Claim]:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    rest = "".join(word for word in words if word not in FILLERS and word != "not")
    if not rest and len(operands) > 1 and words:
        rest = "equal"
    return claims.of_matcher(rest.replace("close", "closeto"), operands, holds != ("not" in words))
