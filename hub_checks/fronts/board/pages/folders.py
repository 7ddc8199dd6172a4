"""Each folder's state."""

import time

from hub_checks.base import config, defaults
from hub_checks.base.clock import DAY
from hub_checks.model.notes import state

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    states = state.read_states(visit.viewer)
    values = config.load(visit.hub).values
    idle_after = (values.idle_days if values else defaults.IDLE_DAYS) * DAY
    return {
        "states": sorted(states, key=lambda folder_state: -folder_state.updated),
        "idle_before": time.time() - idle_after if idle_after else 0,
    }
