import argparse
import os

from ..core.hub import Hub
from ..session import finish, registry
from ..sync import exchange

EXAMPLE = "bin/hub finish"


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(hub: Hub, args: argparse.Namespace) -> int:
    registry.retire_dead(hub)
    finish.finish_ended(hub)
    print("Every ended session is written up.")
    if os.environ.get("AGENT_AUTO_SYNC") != "0":
        print(exchange.sync_if_automatic(hub, wait=True).line())
    return 0
