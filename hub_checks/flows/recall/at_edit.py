"""What is known of a file that a session is about to edit: the memories on it, and failed attempts."""

from __future__ import annotations

import os

from hub_checks.base.clock import day_of
from hub_checks.base.text import clip, named
from hub_checks.model.index import keywords
from hub_checks.model.index.query import Query
from hub_checks.model.notes import folders, memory_doubts

from . import attempts, notes, past_sessions
from .conversation import Conversation
from .items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# A patch can touch hundreds. The others have their turn at a later edit.
MOST_FILES = 5


def recall(conversation: Conversation, paths: list[str]) -> str:
    paths = paths[:MOST_FILES]
    conversation.shown.add("", *paths)
    found = {path: _items(conversation, path) for path in paths}
    items = {item.key: item for items in found.values() for item in items if not conversation.was_told(item)}
    notes.add_doubts(conversation.viewer, list(items.values()))
    names = clip(", ".join(os.path.basename(path) for path in paths if found[path]), 80)
    return conversation.tell("edit", f"for {names}", list(items.values()))


def _items(conversation: Conversation, path: str) -> list[Item]:
    """A file's memories and failed attempts. The first attempt keeps a place among many memories."""
    viewer, memories = conversation.viewer, []
    for fact in memory_doubts.resting_on(viewer, viewer.folder, path):
        memories.append(item := notes.of_memory(fact, folders.owning(fact.path), day_of(fact.written)))
        item.why = f"rests on {named([*fact.rests_on, *fact.named])}"
    if path.startswith(f"{conversation.hub.root}/"):
        return memories
    failed = conversation.index.read(lambda db: _written(conversation, db, path), is_hasty=True) or []
    failed += past_sessions.read(conversation, lambda past: past.given_up(path))
    return [*memories[:2], *failed[:1], *memories[2:], *failed[1:]]


def _written(conversation: Conversation, db: Connection, path: str) -> list[Item]:
    """The notes that tell of a failed attempt at the file, latest first."""
    name, folder = os.path.basename(path), conversation.viewer.folder
    wording = attempts.in_sql("text", attempts.WENT_WRONG)
    condition = f"EXISTS (SELECT 1 FROM texts WHERE texts.id = passages.id AND instr(text, ?) AND {wording})"
    values = [name]
    # Another folder's repo has files of the same name.
    if folder:
        condition += " AND coalesce(folder, ?) IN (?, ?)"
        values += [folder, folder, folders.ROOT]
    scores = keywords.match(db, Query(db, name), (condition, values), 1).scores
    items = []
    for item in notes.best(conversation.viewer, db, dict.fromkeys(sorted(scores, reverse=True), 1.0)):
        if item.path.endswith(notes.LISTS):
            notes.narrow(item, item.text.find(name))
        if place := attempts.on_file(item.text, path):
            item.start, item.end = place
            item.focus, item.why = item.text.find(name, item.start), f"tells of a failed attempt at {name}"
            items.append(item)
    return sorted(items, key=lambda item: item.day, reverse=True)
