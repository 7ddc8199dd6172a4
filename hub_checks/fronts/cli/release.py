import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.claims import claim

from .calls import call_from_shell
from .output import report

EXAMPLE = "bin/hub release db/schema.sql"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="with none, all of your claims")


def run(hub: Hub, args: argparse.Namespace) -> int:
    return report(args, claim(call_from_shell(hub), args.paths, mode="release"))
