"""The brief: what a session needs to know first, ranked so that it fits the host's cap."""

from __future__ import annotations

import itertools
import time

from hub_checks.base import config, defaults
from hub_checks.base.clock import DAY, day_of
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip, named, shell_word
from hub_checks.features.guard import grant
from hub_checks.features.orders import listing, queries
from hub_checks.model.notes import (
    access,
    folders,
    instructions,
    journal,
    memory,
    memory_doubts,
    reminders,
    repo_activity,
    state,
    state_sections,
)
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.state import State

from . import attention, last_session, rules
from .page import NEVER, Page

# Ranks. Within one, every folder's first item comes before any folder's second.
BROKEN, OWNER, WAITING, HEADLINE, DOUBT, RECENT, DETAIL, BACKGROUND = range(8)
ATTENTION = "## Needs attention"
# The rank of each of a section's first items, where every folder is shown. The rest are only counted.
SUMMARY_RANKS = {
    state_sections.WAITING: (WAITING,) * 2 + (RECENT,) * 18,
    state_sections.NEXT: (RECENT,) * 5,
    state_sections.LIVE: (DETAIL,) * 5,
    state_sections.OPEN: (DETAIL,) * 5,
}
LINE, OWN_LINE = 240, 1000
ELSEWHERE_IN_FULL = 10
MEMORIES = 25
EMPTY_FOLDERS = 30
ORDERS = 12
JOURNAL_ENTRIES = {True: 5, False: 8}


def brief(hub: Hub, folder: str | None, cap: int | None, from_root: bool, notes: tuple[str, ...] = ()) -> str:
    """The brief for one folder, or with None for the whole hub. Without a cap nothing is cut or left out."""
    return _Brief(hub, folder, Viewer(hub, folder), cap, from_root).render(notes)


def overview_for(hub: Hub, viewer: Viewer, cap: int | None, from_root: bool) -> str:
    """The whole hub, as a folder's session is shown it."""
    return _Brief(hub, None, viewer, cap, from_root).render(())


class _Brief:
    def __init__(
        self, hub: Hub, folder: str | None, viewer: Viewer, cap: int | None, from_root: bool
    ) -> None:
        self.hub, self.folder, self.viewer, self.cap, self.from_root = hub, folder, viewer, cap, from_root
        self.now = time.time()
        self.values = config.load(hub).values
        name = self.values.name if self.values else "hub"
        self.page = Page(f"# Brief for {folder or 'all folders'} · {name} · {day_of(self.now)}")
        self.raised: set[tuple[str, str]] = set()

    def render(self, notes: tuple[str, ...]) -> str:
        hub, folder = self.hub, self.folder
        states = state.read_states(self.viewer)
        problems, notices = attention.hub_problems(self.viewer, with_chores=not self.cap)
        entries = self._journal_entries(problems)
        memories = {
            scope: memory.read_memories(self.viewer, scope) for scope in dict.fromkeys([folder, None])
        }
        problems += [fact.problem for scope in memories.values() for fact in scope if fact.problem]
        problems += [problem for note in states for problem in attention.note_problems(hub, note)]
        scopes = [folder] if folder else [None, *(note.folder for note in states)]
        due = [item for item in reminders.read(self.viewer, problems, list(scopes)) if item.is_due(self.now)]
        orders = self._orders(problems)
        if folder:
            place = folder if self.from_root else hub.path(folder)
            notes = (f"Its ACCESS.md, STATE.md and memory/ are in {place}. Keep its facts there.", *notes)
            for name, path in access.found_elsewhere(hub, folder).items():
                notes = (*notes, f"On this machine {name} is at {path}, whatever ACCESS.md says.")
        notes = (*notes, *rules.of_features(hub, self.from_root))
        if granted := grant.current(hub):
            notes = (*notes, granted.in_words())
        for remark in notes:
            self.page.add(BROKEN, "", remark, "notes")
        last_session.add_to(self.page, self.viewer, folder, WAITING, is_whole=not self.cap)
        self._add_attention(problems, states)
        self._add_reminders(due)
        for index, notice in enumerate(notices):
            self.page.add(
                _nth(OWNER, index), ATTENTION, f"- {self._typed_here(notice)}", "notices", limit=400
            )
        if folder:
            self._add_own_state(states)
        else:
            self._add_all_states(states)
        self._add_orders(orders)
        self._add_journal(entries)
        contradictions = self._contradictions([fact for found in memories.values() for fact in found])
        for scope, found in memories.items():
            self._add_memory(scope, [fact for fact in found if not fact.problem], contradictions)
        words = [hub.command("context", self.from_root), *([shell_word(folder)] if folder else []), "--all"]
        return self.page.render(self.cap, " ".join(words))

    def _typed_here(self, alert: str) -> str:
        return alert if self.from_root else instructions.with_full_commands(self.hub, alert)

    def _add_attention(self, problems: list[str], states: list[State]) -> None:
        for index, problem in enumerate(problems):
            rank = _nth(BROKEN if index < ELSEWHERE_IN_FULL else WAITING, index)
            self.page.add(rank, ATTENTION, f"- BROKEN: {self._typed_here(problem)}", "problems", limit=400)
        words, found = attention.owner_words(self.hub), []
        for note in states:
            for_owner = [
                item for item in note.items(state_sections.WAITING) if attention.awaits_owner(item, words)
            ]
            groups = (
                (BROKEN, "BROKEN", attention.broken_items(note)),
                (OWNER, "Waiting on the owner", for_owner),
                (OWNER, "Staged for the owner", note.items(state_sections.STAGED)),
            )
            for rank, label, items in groups:
                found += [(_nth(rank, index), note.folder, label, item) for index, item in enumerate(items)]
        elsewhere = 0
        for rank, folder, label, item in sorted(found, key=lambda line: line[0]):
            self.raised.add((folder, item))
            # Other folders' troubles come first, but must not crowd a session's own state off the page.
            if self.folder not in (None, folder) and (elsewhere := elsewhere + 1) > ELSEWHERE_IN_FULL:
                rank = _nth(BACKGROUND, elsewhere)
            limit = OWN_LINE if folder == self.folder else LINE + 40
            self.page.add(
                rank, ATTENTION, f"- {label}, {folder}: {item}", "items that need attention", folder, limit
            )

    def _add_reminders(self, due: list[reminders.Reminder]) -> None:
        for index, reminder in enumerate(due):
            done = f"{self.hub.command('remind', self.from_root)} --done {reminder.id}"
            text = clip(reminder.text, LINE if self.cap else None)
            line = f"- Reminder for {reminder.due}, {reminder.folder or folders.ROOT}: {text} (then: {done})"
            self.page.add(_nth(OWNER, index), ATTENTION, line, "reminders", reminder.folder or "")

    def _add_own_state(self, states: list[State]) -> None:
        for note in states:
            if note.folder == self.folder:
                heading = self._heading(note, self._moved_on(note))
                self.page.add(BROKEN, heading, "", "state")
                for title in note.titles():
                    rank = HEADLINE if title in state_sections.SECTIONS else DETAIL
                    for index, item in enumerate(self._remaining(note, title)):
                        self.page.add(
                            _nth(rank, index), heading, f"- {title}: {item}", "state items", limit=OWN_LINE
                        )

    def _add_all_states(self, states: list[State]) -> None:
        idle_after = (self.values.idle_days if self.values else defaults.IDLE_DAYS) * DAY
        idle, empty = list[State](), list[State]()
        for note in sorted(states, key=lambda note: -note.updated):
            is_empty = not any(note.sections.values())
            is_idle = self.cap and 0 < idle_after < self.now - note.updated
            if (is_empty or is_idle) and not (note.problem or self._moved_on(note)):
                (empty if is_empty else idle).append(note)
            elif self.cap and self.page.is_full(self.cap, WAITING):
                self._count_summary(note)
            else:
                self._add_summary(note, self._heading(note, self._moved_on(note)))
        for note in idle:
            counts = [
                f"{len(items)} {title.lower()}"
                for title in (state_sections.OPEN, state_sections.WAITING)
                if (items := note.items(title))
            ]
            line = "; ".join([f"{note.folder}: updated {age(self.now - note.updated)}", *counts])
            heading = f"## Idle ({self.hub.command('context', self.from_root)} FOLDER shows one)"
            self.page.add(DOUBT, heading, f"- {line}", "idle folders", note.folder)
        if empty:
            names = named(sorted(note.folder for note in empty), EMPTY_FOLDERS if self.cap else len(empty))
            self.page.add(DOUBT, "## No state yet", names, "empty folders")

    def _add_summary(self, note: State, heading: str) -> None:
        add, folder = self.page.add, note.folder
        add(HEADLINE, heading, "", "folders", folder)
        others = () if any(map(note.items, state_sections.SECTIONS)) else SUMMARY_RANKS[state_sections.OPEN]
        for title in note.titles():
            ranks = SUMMARY_RANKS.get(title, others)
            for index, item in enumerate(self._remaining(note, title)):
                rank = _nth(ranks[index], index) if index < len(ranks) else NEVER
                add(rank, heading, f"- {title}: {item}", "state items", folder, LINE)

    def _count_summary(self, note: State) -> None:
        """Count a folder that the page has no room for, which spares a look at its checkouts."""
        self.page.leave_out("folders", note.folder, 1)
        count = sum(len(self._remaining(note, title)) for title in note.sections)
        self.page.leave_out("state items", note.folder, count)

    def _remaining(self, note: State, title: str) -> list[str]:
        return [item for item in note.items(title) if (note.folder, item) not in self.raised]

    def _heading(self, note: State, moved_on: str) -> str:
        status = "state unreadable" if note.problem else f"updated {age(self.now - note.updated)}"
        return f"## {note.folder} ({status}{moved_on})"

    def _moved_on(self, note: State) -> str:
        ahead = [] if note.problem else repo_activity.newer_commits(self.hub, note.folder, note.updated)
        return f"; state may be stale: {clip(', '.join(ahead), 200)}" if ahead else ""

    def _orders(self, problems: list[str]) -> list[listing.Lane]:
        lanes, problems[:0] = queries.lanes(self.hub, self.viewer, self.folder, with_every_row=not self.cap)
        return lanes

    def _add_orders(self, lanes: list[listing.Lane]) -> None:
        heading = f"## Orders ({self.hub.command('hub', self.from_root)} order show ID, then take and done)"
        rows = sorted((row for lane in lanes for row in lane["rows"]), key=listing.urgency)
        for index, row in enumerate(rows):
            is_shown = index < ORDERS or not self.cap
            rank = _nth(HEADLINE if self.folder else RECENT, index) if is_shown else NEVER
            text = f"- {listing.line(row, with_need=True)}" if is_shown else ""
            self.page.add(rank, heading, text, "orders", row["folder"], LINE)
        for lane in lanes:
            self.page.leave_out("orders", lane["folder"], lane["count"] - len(lane["rows"]))

    def _journal_entries(self, problems: list[str]) -> list[journal.Entry]:
        timeline = journal.newest_first(self.viewer, problems, self.folder, with_write_ups=False)
        return list(itertools.islice(timeline, JOURNAL_ENTRIES[bool(self.folder)]))

    def _add_journal(self, entries: list[journal.Entry]) -> None:
        heading = "## Latest journal entries (all are in journal/)"
        for index, entry in reversed(list(enumerate(entries))):
            line = f"- {entry.day} {entry.clock} {entry.folder}: {entry.text}"
            self.page.add(
                _nth(WAITING if index < 2 else DETAIL, index), heading, line, "journal entries", limit=320
            )

    def _contradictions(self, memories: list[memory.Memory]) -> dict[str, str]:
        """The mark of each memory that another contradicts, by its key."""
        marks = {}
        for pair in memory_doubts.pairs(self.hub, self.folder, memories, is_hurried=bool(self.cap)):
            for one, other, when in ((pair.older, pair.newer, "later"), (pair.newer, pair.older, "earlier")):
                if pair.is_contradiction:
                    name = other.shown_path.removeprefix(f"{one.shown_path.rpartition('/')[0]}/")
                    name = name if one.written == other.written else f"the {when} {name}"
                    marks[one.key] = f"; CONTRADICTS {name}"
        if marks:
            self._advise_tidy("## Open contradiction", "Check which memory below holds, and retire the other")
        if count := memory_doubts.uncompared(self.hub, self.folder, memories):
            self._advise_tidy("## Not checked yet", f"To look for contradictions in {count} more memories")
        return marks

    def _advise_tidy(self, heading: str, advice: str) -> None:
        tidy = f"{self.hub.command('hub', self.from_root)} tidy {shell_word(self.folder or folders.ROOT)}"
        self.page.add(DOUBT, heading, f"{advice}: {tidy}", "memories")

    def _add_memory(
        self, scope: str | None, memories: list[memory.Memory], contradictions: dict[str, str]
    ) -> None:
        doubts = memory_doubts.doubts(self.hub, scope, memories, is_hurried=bool(self.cap))
        heading = f"## Memory in {memory.directory(scope)}/"
        ranked = sorted(memories, key=lambda fact: (fact.key not in contradictions, fact.path not in doubts))
        for index, fact in enumerate(ranked):
            mark = contradictions.get(fact.key, "")
            if doubt := doubts.get(fact.path):
                mark += f"; RECHECK: {clip(doubt, 160)}"
            rank = _nth(DOUBT if mark else BACKGROUND if index < MEMORIES else NEVER, index)
            name = fact.shown_path[len(memory.directory(scope)) + 1 :]
            label = f"{name} ({age(self.now - fact.written)}{mark})"
            self.page.add(rank, heading, f"- {label}: {fact.description}", "memories", limit=LINE + len(mark))


def _nth(rank: int, index: int) -> float:
    return rank + 1 - 1 / (index + 1)
