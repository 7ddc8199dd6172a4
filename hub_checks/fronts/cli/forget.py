import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.remember import forget

from .calls import call_from_shell
from .output import report

EXAMPLE = "bin/hub forget ops/environments staging-nodes"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="a folder, or hub for the root")
    parser.add_argument("name", help="the memory's file, as the brief names it")


def run(hub: Hub, args: argparse.Namespace) -> int:
    return report(args, forget(call_from_shell(hub), args.folder, args.name))
