"""Notifications that an Apprise channel did not take, and the notice that says so."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from hub_checks.base import config, files
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.model import alerts

MOST_WAITING = 50
MOST_SECONDS = 3 * DAY


@dataclass
class Backlog:
    """One channel's. A message is its time, title and text, and the oldest comes first."""

    cause: str = ""
    failed_at: float = 0
    dropped: int = 0
    waiting: list[tuple[float, str, str]] = field(default_factory=list)

    def note_failure(self, cause: str) -> None:
        self.cause, self.failed_at = cause, time.time()


def read(hub: Hub) -> dict[str, Backlog]:
    return {
        name: files.from_record(Backlog, fields) for name, fields in files.read_record(_path(hub)).items()
    }


@contextlib.contextmanager
def editing(hub: Hub) -> Iterator[dict[str, Backlog]]:
    """Afterwards the limits hold, and the notices match what is left."""
    with hub.lock("outbox"):
        backlogs = read(hub)
        yield backlogs
        for backlog in backlogs.values():
            fresh = [each for each in backlog.waiting[-MOST_WAITING:] if each[0] > time.time() - MOST_SECONDS]
            backlog.dropped += len(backlog.waiting) - len(fresh)
            backlog.waiting = fresh
        channels = config.require(hub).notify.apprise
        left = {name: each for name, each in backlogs.items() if name in channels}
        left = {name: each for name, each in left.items() if each.waiting or each.dropped}
        files.write_record(_path(hub), {name: asdict(each) for name, each in left.items()})
        alerts.replace(hub, "notify", [_notice(name, each) for name, each in left.items()])


def _notice(name: str, backlog: Backlog) -> alerts.Alert:
    counts = f"{len(backlog.waiting)} waiting"
    if backlog.dropped:
        counts += f", {backlog.dropped} dropped"
    return alerts.Alert(f"Notifications have not reached {name} ({counts}): {backlog.cause}", is_notice=True)


def _path(hub: Hub) -> str:
    return hub.records("outbox.json")
