"""The five parts as state, alerts, reminders and the journal give them, with no model."""

import itertools
import re
import time

from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions import attention
from hub_checks.model.monitor_table import OK, Table
from hub_checks.model.notes import folders, journal, reminders, state, state_sections
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.state import State

from .layout import BROKEN, LIVE, TASKS, UPCOMING, WAITING, Part
from .title import is_briefing

AHEAD_DAYS = 14
BACK_DAYS = 14
TOP = 5
DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")


def recent_entries(viewer: Viewer) -> list[journal.Entry]:
    """The last days' journal, newest first. Earlier briefings are left out, so that none repeats another."""
    entries = journal.entries_since(journal.newest_first(viewer, []), time.time() - BACK_DAYS * DAY)
    return [entry for entry in entries if not is_briefing(entry)]


def parts(hub: Hub, viewer: Viewer) -> list[Part]:
    now = time.time()
    states = sorted(state.read_states(viewer), key=lambda note: -note.updated)
    broken, notices = attention.hub_problems(viewer)
    dated = reminders.read(viewer, broken)
    broken += [problem for note in states for problem in attention.note_problems(hub, note)]
    alarms = [f"{note.folder}: {item}" for note in states for item in attention.broken_items(note)]
    names = attention.owner_words(hub)
    waits = _items(states, state_sections.WAITING)
    yours = [
        f"{folder}: {item}"
        for folder, item in _in_turns(states, state_sections.WAITING)
        if attention.awaits_owner(item, names)
    ]
    yours += [f"{line} (staged)" for line in _items(states, state_sections.STAGED)]
    due = [
        f"{reminder.folder or folders.ROOT}: {reminder.text}" for reminder in dated if reminder.is_due(now)
    ]
    entries = recent_entries(viewer)
    live = [line for line in _items(states, state_sections.LIVE) if line not in alarms]
    found = {
        LIVE: [*_healthy_monitors(hub, viewer), *_latest(entries, now), *live],
        BROKEN: [*broken, *alarms],
        WAITING: [*yours, *waits, *notices],
        UPCOMING: _upcoming(dated, states, entries, now),
        TASKS: list(
            dict.fromkeys([*due, *_items(states, state_sections.NEXT), *_items(states, state_sections.OPEN)])
        )[:TOP],
    }
    empty = attention.nothing_but(attention.not_understood(states))
    return [
        (f"{title}:" if lines else f"{title}: {empty}", [f"- {line}" for line in dict.fromkeys(lines)])
        for title, lines in found.items()
    ]


def _items(states: list[State], section: str) -> list[str]:
    return [f"{folder}: {item}" for folder, item in _in_turns(states, section)]


def _in_turns(states: list[State], section: str) -> list[tuple[str, str]]:
    """A section's items with their folders. Every folder's first item comes before any folder's second."""
    columns = ([(note.folder, item) for item in note.items(section)] for note in states)
    return [pair for row in itertools.zip_longest(*columns) for pair in row if pair]


def _healthy_monitors(hub: Hub, viewer: Viewer) -> list[str]:
    rows = Table(hub).states(viewer)
    if not rows:
        return []
    return [f"{sum(row.kind == OK for row in rows)} of {len(rows)} monitors were last seen OK"]


def _latest(entries: list[journal.Entry], now: float) -> list[str]:
    fresh = list(journal.entries_since(entries, now - DAY))
    count = f"{len(fresh)} journal {'entry' if len(fresh) == 1 else 'entries'} in the last day"
    notes_first = sorted(fresh or entries[:1], key=lambda entry: entry.is_write_up)
    return [f"{count}; the latest, {entry.folder}: {entry.text}" for entry in notes_first[:1]]


def _upcoming(
    dated: list[reminders.Reminder], states: list[State], entries: list[journal.Entry], now: float
) -> list[str]:
    today, last = (time.strftime("%Y-%m-%d", time.localtime(now + days * DAY)) for days in (0, AHEAD_DAYS))
    found = [
        (reminder.due, f"{reminder.folder or folders.ROOT}: {reminder.text}")
        for reminder in dated
        if reminder.due[:10] <= last
    ]
    lines = [(today, line) for title in state_sections.SECTIONS for line in _items(states, title)]
    notes = [entry for entry in entries if not entry.is_write_up]
    # An entry names its own day for what has happened, as a monitor's timestamp does.
    lines += [(max(today, f"{entry.day}+"), f"{entry.folder}: {entry.text}") for entry in notes]
    for first, line in lines:
        if days := [day for day in DATE.findall(line) if first <= day <= last]:
            found.append((min(days), line))
    return [f"{day}, {line}" for day, line in sorted(found)]
