import argparse
import calendar
import datetime

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.usage import report, rows, silent_clones, spreadsheet, uses
from hub_checks.model.index import dates

from . import commands, usage_budgets
from .output import add_json_option, show, warn, write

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
    parser.add_argument("--hours", action="store_true", help="show your active time, in place of tokens")
    parser.add_argument("--budgets", action="store_true", help="show only how much of each budget is spent")
    parser.add_argument("--csv", action="store_true", help="print CSV for a spreadsheet")
    add_json_option(parser)
    # For --all, which has had every hub take in its sessions already.
    parser.add_argument("--alone", action="store_true", help=argparse.SUPPRESS)
    change, words = parser.add_mutually_exclusive_group(), ("FOLDER", "TIME")
    change.add_argument("--add", nargs=2, metavar=words, help="add hours: 14:00-15:30 or 1h30m (owner only)")
    change.add_argument("--remove", nargs=2, metavar=words, help="take hours out (owner only)")
    parser.add_argument("--day", default="", metavar="DAY", help="of that correction (default: today)")
    parser.add_argument("--note", default="", metavar="TEXT", help="what that correction is for")


def run(hub: Hub, args: argparse.Namespace) -> int:
    _check(args)
    (first, last), by = _days(args), _groups(args.by or [])
    if args.add or args.remove:
        return int(commands.module("usage_hours").correct(hub, args))
    if args.budgets:
        return usage_budgets.run(hub, args)
    # It may be tomorrow already where another clone is.
    until = last if args.until else str(datetime.date.today() + datetime.timedelta(1))
    if args.hours:
        return int(commands.module("usage_hours").run(hub, args, first, until))
    found = report.visible(caller.of_command(hub).viewer, report.of_all_clones(hub, first, until))
    nothing = f"No token use is recorded from {first} to {last}. bin/hub sessions import adds past sessions."
    if args.json:
        show(args, [row.as_json() for row in rows.grouped(found, by)], "")
    elif args.csv:
        data = [row.as_json() for row in rows.grouped(found, by)]
        write(spreadsheet.as_csv([*by, *rows.Row._fields[1:]], data), end="")
    else:
        show(args, None, (rows.table(found, by) if found else nothing) + usage_budgets.text(hub))
    for problem in (problems := silent_clones.warnings(hub, first, until)):
        warn(problem)
    # Nothing can be done about a day that was counted before there were prices.
    return 3 if problems or any(use.unknown not in (None, uses.NO_MODEL) for use in found) else 0


def run_anywhere(args: argparse.Namespace) -> int:
    """With --all."""
    _check(args)
    _days(args)
    by = _groups(args.by or [])
    options = {"days": args.days, "since": args.since, "until": args.until, "by": args.by and ",".join(by)}
    words = [f"--{name}={value}" for name, value in options.items() if value]
    return int(commands.module("usage_everywhere").run(args, words, by))


def _check(args: argparse.Namespace) -> None:
    is_correction = args.add or args.remove
    if args.csv and args.json:
        raise UsageError("give --csv or --json, not both")
    others = ("all", "hours", "csv", "since", "until", "days", "by", "add", "remove")
    if args.budgets and any(getattr(args, name, None) for name in others):
        raise UsageError("--budgets shows how this hub's budgets stand now, and takes only --json")
    if args.hours and args.by:
        raise UsageError("hours are shown by day, person and folder", next_step="leave out --by")
    if (args.day or args.note) and not is_correction:
        raise UsageError("--day and --note go with --add or --remove", next_step="see --since and --until")
    if is_correction and (
        getattr(args, "all", False) or args.csv or args.since or args.until or args.days or args.by
    ):
        raise UsageError("a correction is for one hub and one day, and takes only --day and --note")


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
