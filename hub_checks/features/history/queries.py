"""Listing the past sessions that a viewer is shown."""

from __future__ import annotations

from hub_checks.base import schema
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.model.index import dates, sessions
from hub_checks.model.notes.privacy import Viewer

from . import index, retention
from .summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

COLUMNS = ", ".join(f"sessions.{name}" for name in schema.field_names(Summary))


class Scope:
    """Which sessions are wanted. `folder` is `hub` for main sessions, and `without` a session's id."""

    def __init__(
        self,
        viewer: Viewer,
        folder: str = "",
        host: str = "",
        since: str = "",
        until: str = "",
        without: str = "",
    ) -> None:
        self.viewer, self.hub = viewer, viewer.hub
        since, until = dates.typed_range(since, until)
        self.clauses: list[str] = []
        self.values: list[str] = []
        for clause, value in (
            ("instr(char(10) || sessions.folders || char(10), char(10) || ? || char(10))", folder),
            ("sessions.host = ?", host),
            ("date(sessions.ended, 'unixepoch') >= ?", since),
            ("date(sessions.started, 'unixepoch') <= ?", until),
            ("sessions.session != ?", without),
        ):
            if value:
                self.clauses.append(clause)
                self.values.append(value)

    def is_everything(self) -> bool:
        return not self.clauses and not self.viewer.is_limited()

    def condition(self, db: sqlite3.Connection) -> str:
        """The SQL condition on `sessions`, which takes `values`."""
        return " AND ".join([sessions.shown(self.viewer, db, "sessions.id"), *self.clauses])


def listed(scope: Scope) -> list[Summary]:
    """The sessions, latest first. A copy that added nothing to its original is left out."""
    return _matching(scope, "steps > 0")


def find(viewer: Viewer, typed: str) -> Summary:
    """The session whose id is, or starts with, what was typed."""
    is_possible = typed and typed.isprintable()
    found = _matching(Scope(viewer), "substr(session, 1, ?) = ?", len(typed), typed) if is_possible else []
    found = [summary for summary in found if summary.session == typed] or found
    if not found:
        raise HubError(f"no past session {typed}", next_step="bin/hub sessions list shows them")
    if len(ids := sorted({summary.session for summary in found})) > 1:
        raise UsageError(f"{typed} could be {named(ids)}", next_step="give more of the id")
    return found[0]


def summary_of(row: Sequence[object]) -> Summary:
    """The summary in a row of COLUMNS."""
    cells = dict(zip(schema.field_names(Summary), row, strict=True))
    return schema.decode(cells | {"folders": str(cells["folders"]).splitlines()}, Summary)


def why_none(hub: Hub) -> str:
    """Why the archive holds no session at all. Empty if it holds one."""
    if index.use(hub, lambda db: db.execute("SELECT 1 FROM sessions").fetchone()):
        return ""
    return retention.why_off(hub) or "No session is archived yet; bin/hub sessions import looks for them."


def damaged_files(hub: Hub) -> list[str]:
    rows = index.use(hub, lambda db: db.execute("SELECT name FROM files WHERE is_damaged").fetchall())
    return [sessions.archive_path(hub, name) for (name,) in rows]


def _matching(scope: Scope, clause: str, *values: object) -> list[Summary]:
    def select(db: sqlite3.Connection) -> list[Summary]:
        sql = f"SELECT {COLUMNS} FROM sessions WHERE {scope.condition(db)} AND {clause} ORDER BY ended DESC"
        return list(map(summary_of, db.execute(sql, [*scope.values, *values])))

    return index.use(scope.hub, select)
