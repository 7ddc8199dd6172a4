"""How two statements relate. In doubt they are apart, since a false flag would sit in every brief."""

from __future__ import annotations

from . import english
from .parser import ENVIRONMENTS, Statement, Value
from .tokens import NUMBER

# CLOSE is worth showing to whoever writes the second one, and not worth a flag.
APART, CLOSE, SAME, CHANGED = "", "close", "same", "changed"
GENERIC = frozenset(map(english.stem, english.GENERIC))
SHORT = 10
USUAL = english.stem("production")


def of_texts(one: list[Statement], other: list[Statement], with_hints: bool = True) -> tuple[str, str, str]:
    """How two texts relate, and the clause of each that shows it."""
    if not one or not other:
        return APART, "", ""
    lead = of_statements(one[0], other[0])
    # A later clause leans on the first: "The timeout is 30 s" may follow any subject.
    is_akin = not set(one[0].subject).isdisjoint(other[0].subject) and not _are_contrasted(one[0], other[0])
    is_one_topic = lead or is_akin or not all(_own_subjects(one[0], other[0]))
    for first in one:
        for second in other:
            is_placed = is_one_topic or len(set(first.subject) & set(second.subject)) > 1
            if not is_placed and (first is one[0] or second is other[0]):
                is_placed = first.subject == second.subject != [] and bool(first.limits & second.limits)
            if is_placed and of_statements(first, second) == CHANGED:
                return CHANGED, first.text, second.text
    if with_hints and not lead and (pair := differing_amounts(one, other)):
        return CLOSE, pair[0].text, pair[1].text
    if lead == SAME and not (_is_covered(one, other) or _is_covered(other, one)):
        lead = CLOSE
    return lead, one[0].text, other[0].text


def of_statements(one: Statement, other: Statement) -> str:
    shared = one.words & other.words
    if not (shared or one.former or other.former) or _are_limited_apart(one, other):
        return APART
    if one.is_negated != other.is_negated:
        found = _by_negation(one, other)
    elif one.is_negated or one.is_one_of_many or other.is_one_of_many:
        found = APART
    else:
        found = (
            _by_former(one, other)
            or _by_former(other, one)
            or _by_value(one, other)
            or _by_choice(one, other)
        )
    if found and (_is_narrower(one, other) or _is_narrower(other, one)):
        return CLOSE
    return found or _by_likeness(one, other)


def differing_amounts(one: list[Statement], other: list[Statement]) -> tuple[Statement, Statement] | None:
    """Two clauses that give different amounts of one kind amid the same words, however they are built.

    This finds an update in running prose. It is often wrong, so it suits a hint or a ranking, and no flag.
    """
    best, most = None, 1
    theirs = _with_context(other)
    for first, around in _with_context(one):
        for second, words in theirs:
            shared = around & words
            is_rival = len(shared) > most and any(
                mine[0] != NUMBER or (mine[2] and rival[2]) for mine, rival in _rivals(first, second)
            )
            is_contrast = is_rival and _are_contrasted(first, second)
            if (
                is_rival
                and not _are_in_other_places(first, second)
                and not (is_contrast and len(first.words | second.words) < SHORT)
            ):
                best, most = (first, second), len(shared)
    return best


def _with_context(text: list[Statement]) -> list[tuple[Statement, set[str]]]:
    """Each clause that has a value, with its words and those of a clause that it leans on."""
    return [
        (clause, clause.words | text[at - 1].words if at and clause.leans_back else clause.words)
        for at, clause in enumerate(text)
        if clause.values
    ]


def _is_covered(part: list[Statement], whole: list[Statement]) -> bool:
    return all(any(of_statements(one, other) == SAME for other in whole) for one in part)


def _own_subjects(one: Statement, other: Statement) -> tuple[set[str], set[str]]:
    return (
        set(one.subject) - other.words - other.former - GENERIC,
        set(other.subject) - one.words - one.former - GENERIC,
    )


def _are_limited_apart(one: Statement, other: Statement) -> bool:
    return _are_in_other_places(one, other) or bool(one.limits - other.words and other.limits - one.words)


def _are_in_other_places(one: Statement, other: Statement) -> bool:
    """One that names no environment is taken to be about production."""
    places = [(side.limits & ENVIRONMENTS) or {USUAL} for side in (one, other)]
    return places[0].isdisjoint(places[1])


def _are_contrasted(one: Statement, other: Statement) -> bool:
    return _is_narrower(one, other) and _is_narrower(other, one)


def _is_narrower(one: Statement, other: Statement) -> bool:
    """Whether it is about a part of what the other is about, as "audit logs" are of "logs"."""
    own = set(one.subject) - other.words - {USUAL}
    pairs = zip(one.subject, one.subject[1:], strict=False)
    return bool(one.limits - other.words - {USUAL}) or any(
        word in own and head in other.subject and head not in ENVIRONMENTS for word, head in pairs
    )


def _by_negation(one: Statement, other: Statement) -> str:
    denied, stated = (one, other) if one.is_negated else (other, one)
    is_denied = denied.words - GENERIC <= stated.words and _values(denied) <= _values(stated)
    extra = stated.words - denied.words - GENERIC
    if not is_denied or len(extra) > 1 or len(denied.words) + len(denied.values) < 1 + len(extra):
        return APART
    return CHANGED


def _by_former(later: Statement, earlier: Statement) -> str:
    said = earlier.words | _values(earlier)
    is_left = later.former and later.former <= said and not later.former <= later.words | _values(later)
    if (
        not is_left
        or all(_own_subjects(later, earlier))
        or (later.choice and later.choice <= said and not later.values)
    ):
        return APART
    topic = later.words - later.choice - GENERIC
    others = earlier.words - later.former - GENERIC
    if (
        others
        and topic.isdisjoint(others)
        and (topic or not later.former <= earlier.choice | _values(earlier))
    ):
        return APART
    return CHANGED if later.words & earlier.words or not later.values else APART


def _by_value(one: Statement, other: Statement) -> str:
    rivals = _rivals(one, other)
    own = [mine.words - theirs.words - GENERIC for mine, theirs in ((one, other), (other, one))]
    shared = one.words & other.words
    if not rivals or all(_own_subjects(one, other)):
        return APART
    # "Postgres 14" and "Postgres 16" are about one thing, whatever else is said around them.
    is_version = max(map(len, own)) < 5 and any(
        first[1] == second[1] in one.names | other.names and not (first[2] or second[2])
        for first, second in rivals
    )
    if not is_version and (all(own) or max(map(len, own)) > len(shared) + 1):
        return APART
    if (
        not is_version
        and not shared - {first[2] for first, _ in rivals}
        and (one.subject or other.subject or any(own))
    ):
        return APART
    return CHANGED


def _rivals(one: Statement, other: Statement) -> list[tuple[Value, Value]]:
    """Each two values that differ and stand in the same place."""
    theirs, shared = _own_values(other, one), one.words & other.words
    return [
        (first, second)
        for first in _own_values(one, other)
        for second in theirs
        if _are_rivals(first, second, shared)
    ]


def _own_values(one: Statement, other: Statement) -> list[Value]:
    """The values that the other does not give too. Version 16.2 is also version 16."""
    theirs = [f"{value}." for value in _values(other)]
    return [
        value
        for value in one.values
        if not any(f"{value[3]}.".startswith(text) or text.startswith(f"{value[3]}.") for text in theirs)
    ]


def _are_rivals(first: Value, second: Value, shared: set[str]) -> bool:
    if first[0] != NUMBER or second[0] != NUMBER:
        return first[0] == second[0]
    if first[2] and second[2]:
        return first[2] == second[2]
    anchors = {first[1], second[1]} - {""}
    return len(anchors) < 2 or (not anchors.isdisjoint(shared) and anchors - GENERIC <= shared)


def _by_choice(one: Statement, other: Statement) -> str:
    """Whether one name stands where the other has another, and little else differs."""
    if not (one.choice - other.words and other.choice - one.words) or all(_own_subjects(one, other)):
        return APART
    rests = [
        mine.words - mine.choice - theirs.words - GENERIC for mine, theirs in ((one, other), (other, one))
    ]
    shared = (one.words - one.choice).union(one.subject) & (other.words - other.choice).union(other.subject)
    # "Stored in S3" and "stored as PDF" answer different questions.
    is_unlike = any(rests) or len({one.preposition, other.preposition} - {"", "for"}) > 1
    if (
        not shared
        or all(rests)
        or max(map(len, rests)) > 2
        or (is_unlike and not (one.is_change or other.is_change))
    ):
        return APART
    return CHANGED


def _by_likeness(one: Statement, other: Statement) -> str:
    if one.is_negated != other.is_negated or _own_values(one, other) or _own_values(other, one):
        return APART
    own = one.words - other.words, other.words - one.words
    shared = len(one.words & other.words) + len(one.values)
    # "A calls B" and "B calls A" have the same words.
    is_turned = one.subject and other.subject and one.subject[0] != other.subject[0]
    if not (own[0] | own[1]) - GENERIC and not all(own) and not is_turned:
        return SAME
    if all(_own_subjects(one, other)):
        return APART
    return CLOSE if shared >= 2 * len(own[0] | own[1]) or (shared > 1 and not all(own)) else APART


def _values(statement: Statement) -> set[str]:
    return {value[3] for value in statement.values}
