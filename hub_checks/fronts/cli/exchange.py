import argparse

from hub_checks.base.hub import Hub
from hub_checks.features.peers.exchange import rounds
from hub_checks.features.peers.presence import roster

from .output import write

EXAMPLE = "bin/hub exchange"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--while-active", action="store_true", help="for hooks: repeat it while sessions work"
    )
    parser.add_argument("--soon", action="store_true", help="for send: leave it to one that already waits")


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.while_active:
        rounds.while_active(hub)
    elif args.soon:
        rounds.run_soon(hub)
    else:
        rounds.run(hub)
        write(f"Exchanged. Other clones have {len(roster.elsewhere(hub))} live session(s).")
    return 0
