"""Small edits to the notes."""

import os

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.text import named
from hub_checks.features.monitors import snooze as snoozing
from hub_checks.flows.operations import remember
from hub_checks.flows.operations import tidy as tidying_up
from hub_checks.flows.operations.state import set_state
from hub_checks.flows.reports import progress
from hub_checks.flows.reports.screen import Screen
from hub_checks.model.monitor_table import Table
from hub_checks.model.notes import (
    citing,
    folders,
    internal,
    journal,
    memory,
    state,
    state_sections,
    tidying,
    typed_times,
)
from hub_checks.model.notes.memory import Memory

from ..visit import Visit, fingerprint


def add_item(visit: Visit) -> str:
    return set_state(visit, visit.field("section"), [visit.field("text")], folder=visit.field("folder")).text


def tick(visit: Visit) -> str:
    """Move an item from the state to the journal."""
    folder, section = visit.folder(visit.field("folder")), visit.field("section")
    items = (
        item
        for note in state.read_states(visit.viewer, [folder] if folder else [])
        for item in note.items(section)
    )
    item = next((item for item in items if fingerprint(item) == visit.field("seen")), "")
    if not (folder and item):
        raise HubError("that item has changed or gone, so nothing was done")
    # The report quotes the journal, where the item no longer stands under its heading or its mark.
    is_open = progress.is_open_item(Screen(visit.viewer, "tick"), folder, section, item)
    told = set_state(visit, section, remove=[item], folder=visit.field("folder")).text
    verb = {state_sections.BROKEN: "Fixed", state_sections.WAITING: "No longer waiting on"}.get(
        section, "Done"
    )
    entry = f"{verb}: {item}"
    journal.write(visit.hub, folder, entry if is_open else internal.marked(entry))
    return f"{told} The journal has the item."


def correct(visit: Visit) -> str:
    """Save a memory anew. Its earlier text is retired, and not lost."""
    fact, folder = _memory(visit)
    text, description = visit.field("text"), visit.field("description")
    if "[masked: " in text:
        raise HubError(
            "that would save the mask in place of a value", next_step=f"reword it, or edit {fact.path}"
        )
    name = os.path.basename(fact.path).removesuffix(".md")
    gone = [cited for cited in fact.rests_on if not _can_cite(visit, fact, cited)]
    kept = [cited for cited in fact.rests_on if cited not in gone]
    told = remember.remember(visit, name, text, description, kept, supersedes=[fact.path], folder=folder).text
    return f"{told}\nIt no longer rests on {named(gone)}, which is not found here." if gone else told


def forget(visit: Visit) -> str:
    fact, folder = _memory(visit)
    return remember.forget(visit, folder, fact.path).text


def tidy(visit: Visit) -> str:
    found = tidying.findings(visit.viewer, visit.folder(visit.field("folder")))
    return tidying_up.in_words(tidying_up.accept(visit, found, [visit.field("id")]))


def snooze(visit: Visit) -> str:
    monitor = snoozing.choose(Table(visit.hub).states(visit.viewer), visit.field("name"))
    until = None if visit.field("until") == "off" else typed_times.parse(visit.field("until"))
    return snoozing.snooze(visit.hub, monitor, until)


def _can_cite(visit: Visit, fact: Memory, cited: str) -> bool:
    try:
        return bool(citing.cite(visit.viewer, folders.owning(fact.path), [cited], ""))
    except UsageError:
        return False


def _memory(visit: Visit) -> tuple[Memory, str]:
    """The memory that the page showed, and its folder's name."""
    folder = folders.owning(path := visit.field("path"))
    for fact in memory.read_memories(visit.viewer, folder):
        if fact.path == path:
            visit.require_seen(fact.signature)
            return fact, folder or folders.ROOT
    raise HubError("that memory is gone")
