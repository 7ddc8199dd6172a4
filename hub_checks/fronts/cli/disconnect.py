import argparse

from hub_checks.adapters.hosts import connections, ties
from hub_checks.base.hub import Hub

from .connect import add_targets, named_hosts
from .output import write

EXAMPLE = "bin/hub disconnect gemini"


def configure(parser: argparse.ArgumentParser) -> None:
    add_targets(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if names := named_hosts(args):
        undo = connections.disconnect_browser if args.browser else connections.disconnect
        write("\n".join(undo(hub, names)))
    if args.checkout:
        write(ties.untie(hub, args.checkout))
    return 0
