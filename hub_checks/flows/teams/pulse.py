"""What notices that a team's watcher has died or hangs. Without one, no cap holds and nothing is retried."""

import contextlib
import os
import select
import signal
import time
from collections.abc import Callable

from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Team
from hub_checks.model import alerts
from hub_checks.model.alerts import Alert

KIND = "team-unwatched"
# Making a worktree may take ten minutes, and the watcher may wait for that.
HUNG_SECONDS = 900
RENEW_SECONDS, ALARM_SECONDS = 30, 120


def leave_successor(replace: Callable[[], None]) -> Callable[[], None]:
    """Fork a child that calls `replace` when this process ends, and ends it if it hangs.

    Returns what this process must call now and then to show that it does not hang.
    """
    reading, writing = os.pipe()
    watcher = os.getpid()
    if os.fork():
        os.close(reading)
        os.set_blocking(writing, False)
        return lambda: _beat(writing)
    try:
        os.setsid()
        os.close(writing)
        while (is_heard := select.select([reading], [], [], HUNG_SECONDS)[0]) and os.read(reading, 4096):
            pass
        if not is_heard and os.getppid() == watcher:
            os.kill(watcher, signal.SIGKILL)
        time.sleep(1)
        replace()
    finally:
        os._exit(0)


def _beat(descriptor: int) -> None:
    # Raises if the child is gone, after which the alarm still holds.
    with contextlib.suppress(OSError):
        os.write(descriptor, b".")


def alert(team: Team, not_before: float = 0) -> Alert:
    return alerts.new_alert(
        KIND,
        team.id,
        f"Team {team.id} has lost its watcher, so no cap holds and nothing is tried again",
        f"run bin/hub team resume {team.id}, or team stop",
        folder=team.folder,
        not_before=not_before,
    )


def set_alarm(hub: Hub, team: Team, seconds: float = ALARM_SECONDS) -> None:
    """Raise an alert that begins only if this is not called again in time, as after a reboot."""
    alerts.replace(hub, f"team-{team.id}-watcher", [alert(team, time.time() + seconds)])


def clear_alarm(hub: Hub, team: Team) -> None:
    alerts.replace(hub, f"team-{team.id}-watcher", [])
