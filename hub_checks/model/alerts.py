"""What a feature wants the brief and the doctor to raise, until it replaces its list."""

from __future__ import annotations

import os
import time

from hub_checks.base import config, files
from hub_checks.base.clock import utc
from hub_checks.base.hub import Hub

from . import damage, monitor_files


class Alert:
    """A notice asks for attention; any other alert means that something is broken.

    One with a `path` can end without its feature running again: when that file is gone, when it no longer
    holds `while_text`, or once it holds `until_text`.
    """

    def __init__(
        self,
        text: str,
        folder: str | None = None,
        is_notice: bool = False,
        not_before: float = 0,
        path: str = "",
        while_text: str = "",
        until_text: str = "",
    ) -> None:
        self.text, self.folder, self.is_notice, self.not_before = text, folder, is_notice, not_before
        self.path, self.while_text, self.until_text = path, while_text, until_text

    def is_open(self, hub: Hub) -> bool:
        if self.not_before > time.time() or not os.path.lexists(hub.path(self.path)):
            return False
        try:
            text = files.read_text(hub.path(self.path)) if self.while_text or self.until_text else ""
        except (FileNotFoundError, files.Unreadable):
            return True
        return self.while_text in text and not (self.until_text and self.until_text in text)


def replace(hub: Hub, feature: str, alerts: list[Alert]) -> None:
    if alerts:
        files.write_record(hub.records("alerts", f"{feature}.json"), {"alerts": list(map(vars, alerts))})
    else:
        files.remove(hub.records("alerts", f"{feature}.json"))


def recorded(hub: Hub, feature: str) -> list[Alert]:
    """A list that is damaged gives one alert, which says so."""
    if found := _stored(hub, feature):
        return found
    text = damage.problem(hub, f"alerts/{feature}.json")
    return [Alert(text)] if text else []


def open_alerts(hub: Hub) -> list[Alert]:
    features = [name[:-5] for name in files.list_names(hub.records("alerts")) if name.endswith(".json")]
    found = [*_from_monitors(hub), *map(Alert, damage.problems(hub))]
    found += [alert for feature in sorted({*features, "approvals"}) for alert in _stored(hub, feature)]
    return [alert for alert in found if alert.is_open(hub)]


def _stored(hub: Hub, feature: str) -> list[Alert]:
    record = files.read_record(hub.records("alerts", f"{feature}.json"))
    # Nothing would write this list again before the next request.
    if not record and feature == "approvals" and files.list_names(hub.records("approvals")):
        from . import approvals

        return approvals.notices(hub)
    return [files.from_record(Alert, fields) for fields in record.get("alerts", [])]


def _from_monitors(hub: Hub) -> list[Alert]:
    if not os.path.isdir(hub.path("monitors")) and not monitor_files.candidates(hub):
        return []
    from .monitor_table import ALERT, OK, RAN, SILENT_SECONDS, Row, Table, short_name

    table = Table(hub)
    states = table.states()
    found = [Alert(problem) for problem in table.problems]
    # Monitors that are unknown for one reason, as after a week's holiday, must not fill the brief.
    alike: dict[tuple[str, ...], list[Row]] = {}
    for row in sorted((row for row in states if row.kind != OK), key=lambda row: -row.moment):
        is_apart = row.kind == ALERT or table.snooze_end(row.name) > time.time()
        alike.setdefault((row.name,) if is_apart else (row.folder, row.text), []).append(row)
    for row, *others in alike.values():
        verb = "alerts" if row.kind == ALERT else "is unknown"
        more = f" (and {len(others)} more like it)" if others else ""
        text = (
            f"{row.folder}, monitor {short_name(row.name)} {verb} since {utc(row.moment)}{more}: {row.text}"
        )
        found.append(Alert(text, row.folder, row.kind != ALERT, table.snooze_end(row.name), row.folder))
    values = config.load(hub).values
    ran = table.rows.get((RAN, values.schedule.machine if values else ""))
    if states and ran and ran.clone != hub.clone_id():
        text = (
            f"no word from the monitors on {ran.name} since {utc(ran.moment)}; sync, then check that machine"
        )
        found.append(Alert(text, is_notice=True, not_before=ran.moment + SILENT_SECONDS))
    return found
