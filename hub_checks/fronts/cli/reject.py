import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.approvals import reject

from .calls import call_from_shell
from .output import report

EXAMPLE = 'bin/hub reject a-3fa91c07d2 --why "Not before the release"'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="from bin/hub approvals")
    parser.add_argument("--why", default="", metavar="TEXT")


def run(hub: Hub, args: argparse.Namespace) -> int:
    return report(args, reject(call_from_shell(hub), args.id, args.why))
