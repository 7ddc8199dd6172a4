"""How often the background exchange may use the remote.

GitHub advises at most six pushes a minute to a repo. The active clones share four for their reports and two
for new messages.
"""

import time
from typing import NamedTuple

from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.base.records.peers import LAST_EXCHANGE, SPENT, LastExchange, Spent
from hub_checks.features.peers import heard, mirror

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
        SPENT.at(hub, self.name).write(Spent(time.time(), owed))

    def _owed(self, hub: Hub) -> float:
        last = SPENT.at(hub, self.name).read_or_empty()
        return max(last.owed - abs(time.time() - last.pushed), 0)

    def _gap(self, hub: Hub) -> float:
        others = [
            clone
            for clone in heard.clones(hub).values()
            if clone.sessions and is_within(clone.at, heard.TRUSTED_SECONDS)
        ]
        return min(60 * (1 + len(others)) / self.per_minute, LONGEST_GAP_SECONDS)


REPORTS, MESSAGES = Allowance("reports", 4, 1), Allowance("messages", 2, 3)


def note_success(hub: Hub) -> None:
    LAST_EXCHANGE.at(hub).write(LastExchange(reached=time.time()))


def note_failure(hub: Hub, error: Exception) -> None:
    last = heard.last_exchange(hub)
    pause = min(2 * last.pause or mirror.INTERVAL_SECONDS - 1, LONGEST_BACK_OFF_SECONDS)
    LAST_EXCHANGE.at(hub).write(LastExchange(last.reached, str(error), time.time(), pause))


def is_backing_off(hub: Hub) -> bool:
    """Whether to leave the remote alone. The pause doubles with each failure in a row."""
    last = heard.last_exchange(hub)
    return bool(heard.failure(hub)) and is_within(last.failed, last.pause)
