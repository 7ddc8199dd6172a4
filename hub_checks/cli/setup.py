import argparse
import functools

from ..core.hub import Hub

EXAMPLE = "bin/setup"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(hub: Hub, args: argparse.Namespace) -> int:
    from ..upkeep.setup import set_up

    say = (lambda _: None) if args.quiet else functools.partial(print, flush=True)
    set_up(hub, say)
    say("Ready. bin/doctor shows what this machine lacks.")
    return 0
