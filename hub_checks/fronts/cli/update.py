import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.updating.update import Request, update

from .new_runtime import hand_over_to_setup
from .output import add_json_option, show

EXAMPLE = "bin/hub update --from ~/src/agent-hub"
RUNTIME = ".hub/hub_checks/"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", metavar="PATH_OR_URL", help="where the template is from now on"
    )
    parser.add_argument(
        "-r", "--ref", help="a template commit or tag; the default is the newest tag, or HEAD"
    )
    parser.add_argument(
        "-d", "--data", action="append", default=[], metavar="KEY=VALUE", help="change an answer"
    )
    parser.add_argument("--prefer", choices=["mine", "template"], help="whose lines win where both changed")
    parser.add_argument("--dry-run", action="store_true", help="list what would change")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    changed = update(hub, Request(args.source, args.ref, args.data, args.prefer, args.dry_run))
    heading = "Would update:" if args.dry_run else "Updated and committed:"
    lines = [path for path in changed if not path.startswith(RUNTIME)]
    if count := len(changed) - len(lines):
        lines.append(f"the runtime: {count} file(s) in {RUNTIME}")
    show(args, changed, "\n  ".join([heading, *lines]) if changed else "Already up to date.")
    if changed and not args.dry_run:
        hand_over_to_setup(hub)
    return 0
