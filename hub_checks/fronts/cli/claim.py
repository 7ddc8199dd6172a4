import argparse

from hub_checks.base.hub import Hub
from hub_checks.features.peers.claims.holders import DEFAULT_MINUTES
from hub_checks.flows.operations.claims import claim, list_claims

from .calls import call_from_shell
from .output import add_json_option, report

EXAMPLE = 'bin/hub claim db/schema.sql migrations/ --why "Splitting the users table"'


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or directories; with none, the claims are listed")
    add("--why", default="", metavar="TEXT", help="what the others are told")
    add("--minutes", type=int, default=DEFAULT_MINUTES, help="how long (default: %(default)s)")
    add("--intent", action="store_true", help="warn the others, without denying their edits")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    if not args.paths:
        return report(args, list_claims(call))
    return report(
        args, claim(call, args.paths, args.why, args.minutes, "intent" if args.intent else "exclusive")
    )
