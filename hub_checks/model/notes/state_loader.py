"""Reading a STATE.md that has changed, for `state` to keep."""

from __future__ import annotations

import zlib

from hub_checks.base import files, git
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub

from .ages import written_at
from .masking import read_note
from .privacy import Viewer
from .state_parser import parse
from .state_sections import FILE, State


def load(hub: Hub, earlier: dict[str, State | None]) -> list[State]:
    """The state of each folder, given what it was when it was last read."""
    times = written_at(hub, [f"{folder}/{FILE}" for folder in earlier])
    return [_read(hub, folder, times.get(f"{folder}/{FILE}", 0.0), earlier[folder]) for folder in earlier]


def hash_lines(state: State) -> list[str]:
    """A short checksum of each of its lines."""
    return [f"{zlib.crc32(line.encode()):x}" for line in state.lines()]


def _read(hub: Hub, folder: str, changed: float, earlier: State | None) -> State:
    state = State(folder)
    try:
        state.sections, state.declared = parse(read_note(Viewer.of_owner(hub), f"{folder}/{FILE}"))
    except FileNotFoundError:
        state.problem = f"{folder}/{FILE} is missing; bin/new {folder} makes one"
    except files.Unreadable as error:
        state.problem = f"{folder}/{FILE} {error.cause}"
    else:
        state.changed = changed
        state.updated = _updated(hub, state, earlier)
    state.line_hashes = " ".join(hash_lines(state))
    return state


def _updated(hub: Hub, state: State, earlier: State | None) -> float:
    if state.declared is None or state.changed < state.declared + 2 * DAY:
        return state.changed
    # The file is younger than it says: either it was copied here, or someone forgot the line.
    if earlier and earlier.declared == state.declared:
        return earlier.updated if earlier.changed == state.changed else state.changed
    if not earlier and _edited_after_its_date_line(hub, state.folder):
        return state.changed
    return state.declared + DAY - 1


def _edited_after_its_date_line(hub: Hub, folder: str) -> bool:
    path = f"{folder}/{FILE}"
    diff = git.glean(hub.root, "diff", "--no-ext-diff", "-U0", "HEAD", "--", path) or git.glean(
        hub.root, "log", "-1", "--format=", "--no-ext-diff", "-U0", "--", path
    )
    return bool(diff) and not any(
        line[:1] == "+" and "updated" in line[:24].lower() for line in str(diff).split("\n")
    )
