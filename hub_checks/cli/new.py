import argparse

from ..core.hub import Hub
from .output import add_json_option, show

EXAMPLE = "bin/new projects/billing"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="projects/NAME or ops/NAME; files that exist are kept")
    parser.add_argument("--private", action="store_true", help="leave it out of other folders' sessions")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    from ..notes import scaffold

    outcomes = {
        path: "created" if is_new else "kept"
        for path, is_new in scaffold.create(hub, args.folder, args.private).items()
    }
    show(args, outcomes, "\n".join(f"{outcome:<8}{path}" for path, outcome in outcomes.items()))
    return 0
