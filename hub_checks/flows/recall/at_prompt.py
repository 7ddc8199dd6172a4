"""What the notes and past sessions have on a prompt."""

from __future__ import annotations

from . import notes, past_sessions
from .conversation import Conversation
from .fit import SURE, Cue
from .items import MOST_ITEMS, Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# What a long prompt asks for stands at its start or its end, around what was pasted.
HEAD, TAIL = 700, 300
# Once one item is sure, the others need less.
BESIDE = 0.7 * SURE
# Sessions hold far more text than notes, all in a prompt's own words, and nobody chose to keep it.
SURE_OF_A_SESSION = 1.5 * SURE
CUE = "the prompt"


def recall(conversation: Conversation, prompt: str) -> str:
    text = prompt if len(prompt) <= HEAD + TAIL else f"{prompt[:HEAD]}\n{prompt[-TAIL:]}"
    text = text.encode(errors="replace").decode()
    items = conversation.index.read(lambda db: _from_notes(conversation, db, text)) or []
    notes.add_doubts(conversation.viewer, items)
    if len(items) < MOST_ITEMS:
        items += past_sessions.read(conversation, lambda past: _from_sessions(past, text))
    return conversation.tell("prompt", "for this prompt", items)


def _from_notes(conversation: Conversation, db: Connection, text: str) -> list[Item]:
    cue, first = Cue(db, text), list[Item]()
    for item in (best := notes.best(conversation.viewer, db, cue.candidates())):
        if notes.fit(cue, item, CUE).strength >= BESIDE and not conversation.holds(item):
            continue
        # One that was recalled keeps its place, or asking again would bring ever weaker ones.
        if conversation.was_told(item) or not conversation.has_read(item):
            first.append(item)
        if len(first) == MOST_ITEMS:
            break
    new = [item for item in first if not conversation.was_told(item) and item.strength >= BESIDE]
    if not any(item.strength >= SURE for item in new):
        return []
    current = notes.current(cue, new, best, CUE)
    told = list(filter(conversation.is_new, current))
    # Where the agent has read what took a sure item's place, the weaker ones have nothing to stand beside.
    if not any(item.strength >= SURE or item not in new for item in told):
        return []
    notes.mark_retired(conversation.viewer, cue, told)
    return told


def _from_sessions(past: past_sessions.Past, text: str) -> list[Item]:
    best = past.said(Cue(past.db, text), CUE, SURE_OF_A_SESSION)
    return list(filter(past.conversation.is_new, best))
