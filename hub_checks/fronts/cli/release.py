import argparse

from hub_checks.base.hub import Hub

from .claim import absolute

EXAMPLE = "bin/hub release db/schema.sql"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="with none, all of your claims")


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.peers import claiming

    print(claiming.release(hub, caller.of_command(hub), absolute(args.paths)))
    return 0
