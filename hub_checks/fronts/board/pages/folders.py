"""Each folder's state, and the archived folders."""

import time
from collections import Counter

from hub_checks.base import config, defaults
from hub_checks.base.clock import DAY
from hub_checks.model import open_alerts
from hub_checks.model.notes import folders, state

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    states = state.read_states(visit.viewer)
    values = config.load(visit.hub).values
    idle_after = (values.idle_days if values else defaults.IDLE_DAYS) * DAY
    return {
        "states": sorted(states, key=lambda folder_state: -folder_state.updated),
        "idle_before": time.time() - idle_after if idle_after else 0,
        "counts": counts(visit),
        "archived": visit.viewer.list_folders(folders.ARCHIVE),
    }


def counts(visit: Visit) -> dict[str, Counter[str | None]]:
    """How many of Now's items each folder has, by the tag for them. Now's alerts name no folder."""
    found, alerts = visit.status, open_alerts.open_alerts(visit.viewer, with_setup=False)
    broken = [item.folder for item in found.broken] + [
        alert.folder for alert in alerts if not alert.is_notice
    ]
    asking = [item.folder for item in found.needs_you] + [alert.folder for alert in alerts if alert.is_notice]
    return {
        "broken": Counter(broken),
        "for you": Counter(asking),
        "waiting": Counter(item.folder for item in found.waiting),
    }
