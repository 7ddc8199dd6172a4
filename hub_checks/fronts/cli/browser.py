import argparse

from hub_checks.adapters.hosts import browser
from hub_checks.base.hub import Hub

EXAMPLE = "bin/hub connect claude --browser   # the client then runs this by itself"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since this command takes no options."""


def run(hub: Hub, args: argparse.Namespace) -> int:
    browser.become_server(hub)
    return 0
