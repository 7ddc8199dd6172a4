import argparse
import time

from hub_checks.base.clock import utc
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model import monitor_history
from hub_checks.model.monitor_table import ALERT, UNKNOWN, Table
from hub_checks.model.notes.privacy import Viewer

from .output import add_json_option, show
from .pytest_runs import parse_with_pytest_args

EXAMPLE = "bin/monitor ops/environments; bin/monitor snooze staging.sh 4h"
USAGE = """%(prog)s [FOLDER OR NAME ...] [--dry-run] [--json] [pytest's options, such as -k WORD]
       %(prog)s status [--json]
       %(prog)s snooze NAME UNTIL     (such as 4h, 2d, monday or 2027-03-01; off ends it)"""
NONE_YET = "No monitors. Put a script or a monitor_NAME.py file in a folder's monitors.d/."
RUN_IN = {"run": "monitor_run", "snooze": "monitor_snooze"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="run them, but journal and notify nothing")
    parser.add_argument("--auto", action="store_true", help="for the scheduler: an alert is no failure")
    # xdist's option. Monitors run side by side without it.
    parser.add_argument("-n", "--numprocesses", help=argparse.SUPPRESS)
    add_json_option(parser)
    parser.usage = USAGE


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args = parse_with_pytest_args(parser, words)
    args.action = args.pytest_args[0] if args.pytest_args[:1] in (["snooze"], ["status"]) else "run"
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    """List the monitors' states."""
    if args.pytest_args[1:]:
        raise UsageError("status lists every monitor, and takes only --json")
    table, data, lines = Table(hub), [], []
    rows = table.states(Viewer.of_caller(hub))
    unsteady = monitor_history.unsteady(hub, rows)
    for row in sorted(rows, key=lambda row: (row.kind != ALERT, row.kind != UNKNOWN)):
        until = end if (end := table.snooze_end(row.name)) > time.time() else None
        word, detail = unsteady.get(row.name, (row.kind, row.text or row.status))
        data.append(
            {"monitor": row.name, "state": row.kind, "detail": detail, "since": row.at, "snoozed": until}
        )
        snoozed = f"; snoozed until {utc(until)}" if until else ""
        lines.append(f"{word.upper():<7} {row.name}: {detail} (since {utc(row.at)}{snoozed})")
    show(args, data, "\n".join([*table.problems, *lines]) or NONE_YET)
    return 0
