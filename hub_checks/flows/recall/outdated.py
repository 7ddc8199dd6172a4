"""Keeping a statement that a later note changes from passing for current. Search judges which those are."""

from __future__ import annotations

from hub_checks.features.search import candidates, updates
from hub_checks.features.search.answers import Asked
from hub_checks.features.search.restatements import Statements, names_as_superseded
from hub_checks.model.index import keywords
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.statements import comparing, parser

from . import notes
from .fit import Cue
from .items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

SUCCESSORS = """
SELECT passages.id FROM files JOIN passages ON files.id = file JOIN texts ON texts.id = passages.id
WHERE instr(path, 'memory/') AND line = 1 AND instr(text, 'supersedes:')
"""


def with_updates(cue: Cue, chosen: list[Item], others: list[Item], cue_name: str) -> list[Item]:
    """The chosen items, each after any that updates it.

    One that is plainly changed is left out. In running prose that is less sure, so there it is marked.
    """
    items = {item.passage: item for item in (*chosen, *others)}
    best = candidates.named(cue.db, list(items)[: updates.COMPARED])
    candidates.read(cue.db, best)
    top, read = max(item.score for item in items.values()), {found.id: found for found in best}
    scores = {passage: item.score / top for passage, item in items.items()}
    later = updates.among(
        best, Asked(cue.query.text, keywords.rarities(cue.db, cue.query)), scores, len(chosen)
    )

    def with_update(item: Item) -> list[Item]:
        if item.passage not in later:
            return [item]
        old, new = read[item.passage], later[item.passage]
        update = items[new.id] if items[new.id].why else notes.fit(cue, items[new.id], cue_name)
        if max(len(old.prose), len(new.prose)) <= updates.SHORT and Statements().differ(old, new):
            update.why += f"; in place of {item.place()}"
            return with_update(update)
        item.remark = f"may be OUTDATED by {update.place()}"
        # On such evidence only the best item's update takes another's place. The mark leads to the rest.
        return [*with_update(update), item] if update in chosen or item is chosen[0] else [item]

    return list(dict.fromkeys(found for item in chosen for found in with_update(item)))


def mark_repeats(viewer: Viewer, db: Connection, items: list[Item], retired: list[int]) -> None:
    """Mark each item that says the same as one of these retired memories, and is older than its successor."""
    olds = candidates.named(db, retired)
    candidates.read(db, olds)
    for old in (old for old in olds if viewer.sees(folders.owning(old.path))):
        said = parser.read(old.prose)
        for item in items:
            if comparing.of_texts(parser.read(item.sentence()), said)[0] != comparing.SAME:
                continue
            news = candidates.named(db, [passage for (passage,) in db.execute(SUCCESSORS)])
            candidates.read(db, news)
            for new in news:
                if names_as_superseded(new, old) and item.day <= new.day and item.path != new.path:
                    item.remark = f"may be OUTDATED by {new.path}"
