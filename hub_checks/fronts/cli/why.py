import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.why import why

from .calls import call_from_shell
from .output import add_json_option, report

EXAMPLE = "bin/hub why src/pool.py:42"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="PATH, PATH:LINE, PATH:FIRST-LAST or a commit")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    return report(args, why(call_from_shell(hub), args.target))
