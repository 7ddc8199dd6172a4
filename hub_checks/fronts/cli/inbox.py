import argparse
import sys

from hub_checks.base.hub import Hub

from .output import add_json_option, show

EXAMPLE = "bin/hub inbox --sent"


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--all", action="store_true", help="those that were delivered earlier")
    group.add_argument("--sent", action="store_true", help="yours, each queued, delivered or replied")
    parser.add_argument("-n", type=int, default=20, metavar="N", help="the last N of those (default: 20)")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.peers import messaging
    from hub_checks.features.peers.exchange import rounds
    from hub_checks.features.peers.presence import roster

    me = caller.of_command(hub)
    rounds.refresh(hub)
    if caveat := roster.caveat(hub):
        print(caveat, file=sys.stderr)
    if args.all or args.sent:
        found = messaging.history(hub, me, args.sent)[-max(args.n, 1) :]
        show(args, found, "\n".join(map(messaging.describe, found)) or "No messages.")
        return 0
    delivery = messaging.delivery_for(hub, me)
    text = delivery.take(messaging.INBOX_CHARACTERS)
    show(args, delivery.taken, text or "No new messages.")
    sys.stdout.flush()
    delivery.settle()
    return 0
