"""Reading a text as statements: what each is about, and what it says of that."""

from __future__ import annotations

from . import english, tokens
from .english import stem
from .tokens import NAME, NUMBER, WORD, Token

# Its kind, the word before it, the word that it counts, and the value.
Value = tuple[str, str, str, str]
ENVIRONMENTS = frozenset(map(stem, english.ENVIRONMENTS))
LONGEST_NAME = 3
PAST = ("was", "were", "had", "took", "lasted")


class Statement:
    """One clause. All its words are stems."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.subject: list[str] = []
        # Every word that is no value, the subject's too.
        self.words: set[str] = set()
        # What it is limited to: an environment, or the words after "for", "per" and the like.
        self.limits: set[str] = set()
        self.names: set[str] = set()
        self.values: list[Value] = []
        # The words that stand where only one thing can, as in "hosted on Heroku".
        self.choice: set[str] = set()
        self.preposition = ""
        # What it says no longer holds, as in "moved from Jenkins".
        self.former: set[str] = set()
        self.is_negated = self.is_change = self.is_one_of_many = False
        # It has no subject of its own, as in "which is 15%".
        self.leans_back = False


def read(text: str, title: str = "") -> list[Statement]:
    """A text's statements. One that names no environment has that of the title, or of the first statement."""
    found: list[Statement] = []
    setting = ENVIRONMENTS.intersection(map(stem, title.lower().replace("_", "-").split("-"))) - {"test"}
    for clause, parts in tokens.clauses(text):
        statement = _statement(clause, parts)
        if found and not statement.subject and parts[0].text not in ("we", "i"):
            statement.subject, statement.leans_back = found[-1].subject, True
            statement.words.update(statement.subject)
        if not (own := statement.limits & ENVIRONMENTS):
            statement.limits |= setting
            statement.words |= setting
        elif not found:
            setting = frozenset(own)
        found.append(statement)
    return found


def _statement(clause: str, parts: list[Token]) -> Statement:
    made = Statement(clause)
    if len(parts) > 1 and parts[0].text in english.HEADINGS and parts[1].text == ":":
        parts = parts[2:]
    made.is_change = any(part.text in english.CHANGES for part in parts)
    parts = _without_dating(_without_former(made, parts), made.is_change)
    subject, rest = _split(parts)
    made.names = {stem(part.text) for at, part in enumerate(parts) if part.kind == NAME or not at}
    made.is_one_of_many = any(part.text in english.MANY_AT_A_TIME for part in parts[1:])
    for part in subject:
        _note_negation(made, part)
    made.subject = [stem(part.text) for part in subject if _says_something(part)]
    made.words.update(made.subject)
    _read_predicate(made, rest)
    # A name is short. What is longer is a remark, of which many can hold.
    if len(made.choice) > LONGEST_NAME:
        made.choice = set()
    made.limits |= (made.words & ENVIRONMENTS) - made.choice
    return made


def _without_former(made: Statement, parts: list[Token]) -> list[Token]:
    """Take out the X of "from X to Y", "replaced X with Y", "X was replaced by Y" and "Y instead of X"."""
    words = [part.text for part in parts]
    start = end = 0
    if "replaced" in words and words[(at := words.index("replaced")) + 1 :][:1] in (["by"], ["with"]):
        start, end = 0, at
    for first, closers in (("from", ("to",)), ("replaced", ("with", "by")), ("replaces", ())):
        if made.is_change and first in words and not end:
            start = words.index(first) + 1
            stops = closers or english.PREPOSITIONS
            end = next((at for at in range(start, len(words)) if words[at] in stops), len(words))
    for first, second in (("instead", "of"), ("rather", "than")):
        if first in words and words[words.index(first) + 1 :][:1] == [second] and not end:
            start, made.is_change = words.index(first), True
            stops = english.PREPOSITIONS
            end = next((at for at in range(start + 2, len(words)) if words[at] in stops), len(words))
    gone = parts[start:end]
    if gone and any(part.kind not in (WORD, NAME) for part in parts[end + 1 : end + 2]):
        # In "from Postgres 14 to 16", Postgres stays.
        made.former = {part.text for part in gone if part.kind not in (WORD, NAME)}
        staying = [part for part in gone if part.kind == NAME]
    else:
        made.former = {
            stem(part.text)
            for part in gone
            if _says_something(part) and part.text not in ("instead", "rather")
        }
        staying = []
    return parts[:start] + staying + parts[end:]


def _without_dating(parts: list[Token], is_change: bool) -> list[Token]:
    """Take out when the statement was made. The date of a past event stays: it says which one is meant."""
    words = [part.text for part in parts]
    is_event = not is_change and any(word in PAST for word in words)
    kept: list[Token] = []
    for at, part in enumerate(parts):
        before = words[max(at - 2, 0) : at]
        if part.kind in ("date", "month", "weekday"):
            is_aside = is_change and before[-1:] in (["on"], ["in"], ["last"])
            if is_aside or before == ["as", "of"] or (part.kind == "date" and at < 2 and not is_event):
                continue
            part = Token(part.text, NAME) if is_event and not is_change else part
        if "last" in before[-1:] and part.text in ("week", "month", "year", "night"):
            kept.pop()
        elif part.kind == NUMBER and before and before[-1] in english.LABELS:
            kept.append(Token(f"#{part.text}", NAME))
        elif kept or part.text != ":":
            kept.append(part)
    return kept


def _split(parts: list[Token]) -> tuple[list[Token], list[Token]]:
    """The subject, and the rest from the verb on. "Dana is the lead" is read as "the lead is Dana"."""
    words = [part.text for part in parts]
    verb = next((at for at, word in enumerate(words) if tokens.is_verb(word) or _is_role(word, at)), None)
    if verb is None:
        ends = (
            at
            for at, part in enumerate(parts)
            if part.kind not in (WORD, NAME) or part.text in english.PREPOSITIONS
        )
        verb = next(ends, len(parts))
        return parts[:verb], parts[verb:]
    subject, after = parts[:verb], [part for part in parts[verb + 1 :] if part.text not in ("now", "still")]
    if subject and subject[0].kind == NUMBER:
        return [], parts
    is_in_use = not english.IN_USE.isdisjoint(words[verb : verb + 3])
    if (
        is_in_use
        and subject
        and subject[-1].kind == NUMBER
        and all(part.kind in (WORD, NAME) for part in after)
    ):
        return [], parts
    is_bare = 0 < len(subject) < 4 and words[0] not in english.FILLERS
    if is_bare and words[verb] in ("is", "are") and after and after[0].text in ("the", "our"):
        return after, [
            parts[verb],
            *(Token(part.text, NAME) if part.kind == WORD else part for part in subject),
        ]
    if is_bare and _is_role(words[verb], verb):
        return after, [Token("is"), parts[verb], Token("by"), *subject]
    return subject, parts[verb:]


def _is_role(word: str, at: int) -> bool:
    return at > 0 and word in english.ROLES and word.endswith("s")


def _read_predicate(made: Statement, parts: list[Token]) -> None:
    words = [part.text for part in parts]
    has_purpose = not {"use", "uses", "using"}.isdisjoint(words) and not {"for", "as"}.isdisjoint(words)
    is_attribute = bool(made.subject) and made.subject[-1] in map(stem, english.ATTRIBUTES)
    has_purpose = has_purpose or words[:1] == ["with"]
    is_single = has_purpose or made.is_change or not english.ONE_AT_A_TIME.isdisjoint(words)
    is_open, is_limit, previous = is_single, False, "".join(made.subject[-1:])
    for at, part in enumerate(parts):
        word, before = part.text, words[at - 1] if at else ""
        _note_negation(made, part)
        if word in english.FREQUENCIES and all(other.kind in (WORD, NAME) for other in parts):
            part = Token("1", NUMBER, english.FREQUENCIES[word])
        if word in english.LIMITS or word in english.PREPOSITIONS or word == "as":
            is_limit = word in english.LIMITS
            made.preposition = made.preposition if made.choice else word
            is_open = is_open and not (made.choice or made.values or is_limit or word == "of")
        if part.kind not in (WORD, NAME):
            made.values.append(_value(part, previous if at or made.subject else "", parts[at + 1 : at + 2]))
            is_open = is_limit = False
        elif _says_something(part) and not (at and parts[at - 1].kind == NUMBER and word in english.UNITS):
            made.words.add(previous := stem(part.text))
            is_placed = english.PREPOSITIONS.intersection(words[max(at - 2, 0) : at]) or before in (
                "prefers",
                "prefer",
            )
            is_chosen = part.kind == NAME or is_placed or is_attribute or has_purpose or made.choice
            if is_limit and word not in english.LIMITS and word not in english.GENERIC:
                made.limits.add(previous)
            elif (
                is_open
                and is_chosen
                and (part.kind == NAME or word not in (*english.ONE_AT_A_TIME, *english.ROLES))
            ):
                made.choice.add(previous)
        if word in english.LIGHT_VERBS and not at:
            previous = ""


def _value(part: Token, before: str, following: list[Token]) -> Value:
    if part.kind != NUMBER:
        return part.kind, "", "", part.text
    unit = part.unit or next((after.text for after in following if after.kind in (WORD, NAME)), "")
    if unit in english.UNITS and part.text.count(".") < 2:
        kind, size = english.UNITS[unit]
        return kind, "", "", f"{float(part.text) * size:.3f}"
    return NUMBER, before, stem(unit) if unit and _says_something(Token(unit)) else "", part.text


def _note_negation(made: Statement, part: Token) -> None:
    if part.text in english.NEGATIONS or part.text in english.OPPOSITES:
        made.is_negated = not made.is_negated
        part.text = english.OPPOSITES.get(part.text, part.text)


def _says_something(part: Token) -> bool:
    return not english.is_idle(part.text)
