import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.messages import inbox

from .calls import call_from_shell
from .output import add_json_option, report

EXAMPLE = "bin/hub inbox --sent"


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--all", action="store_true", help="those that were delivered earlier")
    group.add_argument("--sent", action="store_true", help="yours, each queued, delivered or replied")
    parser.add_argument("-n", type=int, default=20, metavar="N", help="the last N of those (default: 20)")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    code = report(args, inbox(call, "sent" if args.sent else "earlier" if args.all else "new", last=args.n))
    if call.delivery:
        call.delivery.settle()
    return code
