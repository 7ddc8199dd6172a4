"""What has gone stale in a folder's notes, each with the change that would mend it. None deletes a memory."""

import difflib
import functools
import os
import time
import zlib
from collections.abc import Callable, Iterator

from hub_checks.base import config, defaults, files, fresh_edits
from hub_checks.base.clock import DAY, day_of
from hub_checks.base.errors import HubError
from hub_checks.base.text import age, clip
from hub_checks.model.statements import comparing, parser

from . import (
    access,
    citing,
    following,
    forgetting,
    markdown,
    memory,
    memory_doubts,
    memory_index,
    repo_activity,
    state,
    state_editor,
    state_sections,
    writable,
)
from .masking import read_note
from .memory import Memory
from .privacy import Viewer

CONTRADICTION, DUPLICATE, SUPERSEDED = "contradiction", "duplicate", "superseded"
DEAD, MOVED, RECHECK, STALE = "dead citation", "moved citation", "changed code", "stale state"


class Finding:
    """With a `diff`, `accept` makes that change. Without one, only a person can tell what is right."""

    def __init__(
        self, kind: str, path: str, text: str, diff: str = "", accept: Callable[[], object] | None = None
    ) -> None:
        self.kind, self.path, self.text, self.diff, self.accept = kind, path, text, diff, accept
        # It changes with the diff, so that what is accepted is what was read.
        self.id = f"{zlib.crc32(f'{kind} {path} {diff}'.encode(errors='replace')):08x}"[:6] if diff else ""


def findings(viewer: Viewer, folder: str | None) -> list[Finding]:
    return list(_Folder(viewer, folder).findings())


class _Folder:
    def __init__(self, viewer: Viewer, folder: str | None) -> None:
        self.viewer, self.hub, self.folder = viewer, viewer.hub, folder
        self.memories, self.outdated = memory.read_all(viewer, folder)
        self.shared = memory.read_memories(viewer, None) if folder else []
        self.index = f"{memory.directory(folder)}/{memory.INDEX}"
        self.retiring: set[str] = set()

    def findings(self) -> Iterator[Finding]:
        for fact in self.outdated:
            yield self._retirement(SUPERSEDED, fact, "is marked as superseded")
        yield from self._pairs()
        yield from self._citations()
        yield from self._dead_links()
        for note in state.read_states(self.viewer, [self.folder] if self.folder else []):
            yield from self._outdated_items(note)
            yield from self._old_state(note)

    def _pairs(self) -> Iterator[Finding]:
        found = memory_doubts.pairs(self.hub, self.folder, self.memories + self.shared, is_hurried=False)
        for pair in sorted(found, key=lambda pair: -pair.newer.written):
            old, new = pair.older, pair.newer
            if (old in self.shared and new in self.shared) or self.retiring & {old.path, new.path}:
                continue
            if pair.is_contradiction:
                said = _against(pair.older_clause, new.shown_path, pair.newer_clause)
                # A memory that errs in a detail may be right in the rest.
                is_clear = old.written < new.written and pair.older_clause in old.gist.partition("\n")[0]
                yield self._retirement(CONTRADICTION, old, said, is_clear)
            else:
                spare, kept = sorted(
                    (old, new),
                    key=lambda fact: (fact in self.shared, fact.path != self.index, self._size(fact)),
                )
                yield self._retirement(DUPLICATE, spare, f"says the same as {kept.shown_path}")

    def _size(self, fact: Memory) -> int:
        return len(read_note(self.viewer, fact.path))

    def _retirement(self, kind: str, fact: Memory, why: str, is_clear: bool = True) -> Finding:
        if not is_clear or fact in self.shared or fact.path == self.index or fact.path != fact.shown_path:
            return Finding(kind, fact.shown_path, why)
        self.retiring.add(fact.path)
        target = forgetting.retired_paths(self.hub, self.folder, [fact.path])[fact.path]
        diff = _diff(fact.path, read_note(self.viewer, fact.path), "", f"(kept as {target})")
        return Finding(kind, fact.path, why, diff, functools.partial(self._retire, fact.path))

    def _retire(self, path: str) -> None:
        with writable.lock(self.hub):
            earlier = forgetting.predecessors(self.hub, self.folder, [path])
            forgetting.retire_all(self.hub, self.folder, [*earlier, path])

    def _citations(self) -> Iterator[Finding]:
        current = [fact for fact in self.memories if fact.path not in self.retiring]
        resting = memory_doubts.supports(self.hub, self.folder, current, is_hurried=False)
        for fact in current:
            odd = [
                one
                for one in resting.get(fact.path, [])
                if one.trouble or (fact.rests_on and one.now != one.cited)
            ]
            if not odd:
                continue
            troubles = {one.trouble for one in odd}
            kind = RECHECK if following.CHANGED in troubles else DEAD if following.GONE in troubles else MOVED
            said = "cites " + "; ".join(
                f"{one.now}, {one.trouble}" if one.trouble else f"{one.cited}, which is now {one.now}"
                for one in odd
            )
            if kind == DEAD and (absent := self._absent_repos()):
                yield Finding(kind, fact.shown_path, f"{said}, but {absent[0]} is not checked out here")
            elif kind == RECHECK or not fact.rests_on:
                # Any edit would clear the mark, though nobody has looked.
                yield Finding(kind, fact.shown_path, f"{said}; check the fact, then edit or supersede it")
            else:
                changes = {one.cited: "" if one.trouble else one.now for one in odd}
                yield self._edit(kind, fact.path, said, functools.partial(citing.recited, changes))

    def _absent_repos(self) -> list[str]:
        rows = access.all_repos(self.hub)
        return [
            repo.name if self.viewer.sees(folder) else "a repo"
            for folder, repo in rows
            if self.folder in (None, folder) and not access.checkout(self.hub, repo)
        ]

    def _dead_links(self) -> Iterator[Finding]:
        try:
            lines = markdown.lines(read_note(self.viewer, self.index))
        except (FileNotFoundError, files.Unreadable):
            return
        linked = (
            name
            for line, in_code in lines
            if not in_code and "](" in line
            for name in memory_index.targets(line)
        )
        for name in dict.fromkeys(linked):
            if "://" not in name and not os.path.lexists(self.hub.path(os.path.dirname(self.index), name)):
                change = functools.partial(memory_index.unlisted, name=name)
                yield self._edit(DEAD, self.index, f"lists {name}, which is gone", change)

    def _edit(self, kind: str, path: str, why: str, change: Callable[[str], str]) -> Finding:
        def accept() -> None:
            with writable.lock(self.hub):
                own = writable.own_path(self.hub, path)
                fresh_edits.mark(self.hub, own)
                files.write_atomic(own, change(writable.read_exactly(own)))

        text = read_note(self.viewer, path)
        return Finding(kind, path, why, _diff(path, text, change(text)), accept)

    def _outdated_items(self, note: state.State) -> Iterator[Finding]:
        """What is said to be live, though a later memory says otherwise."""
        facts = [
            fact for fact in self.memories if fact.written > note.updated and fact.path not in self.retiring
        ]
        later = {fact.shown_path: parser.read(fact.gist, fact.name) for fact in facts}
        path, live = f"{note.folder}/{state.FILE}", state_sections.LIVE
        for item in note.items(live) if later else ():
            said = parser.read(item)
            verdicts = (
                (name, comparing.of_texts(said, text, with_hints=False)) for name, text in later.items()
            )
            for name, (kind, _, clause) in verdicts:
                if kind == comparing.CHANGED:
                    why = _against(item, name, clause)
                    yield self._without_item(path, item, why)
                    break

    def _without_item(self, path: str, item: str, why: str) -> Finding:
        today = day_of(time.time())
        try:
            return self._edit(
                STALE,
                path,
                why,
                lambda text: state_editor.edited(text, state_sections.LIVE, [], [item], today),
            )
        except HubError:
            return Finding(STALE, path, why)

    def _old_state(self, note: state.State) -> Iterator[Finding]:
        values, since = config.load(self.hub).values, time.time() - note.updated
        reasons = repo_activity.newer_commits(self.hub, note.folder, note.updated)
        is_idle = 0 < (values.idle_days if values else defaults.IDLE_DAYS) * DAY < since
        if (is_idle or reasons) and (
            count := sum(len(note.items(title)) for title in state_sections.SECTIONS)
        ):
            said = ", and ".join([f"was updated {age(since)}", *reasons])
            yield Finding(
                STALE,
                f"{note.folder}/{state.FILE}",
                f"{said}; check its {count} item(s), or archive the folder",
            )


def _against(clause: str, other: str, other_clause: str) -> str:
    return f'says "{clip(clause, 160)}", but {other} says "{clip(other_clause, 160)}"'


def _diff(path: str, before: str, after: str, new_name: str = "") -> str:
    lines = difflib.unified_diff(
        before.splitlines(), after.splitlines(), path, new_name or path, n=1, lineterm=""
    )
    return "\n".join(lines)
