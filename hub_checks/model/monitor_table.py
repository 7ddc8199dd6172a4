"""What the monitors last found, in monitors/<clone>.tsv, so that an alert reaches every clone's brief.

A clone writes only its own file, so two never conflict. For each subject the newest row of any clone counts.
"""

from __future__ import annotations

import os
import time

from hub_checks.base import files
from hub_checks.base.clock import DAY, HOUR, day_of
from hub_checks.base.hub import Hub
from hub_checks.base.records.monitors import FAILURES
from hub_checks.base.text import printable
from hub_checks.scanner.cached import masked_all

from . import monitor_files
from .notes.privacy import Viewer

DIRECTORY = "monitors"
OK, ALERT, UNKNOWN, GONE = "ok", "alert", "unknown", "gone"
SNOOZE, RAN = "snooze", "ran"
STATES = (OK, ALERT, UNKNOWN, GONE)
LONGEST_SNOOZE_DAYS = 90
MAX_BYTES = 5_000_000
# A run that changes nothing is recorded twice a day.
HEARTBEAT_SECONDS, SILENT_SECONDS = 12 * HOUR, 36 * HOUR
NEVER_RAN = "it has never run; run bin/monitor"
OFFLINE = "this machine is offline"


class Row:
    """One line of a table.

    `at` is when a state began, a snooze ends, or the machine `name` last ran the monitors.
    """

    def __init__(self, kind: str, name: str, at: float, status: str = "", text: str = "") -> None:
        self.kind, self.name, self.at, self.status, self.text = kind, name, int(at), status, text
        # `written` only orders the rows, and may be ahead of every clock. `ran` is when the monitor last ran.
        self.written, self.ran, self.clone = 0, 0, ""

    @property
    def folder(self) -> str:
        return "/".join(self.name.split("/")[:2])

    @property
    def subject(self) -> tuple[str, str]:
        return "state" if self.kind in STATES else self.kind, self.name


class Table:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.problems: list[str] = []
        self.every = [row for name in files.list_names(hub.path(DIRECTORY)) for row in self._read(name)]
        self.rows = {row.subject: row for row in sorted(self.every, key=lambda row: row.written)}
        self.changed = False

    def states(self, viewer: Viewer) -> list[Row]:
        """How each monitor that the viewer is shown stands now.

        One that never ran is unknown, and so is an OK that is in doubt.
        """
        present = monitor_files.candidates(self.hub)
        paths = dict(zip(map(printable, masked_all(self.hub, present)), present, strict=True))
        waiting, rows = monitor_files.Waiting(self.hub), self.recorded_states()
        offline = own.offline if (own := FAILURES.at(self.hub).read()) else []
        has_run = {row.name.partition("::")[0] for row in rows}
        for at, row in enumerate(rows):
            file = row.name.partition("::")[0]
            is_gone = file not in paths and file not in waiting.paths
            is_offline = row.name in offline and row.clone == self.hub.clone_id()
            if row.kind == OK and (doubt := waiting.doubt(file) or _doubt(row, is_gone, is_offline)):
                rows[at] = Row(UNKNOWN, row.name, row.ran, UNKNOWN, doubt)
        rows += [
            Row(UNKNOWN, name, os.lstat(self.hub.path(path)).st_mtime, UNKNOWN, NEVER_RAN)
            for name, path in paths.items()
            if name not in has_run and monitor_files.is_surely_a_monitor(self.hub, path)
        ]
        return [row for row in rows if viewer.sees(row.folder)]

    def recorded_states(self) -> list[Row]:
        """What each monitor last found, however long ago."""
        return [row for _, row in sorted(self.rows.items()) if row.kind in (OK, ALERT, UNKNOWN)]

    def state(self, name: str) -> Row | None:
        row = self.rows.get(("state", name))
        return row if row and row.kind != GONE else None

    def time_of(self, kind: str, name: str) -> int:
        row = self.rows.get((kind, name))
        return row.at if row else 0

    def snooze_end(self, name: str) -> int:
        """0 without a snooze. One that ends too far ahead was set by a wrong clock, and is over."""
        end = self.time_of(SNOOZE, name)
        return end if end <= time.time() + LONGEST_SNOOZE_DAYS * DAY + 2 * HOUR else 1

    def put(self, row: Row) -> None:
        earlier = self.rows.get(row.subject)
        # Later than the row that it replaces, whatever the other machine's clock said.
        row.written = max(int(time.time()), earlier.written + 1 if earlier else 0)
        row.ran, row.clone = int(time.time()), self.hub.clone_id()
        self.rows[row.subject], self.changed = row, True

    def save(self) -> None:
        """Write this clone's rows, if any has changed.

        Call it under the lock that was held while the table was read.
        """
        if not self.changed:
            return
        own = self.hub.clone_id()
        elsewhere = {row.subject for row in self.every if row.clone != own}
        lines = [
            f"{row.written}\t{row.kind}\t{row.name}\t{row.at}\t{row.status}\t{row.text}\t{row.ran}\n"
            for subject, row in sorted(self.rows.items())
            if row.clone == own and (row.kind != GONE or subject in elsewhere)
        ]
        files.write_atomic(self.hub.path(DIRECTORY, f"{own}.tsv"), "".join(lines))

    def _read(self, name: str) -> list[Row]:
        if not name.endswith(".tsv"):
            return []
        try:
            text = files.read_text(self.hub.path(DIRECTORY, name), limit=MAX_BYTES)
        except FileNotFoundError:
            return []
        except files.Unreadable as error:
            self.problems.append(f"{DIRECTORY}/{name} {error.cause}")
            return []
        rows = []
        for line in filter(None, text.split("\n")):
            # An editor may have trimmed the empty cells at the end.
            written, kind, monitor, at, status, detail, ran = [*line.split("\t"), *[""] * 6][:7]
            ran = ran or written
            if not all(number.isdecimal() and len(number) < 12 for number in (written, at, ran)):
                self.problems.append(f"{DIRECTORY}/{name} is damaged; delete it, then run bin/monitor")
                break
            row = Row(kind, monitor, int(at), status, detail)
            row.written, row.ran, row.clone = int(written), int(ran), name.removesuffix(".tsv")
            rows.append(row)
        shown = iter(
            masked_all(self.hub, [cell for row in rows for cell in (row.name, row.status, row.text)])
        )
        for row in rows:
            row.name, row.status, row.text = next(shown), next(shown), next(shown)
        return rows


def _doubt(row: Row, is_gone: bool, is_offline: bool) -> str:
    """Why the OK in this row may no longer hold."""
    if is_gone:
        return "its file is gone; bin/monitor takes it off the list"
    if is_offline:
        return OFFLINE
    if row.ran > time.time() + HEARTBEAT_SECONDS:
        return "its last run is dated in the future; check that machine's clock, then run bin/monitor"
    if row.ran < time.time() - SILENT_SECONDS:
        return f"it last ran on {day_of(row.ran)}; run bin/monitor, and see bin/schedule status"
    return ""


def short_name(name: str) -> str:
    return name.partition("/monitors.d/")[2]
