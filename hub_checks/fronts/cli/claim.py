import argparse
import os
import sys

from hub_checks.base.hub import Hub
from hub_checks.features.peers.claims.holders import DEFAULT_MINUTES

from .output import add_json_option, show

EXAMPLE = 'bin/hub claim db/schema.sql migrations/ --why "Splitting the users table"'


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or directories; with none, the claims are listed")
    add("--why", default="", metavar="TEXT", help="what the others are told")
    add("--minutes", type=int, default=DEFAULT_MINUTES, help="how long (default: %(default)s)")
    add("--intent", action="store_true", help="warn the others, without denying their edits")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.peers import claiming
    from hub_checks.features.peers.claims import edits
    from hub_checks.features.peers.exchange import rounds
    from hub_checks.features.peers.presence import roster

    me = caller.of_command(hub)
    if args.paths:
        text = claiming.claim(hub, me, absolute(args.paths), args.why, not args.intent, args.minutes)
        show(args, {"holder": me.address, "detail": text}, text)
        return 0
    rounds.refresh(hub)
    found = claiming.listing(hub, me.viewer)
    data = [
        {
            "subject": subject,
            "holder": holder.address,
            "since": since,
            "until": until,
            "exclusive": is_exclusive,
        }
        for subject, holder, (since, until, _, is_exclusive) in found
    ]
    lines = [] if args.json else [edits.describe(hub, me.folder, *each) for each in found]
    show(args, data, "\n".join(lines) or "No claims.")
    if caveat := roster.caveat(hub):
        print(caveat, file=sys.stderr)
    return 0


def absolute(paths: list[str]) -> list[str]:
    """A slash at the end stays, since it may be all that says that a new path is a directory."""
    return [os.path.join(os.getcwd(), os.path.expanduser(path)) for path in paths]
