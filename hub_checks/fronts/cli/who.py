import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.who import who

from .calls import call_from_shell
from .output import add_json_option, report

EXAMPLE = "bin/hub who"


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    return report(args, who(call_from_shell(hub)))
