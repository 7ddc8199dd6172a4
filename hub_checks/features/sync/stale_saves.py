"""Putting back what arrived from another clone, after an editor has saved an older copy of the note.

Such a save undoes everything that changed since some arrival, and has an edit of its own.
"""

import itertools
import re
import time
from collections import Counter
from collections.abc import Iterator

from hub_checks.base import fresh_edits, git, objects
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import STALE_SAVES, StaleSave
from hub_checks.base.schema import Struct
from hub_checks.model import alerts
from hub_checks.model.notes import folders, state_parser
from hub_checks.scanner.display import safe

from . import item_merge, kinds, moves, removals, work_tree

FEATURE = "stale-saves"
OPEN_SECONDS = 3 * DAY
REFLOG_ENTRIES = 500
MOST_COMPARED = 200
REWORDED = 0.75
WORD = re.compile(r"\w+")
# Only its first letters, so that "cert renewal" is known for "renew the certificate".
STEM = re.compile(r"\b(?!(?:the|an?)\b)(?:\w*\d\w*|\w{1,4})")
# How the reflog names a step that brought other clones' work.
ARRIVAL = re.compile(r"sync$|pull|merge|notes from")


class _Arrival(Struct):
    """`before` and `after` name a note's versions to git."""

    at: float
    before: str
    after: str


def put_back(hub: Hub, changes: objects.Changes) -> bool:
    """Restore what an editor's stale save took out, before `changes` are committed.

    Returns whether a file was changed.
    """
    edited = {
        path: (old, new)
        for path, (old, new) in changes.items()
        if old and new and old[0] == new[0] == objects.PLAIN and path.lower().endswith(kinds.TEXT)
        if path.partition("/")[0] not in kinds.RECORDS
    }
    earlier = STALE_SAVES.at(hub).read_or_empty()
    saves = {path: save for path, save in earlier.items() if time.time() - save.at < OPEN_SECONDS}
    steps = _recent_arrivals(hub) if edited else []
    data = moves.read_small(hub.root, itertools.chain(*edited.values())) if steps else {}
    has_changed = False
    for path, (old, new) in edited.items():
        committed, saved = data.get(old[1]), data.get(new[1])
        if committed is None or saved is None or not _lines(committed) - _lines(saved):
            continue
        arrivals = [_Arrival(step.at, f"{step.before}:{path}", f"{step.after}:{path}") for step in steps]
        # The editor still holds what it saved last time.
        arrivals += [_Arrival(saves[path].at, saves[path].saved, old[1])] if path in saves else []
        unseen, seen = list[bytes](), list[bytes]()
        for base, arrived in _undone_to(hub, arrivals, committed, saved):
            (seen if fresh_edits.saw_any(hub, hub.path(path), arrived) else unseen).append(base)
        if not unseen and (not seen or fresh_edits.is_last_write(hub, hub.path(path))):
            continue
        saves.pop(path, None)
        stale = [base for base in unseen if _is_surely_stale(_lines(base), _lines(committed), _lines(saved))]
        if stale:
            work_tree.change(hub, path, stale[0], committed)
            saves[path], has_changed = StaleSave(new[1], time.time()), True
        else:
            removals.offer(hub, {path: (old, new)}, "a save dropped another clone's latest lines")
    if saves != earlier:
        STALE_SAVES.at(hub).write(saves)
        alerts.replace(hub, FEATURE, [_notice(path) for path in saves])
    return has_changed


def _notice(path: str) -> alerts.Alert:
    return alerts.new_alert(
        "stale-save",
        safe(path),
        safe(f"an old copy of {path} was saved, so another clone's newer lines were put back"),
        "reload it, and remove them again if you meant to",
        folder=folders.owning(path),
        is_notice=True,
    )


def _recent_arrivals(hub: Hub) -> list[_Arrival]:
    """The recent steps that brought other clones' work, oldest first, with commits for versions."""
    options = ("--walk-reflogs", f"--max-count={REFLOG_ENTRIES}", "--date=unix", "--format=%H %gd %gs")
    rows = [row.split(" ", 2) for row in git.paths(hub.root, "log", *options, "HEAD", "--")]
    arrivals = [
        _Arrival(int(selector.removeprefix("HEAD@{").removesuffix("}")), before[0], commit)
        for (commit, selector, reason), before in itertools.pairwise(rows)
        if ARRIVAL.match(reason)
    ]
    return [arrival for arrival in reversed(arrivals) if time.time() - arrival.at < OPEN_SECONDS]


def _undone_to(
    hub: Hub, arrivals: list[_Arrival], committed: bytes, saved: bytes
) -> Iterator[tuple[bytes, Counter[str]]]:
    """The version before each arrival that the save has wholly undone, and the lines that it brought."""
    found = objects.describe(hub.root, (name for step in arrivals for name in (step.before, step.after)))
    pairs = [
        (found[arrival.before][0], found[arrival.after][0])
        for arrival in arrivals
        if arrival.before in found
        and arrival.after in found
        and found[arrival.before] != found[arrival.after]
    ]
    data = moves.read_small(hub.root, ((objects.PLAIN, oid) for pair in pairs for oid in pair))
    now, after_save = _lines(committed), _lines(saved)
    for before, after in (pair for pair in pairs if data.keys() >= set(pair)):
        then = _lines(data[before])
        added, replaced = now - then, then - now
        arrived = added & (_lines(data[after]) - then)
        if not arrived or not added <= now - after_save:
            continue
        is_ticked_off = _most_kept(added, after_save - now - then, WORD) == 1
        if is_ticked_off or any(item_merge.CLASH in line for line in added):
            continue
        # Replacing the lines that another clone had just replaced is how a note is kept current.
        if added.total() > replaced.total() or replaced & (after_save - now):
            yield data[before], arrived


def _is_surely_stale(base: Counter[str], committed: Counter[str], saved: Counter[str]) -> bool:
    """Otherwise it may as well be a plain removal, or a change to the new line."""
    is_old_text_back = base - committed <= saved
    return is_old_text_back and saved != base and _most_kept(committed - base, saved - base, STEM) < REWORDED


def _most_kept(dropped: Counter[str], written: Counter[str], word: re.Pattern[str]) -> float:
    """The largest share of a dropped line's words that live on in a new one."""
    old, new = (
        [set(word.findall(line.casefold())) for line in itertools.islice(lines, MOST_COMPARED)]
        for lines in (dropped, written)
    )
    return max((len(words & others) / len(words) for words in old if words for others in new), default=0)


def _lines(data: bytes) -> Counter[str]:
    lines = (line.strip() for line in data.decode("utf-8-sig", "replace").splitlines())
    return Counter(line for line in lines if line and state_parser.declared_day(line) is None)
