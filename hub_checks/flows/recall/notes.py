"""The passages of the notes' index as items: only those that the viewer may see."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.text import clip
from hub_checks.model.notes import folders, journal_parser, memory, memory_doubts, state_sections
from hub_checks.model.notes.privacy import Viewer

from . import load
from .fit import Cue
from .items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# A client reads these by itself.
INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# Each item of their lists is a note of its own.
LISTS = ("STATE.md", "REMINDERS.md", memory.INDEX)
CONSIDERED, OWN_FOLDER = 8, 1.2
ROW = """
SELECT path, signature, line, day, folder, kind, heading, text
FROM passages JOIN texts USING (id) JOIN files ON files.id = file WHERE passages.id = ?
"""


def best(viewer: Viewer, db: Connection, scores: dict[int, float]) -> list[Item]:
    """The first of some passages that may be recalled. Of two with the same text, only the later."""
    found: dict[str, Item] = {}
    for passage, score in scores.items():
        if len(found) < CONSIDERED and (item := _read(viewer, db, passage)):
            item.passage, item.score = passage, score * (OWN_FOLDER if item.folder == viewer.folder else 1)
            if item.key not in found or found[item.key].day < item.day:
                found[item.key] = item
    return sorted(found.values(), key=lambda item: (item.score, item.day), reverse=True)


def current(cue: Cue, chosen: list[Item], others: list[Item], cue_name: str) -> list[Item]:
    """The chosen items, but for what a later one among the `others` changes."""
    if not chosen or len(others) < 2:
        return chosen
    return list(load("outdated").with_updates(cue, chosen, others, cue_name))


def mark_retired(viewer: Viewer, cue: Cue, items: list[Item]) -> None:
    """Mark the notes that say what a superseded memory said. Its successor may share no word with them."""
    if items and (retired := list(cue.candidates("kind = 'retired'"))[:CONSIDERED]):
        load("outdated").mark_repeats(viewer, cue.db, items, retired)


def fit(cue: Cue, item: Item, name: str) -> Item:
    """Measure an item against a cue, which the owner is told of by its `name`."""
    if item.path.endswith(LISTS):
        narrow(item, cue.fit(item.text).start)
    found = cue.fit(item.text, item.heading)
    item.start, item.end, item.focus = found.start, found.end, found.focus
    item.strength, item.share, item.why = found.strength, found.share, found.reason(name)
    return item


def of_memory(fact: memory.Memory, folder: str | None, day: str) -> Item:
    return Item(fact.shown_path, 1, day, folder, fact.description, _memory_name(fact.path, day))


def add_doubts(viewer: Viewer, items: list[Item]) -> None:
    """Mark the memories that the brief would mark."""
    for item in items:
        if item.path.startswith(f"{memory.directory(item.folder)}/") and not item.remark:
            item.remark = clip(_doubt(viewer, item), 90)


def _doubt(viewer: Viewer, item: Item) -> str:
    facts = [fact for fact in memory.read_memories(viewer, item.folder) if fact.path == item.path]
    # The brief has compared these already.
    if item.folder in (viewer.folder, None):
        scopes = dict.fromkeys([viewer.folder, None])
        briefed = [fact for scope in scopes for fact in memory.read_memories(viewer, scope)]
        for pair in memory_doubts.pairs(viewer.hub, viewer.folder, briefed):
            for one, other in ((pair.older, pair.newer), (pair.newer, pair.older)):
                if pair.is_contradiction and one.path == item.path:
                    return f"CONTRADICTS {other.shown_path}"
    doubt = memory_doubts.doubts(viewer.hub, item.folder, facts).get(item.path)
    return f"RECHECK: {doubt}" if doubt else ""


def _read(viewer: Viewer, db: Connection, passage: int) -> Item | None:
    path, signature, line, day, folder, kind, heading, text = db.execute(ROW, (passage,)).fetchone()
    if kind or path.endswith(INSTRUCTIONS) or files.signature(viewer.hub.path(path)) != signature:
        return None
    if not viewer.sees(folder):
        return None
    folder = None if folder == folders.ROOT else folder
    is_memory = path.startswith(f"{memory.directory(folder)}/") and not path.endswith(memory.INDEX)
    text = _without_front_matter(text) if line == 1 else text
    title = heading.rpartition(" > ")[2]
    if is_entry := path.startswith("journal/"):
        heading = title = _own_words(title)
    # A heading may be all that there is.
    text, title = (_without_scaffolding(path, text), title) if text else (title, "")
    item = Item(path, line, day, folder, text, _memory_name(path, day) if is_memory else "")
    item.heading = heading if is_entry else f"{_file_name(path)} {heading}"
    item.title = "" if is_memory else title
    item.remark = folder if is_entry and folder and folder != viewer.folder else ""
    return item if text.strip() else None


def _own_words(heading: str) -> str:
    """What a journal's heading says beside its time and its folder."""
    _, name, remark = journal_parser.heading(f"## {heading}") or ("", "", heading)
    return remark or (name if " " in name else "")


def narrow(item: Item, at: int) -> None:
    """Cut a list down to the line at an offset, and the indented lines that go on with it."""
    lines, first = item.text.split("\n"), item.text.count("\n", 0, at)
    while first and lines[first][:1] == " ":
        first -= 1
    end = next((at for at in range(first + 1, len(lines)) if lines[at][:1] != " "), len(lines))
    item.line += first
    item.text = item.name = "\n".join(lines[first:end]).removeprefix("- ")


def _without_front_matter(text: str) -> str:
    """The text with its lines in place, but of the front matter only a description that the body lacks."""
    fields, end, body = text.partition("\n---")
    if not (text.startswith("---") and end):
        return text
    values = (
        line[12:].strip(" \"'|>") if line.startswith("description:") else "" for line in fields.split("\n")
    )
    return "\n".join(["" if value in body else value for value in values]) + "\n" + body


def _without_scaffolding(path: str, text: str) -> str:
    """The text with its lines in place, but no comment, link of an index, or item drafted from git."""
    is_index = path.endswith(memory.INDEX)
    starts = ("<!--", f"- {state_sections.DRAFT}", state_sections.DRAFT)
    lines = text.split("\n")
    return "\n".join(
        "" if line.startswith(starts) or (is_index and ".md)" in line) else line for line in lines
    )


def _memory_name(path: str, day: str) -> str:
    return f"{path} {day}"


def _file_name(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]
