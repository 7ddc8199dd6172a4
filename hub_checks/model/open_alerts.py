"""Every alert that is open now: the features' own, the monitors', and one for each damaged record."""

import time

from hub_checks.base import config, files, venv
from hub_checks.base.clock import utc
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

from . import alerts, damage
from .alerts import Alert, new_alert
from .monitor_table import ALERT, OK, RAN, SILENT_SECONDS, Row, Table, short_name
from .notes import folders
from .notes.privacy import Viewer

APPROVALS, DAMAGE, SETUP = "approvals", "damage", "setup"


def open_alerts(viewer: Viewer, with_setup: bool = True) -> list[Alert]:
    """The open alerts that the viewer is shown, masked. The doctor has checks of its own for the setup."""
    raised = by_feature(viewer)
    return [alert for feature in raised if with_setup or feature != SETUP for alert in raised[feature]]


def by_feature(viewer: Viewer) -> dict[str, list[Alert]]:
    """As `open_alerts`, under the name of the feature that raised each."""
    hub = viewer.hub
    features = [name[:-5] for name in files.list_names(hub.records("alerts")) if name.endswith(".json")]
    raised = {
        SETUP: _from_setup(viewer),
        "monitor-table": _from_monitors(viewer),
        DAMAGE: damage.problems(hub),
    }
    for feature in sorted({*features, APPROVALS}):
        raised[feature] = _from_approvals(hub) if feature == APPROVALS else alerts.stored(hub, feature)
    shown = {
        feature: [alert for alert in found if viewer.sees(alert.folder) and alert.is_open(hub)]
        for feature, found in raised.items()
    }
    every = [alert for found in shown.values() for alert in found]
    for alert, text in zip(every, masked_all(hub, [alert.text for alert in every]), strict=True):
        # The text ends with the step, unless that held a secret.
        alert.text, alert.next_step = text, alert.next_step if text.endswith(alert.next_step) else ""
    return shown


def _from_setup(viewer: Viewer) -> list[Alert]:
    """What is wrong with the settings, the libraries and the folders' names."""
    hub, found = viewer.hub, []
    if error := config.load(hub).error:
        found.append(new_alert("bad-settings", config.FILE, error))
    elif viewer.folder and (doubt := viewer.private.doubt):
        found.append(new_alert("privacy-unknown", config.FILE, f"other folders are not shown, since {doubt}"))
    if not error and not venv.is_current(hub):
        found.append(
            new_alert("old-libraries", "", "the hub's libraries are not up to date", "run bin/setup")
        )
    elif not error and venv.has_moved(hub):
        problem = "the hub has moved, and connected clients do not find it"
        found.append(new_alert("hub-moved", "", problem, "run bin/setup"))
    return found + [new_alert("folder-name", "", problem) for problem in folders.name_problems(hub)]


def _from_approvals(hub: Hub) -> list[Alert]:
    """One for each waiting or failed action. A lost list is made anew, as only a request would write it."""
    found = alerts.stored(hub, APPROVALS)
    is_lost = not found and files.list_names(hub.records("approvals"))
    if not is_lost and not files.list_names(hub.records("approved")):
        return found
    from . import approvals

    return approvals.failures(hub) + (approvals.notices(hub) if is_lost else found)


def _from_monitors(viewer: Viewer) -> list[Alert]:
    hub = viewer.hub
    table = Table(hub)
    states = table.states(viewer)
    found = [new_alert("monitor-table", "monitors", problem) for problem in table.problems]
    # Monitors that are unknown for one reason, as after a week's holiday, must not fill the brief.
    alike: dict[tuple[str, ...], list[Row]] = {}
    for row in sorted((row for row in states if row.kind != OK), key=lambda row: -row.at):
        is_apart = row.kind == ALERT or table.snooze_end(row.name) > time.time()
        alike.setdefault((row.name,) if is_apart else (row.folder, row.text), []).append(row)
    for row, *others in alike.values():
        verb = "alerts" if row.kind == ALERT else "is unknown"
        more = f" (and {len(others)} more like it)" if others else ""
        text = f"{row.folder}, monitor {short_name(row.name)} {verb} since {utc(row.at)}{more}: {row.text}"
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
                f"no word from the monitors on {ran.name} since {utc(ran.at)}",
                "sync, then check that machine",
                is_notice=True,
                not_before=ran.at + SILENT_SECONDS,
            )
        )
    return found
