"""Notifications that an Apprise channel did not take, and the notice that says so."""

import contextlib
import time
from collections.abc import Iterator

from hub_checks.base import config
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.notifications import OUTBOX, Backlog
from hub_checks.model import alerts

MOST_WAITING = 50
MOST_SECONDS = 3 * DAY


def read(hub: Hub) -> dict[str, Backlog]:
    return OUTBOX.at(hub).read_or_empty()


@contextlib.contextmanager
def editing(hub: Hub) -> Iterator[dict[str, Backlog]]:
    """Edit the backlogs. Afterwards the limits hold, and the notices match what is left."""
    with OUTBOX.at(hub).edit() as backlogs:
        yield backlogs
        channels, oldest = config.require(hub).notify.apprise, time.time() - MOST_SECONDS
        for name, backlog in list(backlogs.items()):
            fresh = [message for message in backlog.waiting[-MOST_WAITING:] if message[0] > oldest]
            backlog.dropped += len(backlog.waiting) - len(fresh)
            backlog.waiting = fresh
            if name not in channels or not (backlog.waiting or backlog.dropped):
                del backlogs[name]
        alerts.replace(hub, "notify", [_notice(name, backlog) for name, backlog in backlogs.items()])


def _notice(name: str, backlog: Backlog) -> alerts.Alert:
    counts = f"{len(backlog.waiting)} waiting"
    if backlog.dropped:
        counts += f", {backlog.dropped} dropped"
    problem = f"Notifications have not reached {name} ({counts}): {backlog.cause}"
    return alerts.new_alert("notifications-wait", name, problem, is_notice=True)
