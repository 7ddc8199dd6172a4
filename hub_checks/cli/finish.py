import argparse

from ..core.hub import Hub
from ..session import finish, registry

EXAMPLE = "bin/hub finish"


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(hub: Hub, args: argparse.Namespace) -> int:
    registry.retire_dead(hub)
    finish.finish_ended(hub)
    print("Every ended session is written up.")
    return 0
