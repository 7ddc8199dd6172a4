"""`bin/monitor`, when it runs the monitors."""

import argparse
import collections

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.checks.monitors.collection import Monitors, describe
from hub_checks.checks.runner import run_monitors
from hub_checks.features.monitors import tracking
from hub_checks.flows.scheduling import reminding
from hub_checks.model.monitor_table import ALERT, UNKNOWN

from .monitor import NONE_YET
from .output import show
from .pytest_runs import quiet_for_json


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.dry_run or not args.auto:
        return _run_monitors(hub, args)
    # Only the scheduled run needs what starts teams.
    from hub_checks.flows.unattended import routine_runs

    reminding.notify_due(hub)
    try:
        return _run_monitors(hub, args)
    finally:
        # After the monitors, so that an alert starts its routine at once.
        routine_runs.run_due(hub)


def _run_monitors(hub: Hub, args: argparse.Namespace) -> int:
    monitors = Monitors(hub, is_recorded=not args.dry_run)
    with quiet_for_json(args):
        code = run_monitors(hub, args.pytest_args, monitors)
    if monitors.error:
        raise monitors.error
    if monitors.readings is None:  # Listed only, interrupted, or given a wrong option.
        return code
    if monitors.found and not monitors.readings:
        raise UsageError("no monitor was selected")
    rows = list(map(describe, monitors.readings))
    counts = collections.Counter(sorted(row["state"] for row in rows))
    if args.json or args.auto or not rows:
        show(args, rows, ", ".join(f"{count} {state}" for state, count in counts.items()) or NONE_YET)
    if args.auto:
        tracking.beat(hub)
        return 0
    return 1 if counts[ALERT] else 3 if counts[UNKNOWN] else 0
