import argparse
import shlex

from hub_checks.base.hub import Hub
from hub_checks.flows.importing.importer import import_hub

from .output import add_json_option, show

EXAMPLE = "bin/hub import ~/Project/acme-sre"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old_hub", metavar="OLD_HUB", help="it is only read, and its hub.conf is not run")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    report = import_hub(hub, args.old_hub)
    lines = [
        f"Copied {len(report.copied)} files and {len(report.settings)} settings.",
        *(f"To merge by hand: {path}" for path in report.set_aside),
        *(
            f"Ignored by git here; to sync it: git add --force {shlex.quote(path)}"
            for path in report.unsynced
        ),
        *(f"Not imported: {note}" for note in report.not_imported),
        "Look it over with `git status` and bin/doctor, then commit it.",
    ]
    show(args, vars(report), "\n".join(lines))
    return 0
