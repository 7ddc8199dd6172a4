import argparse
import calendar
import datetime

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.usage import report, rows, uses
from hub_checks.model.index import dates

from .output import add_json_option, show

EXAMPLE = "bin/hub usage --days 30 --by order"
USUAL_DAYS, MOST_DAYS = 7, 3660


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=int, metavar="N", help="how many, with today (default: 7)")
    parser.add_argument("--since", default="", metavar="DAY", help="from that day, in place of --days")
    parser.add_argument("--until", default="", metavar="DAY", help="up to and with that day")
    parser.add_argument(
        "--by",
        action="append",
        metavar="GROUPS",
        help=f"any of {','.join(rows.GROUPS)} (default: {','.join(rows.USUAL_GROUPS)})",
    )
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    (first, last), by = _days(args), _groups(args.by or [])
    found = report.visible(caller.of_command(hub).viewer, report.of_days(hub, first, last))
    nothing = f"No token use is recorded from {first} to {last}. bin/hub sessions import adds past sessions."
    if args.json:
        show(args, [row.as_json() for row in rows.grouped(found, by)], "")
    else:
        show(args, None, rows.table(found, by) if found else nothing)
    # Nothing can be done about a day that was counted before there were prices.
    return 3 if any(use.unknown not in (None, uses.NO_MODEL) for use in found) else 0


def _days(args: argparse.Namespace) -> tuple[str, str]:
    """The first and the last day that are asked for."""
    if args.since and args.days is not None:
        raise UsageError("give --days or --since, not both")
    days = USUAL_DAYS if args.days is None else args.days
    if not 1 <= days <= MOST_DAYS:
        raise UsageError(f"--days takes a number from 1 to {MOST_DAYS}")
    first, last = dates.typed_range(args.since, args.until)
    end = datetime.date.today()
    if last:
        # A month is given as ending on the 31st.
        year, month, day = map(int, last.split("-"))
        end = datetime.date(max(year, 1), month, min(day, calendar.monthrange(year, month)[1]))
    return first or str(datetime.date.fromordinal(max(end.toordinal() - days + 1, 1))), str(end)


def _groups(typed: list[str]) -> tuple[str, ...]:
    names = " ".join(typed).replace(",", " ").lower().split()
    if not set(names) <= set(rows.GROUPS):
        raise UsageError(f"--by takes any of {', '.join(rows.GROUPS)}, with commas between them")
    return tuple(dict.fromkeys(names)) or rows.USUAL_GROUPS
