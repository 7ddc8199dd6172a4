"""Which of a question's best hits give an answer that a later hit updates, also in running prose."""

from __future__ import annotations

from .answers import Answer, Asked
from .candidates import Candidate
from .ranking import Scores
from .restatements import Statements, follows, names_as_superseded

COMPARED = 6
# Up to this many characters a text is a few plain statements, and is compared as such.
SHORT = 300
# How far below the best hit a later one may score, with both signs of an update and with one.
GAP_WITH_BOTH, GAP_WITH_ONE = 3.0, 0.6
# The later one has at least this share of the earlier one's words of the question, and the reverse.
AS_RELEVANT = 0.33


def among(best: list[Candidate], asked: Asked, scores: Scores, first: int = COMPARED) -> dict[int, Candidate]:
    """For each of the `first` hits whose answer to the question is outdated, the hit that updates it."""
    best, texts, read = best[:COMPARED], Statements(), dict[int, Answer]()

    def answer(found: Candidate) -> Answer:
        if found.id not in read:
            read[found.id] = Answer(asked, found.prose)
        return read[found.id]

    def signs(old: Candidate, new: Candidate) -> int:
        """4 for a successor by name, and 3 for a plain change of one statement.

        In prose, 1 each for another value and a word of change.
        """
        if not follows(new, old):
            return 0
        if names_as_superseded(new, old):
            return 4
        if not asked.weights.keys() & old.terms & new.terms:
            return 0
        are_short = max(len(old.prose), len(new.prose)) <= SHORT
        if are_short and texts.differ(old, new):
            return 3
        # Notes that were merely saved on the same day are in no order that means anything.
        if not asked.is_for_a_present_fact or (old.day == new.day and not (old.is_dated and new.is_dated)):
            return 0
        if not (before := answer(old)).values:
            return 0
        if (after := answer(new)).repeats(before) or not _are_on_one_thing(before, after):
            return 0
        # Of two notes on different things, one is always newer, and most have some number.
        is_told = after.tells_of_change
        differs = after.differs_from(before) and (is_told or (old.is_dated and new.is_dated))
        if differs and not is_told and are_short and texts.are_apart(old, new):
            return 0
        count = differs + (is_told and (differs or new.is_dated))
        gap = scores[best[0].id] - scores[new.id]
        return count if gap <= (GAP_WITH_BOTH if count == 2 else GAP_WITH_ONE) else 0

    updates = {}
    for old in best[:first]:
        count, new = max(((signs(old, new), new) for new in best), key=lambda pair: pair[0])
        if count:
            updates[old.id] = new
    return updates


def _are_on_one_thing(one: Answer, other: Answer) -> bool:
    places = [answer.places or {"production"} for answer in (one, other)]
    lesser, greater = sorted((one.weight, other.weight))
    return lesser >= AS_RELEVANT * greater and not places[0].isdisjoint(places[1])
