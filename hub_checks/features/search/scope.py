"""Which passages a search may return, as a condition on `passages`."""

from __future__ import annotations

import sqlite3

from hub_checks.model.index import dates
from hub_checks.model.notes.privacy import Viewer

from .repos.listing import SEPARATOR


class Scope:
    def __init__(
        self, viewer: Viewer, directory: str = "", folder: str = "", since: str = "", until: str = ""
    ) -> None:
        self.viewer, self.directory, self.folder = viewer, directory, folder
        self.since, self.until = dates.typed_range(since, until)

    def condition(self, db: sqlite3.Connection) -> tuple[str, list[str]]:
        """The SQL condition for this scope, and its values. Empty when everything is in scope."""
        clauses, values = [], []
        if self.directory:
            # "0" is the character after "/".
            clauses.append(
                "passages.file IN (SELECT id FROM files WHERE path = ? OR (path > ? AND path < ?))"
            )
            values += [self.directory, f"{self.directory}/", f"{self.directory}0"]
        for clause, value in (
            ("instr(char(10) || folder || char(10), char(10) || ? || char(10))", self.folder),
            ("day >= ?", self.since),
            ("day <= ?", self.until),
        ):
            if value:
                clauses.append(clause)
                values.append(value)
        if self.viewer.is_limited():
            named = db.execute("SELECT DISTINCT folder FROM passages WHERE folder IS NOT NULL")
            shown = [owners for (owners,) in named if any(map(self.viewer.sees, owners.split(SEPARATOR)))]
            clauses.append(f"(folder IS NULL OR folder IN ({', '.join('?' * len(shown))}))")
            values += shown
        return " AND ".join(clauses), values
