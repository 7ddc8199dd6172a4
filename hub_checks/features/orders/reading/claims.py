"""What an assertion claims, whichever library it is written for, and whether one claims less than another."""

import re
from dataclasses import dataclass
from enum import IntEnum

from . import values
from .nodes import Kind, Node
from .values import NULL


class Strength(IntEnum):
    # It holds whatever the code does.
    NONE = 0
    # Nearly any value passes, as with `!= null`.
    VAGUE = 1
    PARTIAL = 2
    EXACT = 3


OPPOSITES = {"==": "!=", "is": "is not", "<": ">=", ">": "<=", "in": "not in"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
SAME_AS = {"is": "==", "is not": "!="}
# Matchers, by their name without `assert`, `to`, `be` and the like.
SIGNS = {
    "==": "(deep|strict|str|multiline|list|dict|tuple|array)*(eq|eql|equals?|equalto)|same(as)?|exactly",
    "!=": "ne|neq",
    ">": "gt|greater(than)?|above",
    ">=": "ge|gte|greater(than)?(or)?equal(to)?",
    "<": "lt|less(than)?|below",
    "<=": "le|lte|less(than)?(or)?equal(to)?",
}
NEAR = re.compile("close|almost|near|delta|epsilon|approx|within")
RAISES = re.compile("rais|throw|panic|warns|exception|deprecated|unwraperr|expecterr|^error")
PARTIAL = re.compile(
    "^in$|contain|includ|match(?!.*snapshot)|regex|search|instance|^an?$|kindof|typeof|subclass|subset"
    "|(start|end)s?with|prefix|suffix|^any$|^some$|^has|^have(?!beencalled.*with)|^called(once)?$|^len"
)
# What keeps only a little of a value.
SUMMARIES = {"len", "length", "size", "count", "type", "bool", "Boolean", "class", "gettype"}
WILDCARDS = {"ANY", "anything", "any", "objectContaining", "stringContaining", "arrayContaining"}
ANY_ERROR = {"Exception", "BaseException", "Error", "Throwable", "StandardError", "Warning"}
# Where the tolerance is a number of digits, so that less is looser.
DIGITS = re.compile("closeto$|almost")


@dataclass(frozen=True)
class Claim:
    relation: str
    operands: tuple[Node, ...]
    strength: Strength

    @property
    def key(self) -> tuple[str | int, ...]:
        keys = [operand.key for operand in self.operands]
        return self.relation, *(sorted(keys) if self.relation in ("==", "!=") else keys)

    @property
    def subjects(self) -> set[int]:
        """The keys of the operands that are computed, also of those inside a `len()` or the like."""
        computed = [operand for operand in self.operands if operand.names()]
        return {part.key for operand in computed for part in (operand, *_summarised(operand))}


def of_condition(condition: Node, holds: bool = True) -> list[Claim]:
    """One claim for each part that must hold."""
    if values.truth(condition) is holds:
        return [Claim("constant", (condition,), Strength.NONE)]
    if condition.kind is Kind.NOT:
        return of_condition(condition.children[0], not holds)
    if condition.kind is Kind.BINARY and condition.label in ("and", "or"):
        parts = [claim for side in condition.children for claim in of_condition(side, holds)]
        if (condition.label == "and") == holds:
            return parts
        operands = tuple(operand for part in parts for operand in part.operands)
        return [Claim("either", operands, min(Strength.PARTIAL, *(part.strength for part in parts)))]
    if condition.kind is Kind.BINARY and condition.label in OPPOSITES:
        sign = condition.label if holds else OPPOSITES[condition.label]
        return _comparison(SAME_AS.get(sign, sign), *condition.children)
    if condition.kind is Kind.CALL:
        return _predicate(condition, holds)
    return [
        Claim("true", (condition,), Strength.VAGUE) if holds else Claim("false", (condition,), Strength.EXACT)
    ]


def _comparison(sign: str, left: Node, right: Node) -> list[Claim]:
    for subject, other in ((left, right), (right, left)):
        if sign in ("==", "!=") and other.kind is Kind.CONSTANT and other.label != "null":
            return of_condition(subject, (other.label == "true") == (sign == "=="))
        if sign == "==" and other.kind is Kind.CALL and other.children[0].name == "approx":
            return [Claim("approx", (subject, *other.children[1:]), Strength.PARTIAL)]
    if sign in (">", ">="):
        sign, left, right = sign.replace(">", "<"), right, left
    is_whole = sign == "==" and not any(
        _summarised(side) or side.chain()[-1][0] in WILDCARDS for side in (left, right)
    )
    strength = Strength.EXACT if is_whole else Strength.VAGUE if sign == "!=" else Strength.PARTIAL
    return [Claim(sign, (left, right), strength)]


def _predicate(call: Node, holds: bool) -> list[Claim]:
    callee, *arguments = call.children
    word = callee.name.lower().replace("_", "")
    operands = (*callee.children[:1], *arguments) if callee.kind is Kind.MEMBER else tuple(arguments)
    # Given only literals, the function itself is what is tested, whatever its name.
    if not any(operand.names() for operand in operands[-2:]):
        word = ""
    if re.fullmatch(SIGNS["=="], word) and len(operands) > 1:
        return _comparison("==" if holds else "!=", *operands[-2:])
    if PARTIAL.search(word) or NEAR.search(word):
        return [Claim(word if holds else f"not {word}", operands, Strength.PARTIAL)]
    if word in ("issome", "isok", "callable") and holds:
        return [Claim(word, operands, Strength.VAGUE)]
    return [Claim("true" if holds else "false", (call,), Strength.EXACT)]


def of_matcher(word: str, operands: tuple[Node, ...], holds: bool) -> list[Claim]:
    """`word` is the matcher's bare name, such as `equal`. Operands past those it needs are messages."""
    sign = next((sign for sign, names in SIGNS.items() if re.fullmatch(names, word)), "")
    if sign and len(operands) > 1:
        return of_condition(Node(Kind.BINARY, sign, operands[:2]), holds)
    if operands and word in ("", "true", "truthy", "ok", "false", "falsy", "falsey"):
        return of_condition(operands[0], holds != word.startswith("f"))
    if operands and word in ("none", "null", "nil", "undefined", "noerror", "defined", "exist", "present"):
        is_null = holds != (word in ("defined", "exist", "present"))
        return of_condition(Node(Kind.BINARY, "==", [operands[0], NULL]), is_null)
    if word == "in" and len(operands) > 1:
        return of_condition(Node(Kind.BINARY, "in", operands[:2]), holds)
    if RAISES.search(word):
        return [
            Claim("raises", operands, Strength.EXACT) if holds else Claim("runs", operands, Strength.VAGUE)
        ]
    strength = Strength.PARTIAL if PARTIAL.search(word) or NEAR.search(word) else Strength.EXACT
    if not holds:
        return [Claim(f"not {word}", operands, Strength.VAGUE if word == "empty" else Strength.PARTIAL)]
    return [Claim(word, operands, strength)]


def _summarised(operand: Node) -> tuple[Node, ...]:
    """x, of `len(x)`, `x.length` or `typeof x`."""
    node = operand.bare
    if node.kind is Kind.CALL and node.children[0].name in SUMMARIES:
        return node.children[1:] or node.children[0].children[:1]
    if (node.kind is Kind.MEMBER and node.name in SUMMARIES) or node.label.endswith(" typeof _"):
        return node.children[:1]
    return ()


def is_looser(old: Claim, new: Claim) -> bool:
    """For two claims about the same thing: whether the new one lets more through."""
    before, after = ([operand.key for operand in claim.operands] for claim in (old, new))
    if new.relation == "true" and old.relation != "true" and after[0] in before:
        return old.strength > Strength.VAGUE
    if new.relation == "false" and old.relation == "==" and after[0] in before:
        return any(values.truth(operand) for operand in old.operands)
    if new.relation != old.relation:
        return new.strength < old.strength or new.relation == "either"
    if new.strength != old.strength:
        return new.strength < old.strength
    if new.relation == "raises":
        is_general = [any(ANY_ERROR & set(operand.names()) for operand in c.operands) for c in (old, new)]
        return set(after) < set(before) or (is_general == [False, True] and len(after) <= len(before))
    if new.relation == "either":
        return set(after) > set(before)
    if NEAR.search(new.relation):
        return before[:2] == after[:2] and _tolerance(new) > _tolerance(old)
    return len(before) == len(after) and any(
        _is_wider(new.relation, at, first, second)
        for at, (first, second) in enumerate(zip(old.operands, new.operands, strict=True))
    )


def _is_wider(relation: str, at: int, old: Node, new: Node) -> bool:
    first, second = values.number(old), values.number(new)
    if relation in ("<", "<=") and first is not None and second is not None:
        return second > first if at else second < first
    if relation == "in" and at and old.kind is new.kind is Kind.LIST:
        return {row.key for row in old.children} < {row.key for row in new.children}
    is_text = (
        old.kind is new.kind is Kind.STRING and PARTIAL.search(relation) and not relation.startswith("not")
    )
    return bool(is_text) and new.label in old.label and len(new.label) < len(old.label) / 3


def _tolerance(claim: Claim) -> float:
    """The widest that it names, or else the library's own."""
    in_digits = bool(DIGITS.search(claim.relation))
    widths = []
    for operand in claim.operands[2:]:
        name, value = (
            (operand.children[0].label, operand.children[1]) if operand.kind is Kind.PAIR else ("", operand)
        )
        if (width := values.number(value)) is not None:
            is_digits = in_digits and name != "delta" and width.is_integer() and abs(width) < 99
            widths.append(10**-width if is_digits else width)
    return max(widths, default=0.01 if claim.relation == "closeto" else 1e-7 if in_digits else 1e-6)
