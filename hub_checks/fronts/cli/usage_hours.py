"""`usage --hours`, and the owner's corrections."""

import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.adapters.system import owner
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.features.usage import silent_clones, spreadsheet
from hub_checks.features.usage.hours import correcting, sheets, timesheet
from hub_checks.flows import totals
from hub_checks.model.notes import folders
from hub_checks.model.notes.folder_lookup import resolve_folder

from .output import aside, show, warn, write


def run(hub: Hub, args: argparse.Namespace, first: str, last: str) -> int:
    problems = totals.catch_up(hub, with_other_hubs=not args.alone)
    problems += silent_clones.warnings(hub, first, last)
    rows = timesheet.between(caller.of_command(hub).viewer, first, last)
    data = list(map(sheets.as_data, rows))
    if args.csv:
        write(spreadsheet.as_csv(sheets.Data.__struct_fields__, data), end="")
        aside(sheets.FOOTNOTE)
    else:
        show(args, data, f"{sheets.table(rows)}\n\n{sheets.FOOTNOTE}" if rows else sheets.nothing(first))
    for problem in problems:
        warn(problem)
    return 3 if problems else 0


def correct(hub: Hub, args: argparse.Namespace) -> int:
    owner.require_terminal(correcting.ACTION)
    config.refuse_newer_format(hub)
    name, typed = args.add or args.remove
    folder = folders.archived(hub, name) or resolve_folder(hub, name) or folders.ROOT
    correction = correcting.plan(hub, "add" if args.add else "remove", folder, args.day, typed, args.note)
    for problem in totals.catch_up(hub, with_other_hubs=True):
        warn(problem)
    changes = correcting.make(hub, correction)
    show(args, {"changes": changes.split("\n")}, "Corrected. Other clones have it after the next sync.")
    return 0
