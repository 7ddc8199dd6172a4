import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.creating.setup import set_up

from .catalog import FOLLOW
from .main import run_unlisted
from .output import write

EXAMPLE = "bin/setup"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(hub: Hub, args: argparse.Namespace) -> int:
    def say(line: str) -> None:
        if not args.quiet:
            write(line)

    set_up(hub, say)
    run_unlisted(hub, FOLLOW, [])
    say("Ready. bin/doctor shows what this machine lacks.")
    return 0
