"""Every alert that is open now: the features' own, the monitors', and one for each damaged record."""

import os
import time

from hub_checks.base import config, files
from hub_checks.base.clock import utc
from hub_checks.base.hub import Hub

from . import alerts, damage, monitor_files
from .alerts import Alert, new_alert

APPROVALS = "approvals"


def open_alerts(hub: Hub) -> list[Alert]:
    features = [name[:-5] for name in files.list_names(hub.records("alerts")) if name.endswith(".json")]
    found = [*_from_monitors(hub), *damage.problems(hub)]
    for feature in sorted({*features, APPROVALS}):
        found += approval_notices(hub) if feature == APPROVALS else alerts.stored(hub, feature)
    return [alert for alert in found if alert.is_open(hub)]


def approval_notices(hub: Hub) -> list[Alert]:
    """One for each waiting action. A lost list is made anew, since only the next request would write it."""
    if (found := alerts.stored(hub, APPROVALS)) or not files.list_names(hub.records("approvals")):
        return found
    from . import approvals

    return approvals.notices(hub)


def _from_monitors(hub: Hub) -> list[Alert]:
    if not os.path.isdir(hub.path("monitors")) and not monitor_files.candidates(hub):
        return []
    from .monitor_table import ALERT, OK, RAN, SILENT_SECONDS, Row, Table, short_name

    table = Table(hub)
    states = table.states()
    found = [new_alert("monitor-table", "monitors", problem) for problem in table.problems]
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
        found.append(
            new_alert(
                "monitor-alert" if row.kind == ALERT else "monitor-unknown",
                row.name,
                text,
                folder=row.folder,
                is_notice=row.kind != ALERT,
                not_before=table.snooze_end(row.name),
                path=row.folder,
            )
        )
    values = config.load(hub).values
    ran = table.rows.get((RAN, values.schedule.machine if values else ""))
    if states and ran and ran.clone != hub.clone_id():
        found.append(
            new_alert(
                "monitors-silent",
                ran.name,
                f"no word from the monitors on {ran.name} since {utc(ran.moment)}",
                "sync, then check that machine",
                is_notice=True,
                not_before=ran.moment + SILENT_SECONDS,
            )
        )
    return found
