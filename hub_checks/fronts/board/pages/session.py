"""One past session, some steps at a time, or those of its steps that hold some words."""

from hub_checks.adapters.hosts.steps import Kind
from hub_checks.features.history import reading, transcript
from hub_checks.features.history.archive import FIRST_STEP_LINE

from ..visit import Visit

STEPS, BEFORE_A_HIT, MOST_CHARACTERS = 100, 5, 20_000
SPOKEN = (Kind.PROMPT, Kind.REPLY, Kind.ANSWER)


def values(visit: Visit) -> dict[str, object]:
    session = reading.session(visit.viewer, visit.field("id"))
    steps, words = list(enumerate(session.steps, FIRST_STEP_LINE)), visit.field("find").casefold().split()
    if words:
        texts = (transcript.body(step).casefold() for _, step in steps)
        steps = [
            found for found, text in zip(steps, texts, strict=True) if all(word in text for word in words)
        ]
    start = visit.number("from") or max(visit.number("line") - FIRST_STEP_LINE - BEFORE_A_HIT, 0)
    return {
        "summary": session.summary,
        "steps": [
            (line, transcript.label(step), transcript.body(step), step.kind in SPOKEN, step.time)
            for line, step in steps[start : start + STEPS]
        ],
        "most_characters": MOST_CHARACTERS,
        "earlier": max(start - STEPS, 0) if start else None,
        "later": start + STEPS if start + STEPS < len(steps) else None,
    }
