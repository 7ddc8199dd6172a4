import argparse
import collections
import contextlib
import io
import sys
import time

from hub_checks.base import config
from hub_checks.base.clock import utc
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.monitor_table import ALERT, UNKNOWN, Row, Table
from hub_checks.model.notes import typed_times
from hub_checks.model.notes.privacy import Viewer

from .output import add_json_option, parse_with_pytest_args, show

EXAMPLE = "bin/monitor ops/environments; bin/monitor snooze staging.sh 4h"
USAGE = """%(prog)s [FOLDER OR NAME ...] [--dry-run] [--json] [pytest's options, such as -k WORD]
       %(prog)s status [--json]
       %(prog)s snooze NAME UNTIL     (such as 4h, 2d, monday or 2027-03-01; off ends it)"""
NONE_YET = "No monitors. Put a script or a monitor_NAME.py file in a folder's monitors.d/."
parse = parse_with_pytest_args


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="run them, but journal and notify nothing")
    parser.add_argument("--auto", action="store_true", help="for the scheduler: an alert is no failure")
    # xdist's option. Monitors run side by side without it.
    parser.add_argument("-n", "--numprocesses", help=argparse.SUPPRESS)
    add_json_option(parser)
    parser.usage = USAGE


def run(hub: Hub, args: argparse.Namespace) -> int:
    words = args.pytest_args
    if words[:1] == ["snooze"]:
        return _snooze(hub, args, words[1:])
    if words[:1] == ["status"]:
        if words[1:]:
            raise UsageError("status lists every monitor, and takes only --json")
        return _status(hub, args)
    if args.auto and not args.dry_run:
        from hub_checks.flows.scheduling import reminding

        reminding.notify_due(hub)
    return _run(hub, args)


def _run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.checks.monitors.collection import Monitors, describe
    from hub_checks.checks.runner import run_monitors
    from hub_checks.features.monitors import tracking

    monitors = Monitors(hub, is_recorded=not args.dry_run)
    with contextlib.redirect_stdout(io.StringIO() if args.json else sys.stdout):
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


def _shown(hub: Hub, table: Table) -> list[Row]:
    return table.states(Viewer.of_caller(hub))


def _status(hub: Hub, args: argparse.Namespace) -> int:
    table, data, lines = Table(hub), [], []
    for row in sorted(_shown(hub, table), key=lambda row: (row.kind != ALERT, row.kind != UNKNOWN)):
        until = end if (end := table.snooze_end(row.name)) > time.time() else None
        detail = row.text or row.status
        data.append(
            {"monitor": row.name, "state": row.kind, "detail": detail, "since": row.moment, "snoozed": until}
        )
        snoozed = f"; snoozed until {utc(until)}" if until else ""
        lines.append(f"{row.kind.upper():<8}{row.name}: {detail} (since {utc(row.moment)}{snoozed})")
    show(args, data, "\n".join([*table.problems, *lines]) or NONE_YET)
    return 0


def _snooze(hub: Hub, args: argparse.Namespace, words: list[str]) -> int:
    from hub_checks.features.monitors import snooze

    if args.dry_run:
        raise UsageError("--dry-run is only for running monitors")
    if len(words) < 2:
        raise UsageError("say which monitor and until when, such as: bin/monitor snooze staging.sh 4h")
    config.require(hub)
    monitor, when = snooze.choose(_shown(hub, Table(hub)), words[0]), " ".join(words[1:])
    until = None if when == "off" else typed_times.parse(when)
    show(args, {"monitor": monitor.name, "until": until}, snooze.snooze(hub, monitor, until))
    return 0
