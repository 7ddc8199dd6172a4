"""The jobs: when and where each runs, and what this clone has recorded of them."""

from __future__ import annotations

import contextlib
import math
import os
import re
from typing import TYPE_CHECKING

from hub_checks.adapters.scheduler import Entry
from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine
from hub_checks.base.records.schedule import INSTALLED, LAST_RUN, RUNNING, Installation, Run
from hub_checks.features.comms import hours
from hub_checks.features.monitors import discovery
from hub_checks.features.monitors.monitor import LARGEST, MOST_WITH_SSH

if TYPE_CHECKING:
    from hub_checks.base.config_schema import Config

BRIEFING, MONITOR, SYNC, COMMS, TICKETS = NAMES = ("briefing", "monitor", "sync", "comms", "tickets")
# Sync comes after the monitors, to push what they journaled.
MINUTES = {MONITOR: (5, 35), SYNC: (15, 45), COMMS: hours.TICK_MINUTES, TICKETS: tuple(range(3, 60, 5))}
OK, FAILED, UNKNOWN, SKIPPED = "ok", "failed", "unknown", "skipped"
SPARE_SECONDS = 120
# Parametrized monitors cannot be counted from outside, so any set gets this long.
LEAST_MONITOR_SECONDS = 1500


def error_file(hub: Hub, job: str) -> str:
    """Where the scheduler puts the runner's own errors. Not in .local, which may be deleted."""
    return hub.records("schedule", f"{job}.err")


def clear_errors(hub: Hub, job: str) -> None:
    """Empty the job's error file in place, since the scheduler may have it open."""
    with contextlib.suppress(FileNotFoundError):
        os.truncate(error_file(hub, job), 0)


def installation(hub: Hub) -> Installation | None:
    return INSTALLED.at(hub).read()


def own_installation(hub: Hub) -> Installation | None:
    """The installation, unless it came along in a copy of another clone."""
    found = installation(hub)
    return found if found and (found.root == hub.root or found.clone == hub.clone_id()) else None


def last_run(hub: Hub, job: str) -> Run | None:
    run = LAST_RUN.at(hub, job).read()
    if run and run.result == RUNNING and not _is_alive(run):
        run.result, run.summary, run.failures = FAILED, "it was cut off before its end", run.failures + 1
    return run


def _is_alive(run: Run) -> bool:
    import psutil  # `status` seldom needs it.

    try:
        # After a restart, another process may have its number.
        return psutil.Process(run.pid).create_time() < run.started + SPARE_SECONDS
    # On macOS, psutil raises SystemError for some processes of other users.
    except (psutil.Error, SystemError):
        return False


def names(values: Config | None) -> list[str]:
    """The jobs worth showing: a hub hears nothing of one that it has not turned on."""
    is_on = {
        COMMS: values and hours.is_on(values),
        TICKETS: values and (values.tickets.repos or values.orders.pull_requests),
    }
    return [job for job in NAMES if is_on.get(job, True)]


def why_not_here(values: Config, job: str) -> str:
    """Why a job does not run here. Empty for a job that belongs on this machine."""
    if job == SYNC:
        return "" if values.sync.auto else "sync.auto is off"
    if job not in names(values):
        return "the comms desk is off" if job == COMMS else "tickets.repos and orders.pull_requests are empty"
    if is_this_machine(machine := values.schedule.machine):
        return ""
    return f"it runs on {machine}" if machine else "schedule.machine names no machine"


def entries(hub: Hub, values: Config) -> list[Entry]:
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", hub.root + hub.records()):
        raise HubError(
            "the hub's path holds a newline or another character that is not text", next_step="rename it"
        )
    hour, minute = map(int, values.briefing.time.split(":"))
    return [
        Entry(
            job,
            hub.path("bin", "hub"),
            ("schedule", "run", job),
            error_file(hub, job),
            MINUTES.get(job, (minute,)),
            hour if job == BRIEFING else None,
        )
        for job in NAMES
        if not why_not_here(values, job)
    ]


def time_limit(hub: Hub, job: str) -> float:
    """The seconds after which a job is ended. They lie past its own limits, so only one that hangs is."""
    values = config.require(hub)
    if job == BRIEFING:
        return values.briefing.timeout + SPARE_SECONDS
    if job == COMMS:
        return hours.TICK_SECONDS - SPARE_SECONDS
    if job == TICKETS:
        # It runs an order's checks before each pull request. The next pass goes on where this one was ended.
        return 4 * values.orders.timeout + 5 * SPARE_SECONDS
    if job == SYNC:
        # Three tries, each a fetch and a push of four times its length.
        return 16 * values.sync.timeout + 5 * SPARE_SECONDS
    return _monitors_limit(hub, values)


def _monitors_limit(hub: Hub, values: Config) -> float:
    found = discovery.find(hub)
    uses_ssh = [
        monitor.uses_ssh
        for monitor in found
        for _ in discovery.HAS_TESTS.findall(monitor.source) or [monitor]
    ]
    waves = math.ceil(max(len(uses_ssh) / values.monitors.parallel, sum(uses_ssh) / MOST_WITH_SSH)) + 1
    # A monitor may ask for a limit of its own.
    asked = (
        int(number) for monitor in found for number in re.findall(r"timeout\W+(\d{1,4})", monitor.source)
    )
    longest = max([values.monitors.timeout, *(min(number, LARGEST["timeout"]) for number in asked)])
    return max(waves * longest + SPARE_SECONDS, LEAST_MONITOR_SECONDS)
