"""What a passage says in answer to a question: the values that stand near the question's words."""

from __future__ import annotations

from hub_checks.base import quick_re as re
from hub_checks.model.index.terms import Vocabulary
from hub_checks.model.statements import english, tokens
from hub_checks.model.statements.tokens import NAME, NUMBER, WORD, Token

# How many words on either side of a value count as near it.
REACH = 16
# The share of the best stretch's weight from which another stretch counts too.
NEARLY = 0.55
CHANGES = english.CHANGES | {"now", "new", "instead"}
TIMES = ("date", "time")
ABOUT_THE_PAST = (
    r"(?i)\b(?:did|was|were|ever|original(?:ly)?|initial(?:ly)?|before|previous(?:ly)?|used to)\b"
)
ABOUT_SEVERAL = r"(?i)\b(?:between|across|compare[ds]?|evolved?|over time|history)\b"
# A question of more words is about several things too.
MOST_WORDS = 30
ASKS_FOR_A_TIME = r"(?i)^\W*(?:when|(?:what|which) (?:time|day|date))\b|\bdeadline\b"
ASKS_FOR_AN_AMOUNT = r"(?i)\bhow (?:many|much|long|often)\b"


class Asked:
    """A question. `weights` has its stems, each with how much it tells."""

    def __init__(self, text: str, weights: dict[str, float]) -> None:
        # An update often leaves out the rarest word, so that must not outweigh the others.
        self.weights = {stem: weight**0.5 for stem, weight in weights.items()}
        self.vocabulary = Vocabulary()
        self.given = {part.text for part in _tokens(text)}
        is_wider = re.search(ABOUT_THE_PAST, text) or re.search(ABOUT_SEVERAL, text)
        self.is_for_a_present_fact = not is_wider and len(text.split()) <= MOST_WORDS
        self._wants_amount = bool(re.search(ASKS_FOR_AN_AMOUNT, text))
        self._wants_time = bool(re.search(ASKS_FOR_A_TIME, text))

    def may_mean(self, measure: str) -> bool:
        return not self._wants_amount if measure in TIMES else self._wants_amount or not self._wants_time


class Answer:
    def __init__(self, asked: Asked, text: str) -> None:
        parts = _tokens(text)
        stems = [asked.weights.keys() & asked.vocabulary[part.text].split() for part in parts]

        def weight_at(at: int) -> float:
            near = stems[max(at - REACH, 0) : at + REACH + 1]
            return sum(asked.weights[stem] for stem in set[str]().union(*near))

        around = [weight_at(at) for at in range(len(parts))]
        self.weight = max(around, default=0)
        # The 10 of "10 cards" answers a question about cards wherever it stands.
        counts = {at for at, part in enumerate(parts[:-1]) if part.kind == NUMBER and stems[at + 1]}
        close = [at for at, weight in enumerate(around) if weight >= NEARLY * self.weight or at in counts]
        words = {parts[at].text for at in close}
        self.tells_of_change = not CHANGES.isdisjoint(words)
        self.places = words & english.ENVIRONMENTS
        # Each with what it measures.
        self.values = {
            (measure, parts[at].text)
            for at in close
            if parts[at].kind not in (WORD, NAME)
            and parts[at].text not in asked.given
            and asked.may_mean(measure := _measure(parts, at))
        }

    def differs_from(self, earlier: Answer) -> bool:
        """Whether it gives another value for something that `earlier` measures too."""
        measures = {measure for measure, _ in earlier.values}
        known = {value for _, value in earlier.values}
        return any(
            # "It has now reached 165" need not say of what.
            measure in measures or (not measure and self.tells_of_change and bool(measures - set(TIMES)))
            for measure, value in self.values
            if value not in known
        )

    def repeats(self, earlier: Answer) -> bool:
        return bool(self.values & earlier.values) and not self.differs_from(earlier)


def _tokens(text: str) -> list[Token]:
    runs = re.sub(r"(?<![\w-])(\d+)[-–](\d+)(?![\w-])", lambda span: f"{span[1]} to {span[2]}", text).split()
    size = tokens.MOST_TOKENS // 2
    return [
        part for at in range(0, len(runs), size) for part in tokens.tokens(" ".join(runs[at : at + size]))
    ]


def _measure(parts: list[Token], at: int) -> str:
    """A value's kind, such as a date. For a number, its unit, or the name that it is a version of."""
    if parts[at].kind != NUMBER:
        return "date" if parts[at].kind in ("month", "weekday") else parts[at].kind
    unit = parts[at].unit or (parts[at + 1].text if at + 1 < len(parts) else "")
    if unit in english.UNITS:
        return english.UNITS[unit][0]
    if at and parts[at - 1].kind == NAME and not parts[at].unit:
        return parts[at - 1].text
    is_noun = unit.isalpha() and unit not in english.FILLERS and unit not in english.PREPOSITIONS
    return english.stem(unit) if is_noun else parts[at].unit
