import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.creating.setup import is_set_up, set_up
from hub_checks.model.notes import access

from .catalog import FOLLOW
from .connect_offer import offer
from .main import run_unlisted
from .output import write

EXAMPLE = "bin/setup"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(hub: Hub, args: argparse.Namespace) -> int:
    def say(line: str) -> None:
        if not args.quiet:
            write(line)

    is_first_time = not is_set_up(hub)
    set_up(hub, say)
    run_unlisted(hub, FOLLOW, [])
    if not args.quiet:
        offer(hub, access.all_repos(hub), may_ask=is_first_time)
    say("Ready. bin/doctor shows what this machine lacks.")
    return 0
