"""How often the background exchange may use the remote.

GitHub advises at most six pushes a minute to a repo. The active clones share four for their reports and two
for new messages.
"""

import time
from typing import NamedTuple

from hub_checks.base import files
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.features.peers import mirror

# Under the silence after which a clone counts as unknown.
LONGEST_GAP_SECONDS = 240
LONGEST_BACK_OFF_SECONDS = 300


class Allowance(NamedTuple):
    name: str
    per_minute: int
    # How many pushes may follow one another with no gap.
    burst: int

    def delay(self, hub: Hub) -> float:
        """The seconds until the next push may go."""
        return max(self._owed(hub) - (self.burst - 1) * self._gap(hub), 0)

    def spend(self, hub: Hub) -> None:
        gap = self._gap(hub)
        owed = min(self._owed(hub) + gap, self.burst * gap)
        files.write_record(self._path(hub), {"pushed": time.time(), "owed": owed})

    def _owed(self, hub: Hub) -> float:
        last = files.read_record(self._path(hub))
        return float(max(last.get("owed", 0) - abs(time.time() - last.get("pushed", 0)), 0))

    def _gap(self, hub: Hub) -> float:
        heard = files.read_record(mirror.path(hub, "clones.json")).values()
        others = [
            clone for clone in heard if clone["sessions"] and is_within(clone["at"], mirror.TRUSTED_SECONDS)
        ]
        return min(60 * (1 + len(others)) / self.per_minute, LONGEST_GAP_SECONDS)

    def _path(self, hub: Hub) -> str:
        return mirror.path(hub, f"pace-{self.name}.json")


REPORTS, MESSAGES = Allowance("reports", 4, 1), Allowance("messages", 2, 3)


def note_success(hub: Hub) -> None:
    files.write_record(mirror.path(hub, "status.json"), {"reached": time.time()})


def note_failure(hub: Hub, error: Exception) -> None:
    last = mirror.status(hub)
    pause = min(2 * last.get("pause", 0) or mirror.INTERVAL_SECONDS - 1, LONGEST_BACK_OFF_SECONDS)
    failure = {"error": str(error), "failed": time.time(), "pause": pause}
    files.write_record(mirror.path(hub, "status.json"), last | failure)


def is_backing_off(hub: Hub) -> bool:
    """Whether to leave the remote alone. The pause doubles with each failure in a row."""
    last = mirror.status(hub)
    return bool(mirror.failure(hub)) and is_within(last.get("failed", 0), last.get("pause", 0))
