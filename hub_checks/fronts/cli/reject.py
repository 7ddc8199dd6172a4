import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub

EXAMPLE = 'bin/hub reject a-3fa91c07d2 --why "Not before the release"'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="from bin/hub approvals")
    parser.add_argument("--why", default="", metavar="TEXT")


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.flows import approving

    print(approving.reject(hub, caller.of_command(hub), args.id, args.why))
    return 0
