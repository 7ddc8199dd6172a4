import argparse

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.usage import report

from .output import add_json_option, show

EXAMPLE = "bin/hub usage --days 30"
MOST_DAYS = 3660


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=int, default=7, metavar="N", help="how many, with today (default: 7)")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if not 1 <= args.days <= MOST_DAYS:
        raise UsageError(f"--days takes a number from 1 to {MOST_DAYS}")
    rows = report.recent(hub, args.days)
    nothing = f"No token use is recorded for this clone's sessions in the last {args.days} day(s)."
    show(args, [row._asdict() for row in rows], report.table(rows) if rows else nothing)
    return 3 if any(row.unknown for row in rows) else 0
