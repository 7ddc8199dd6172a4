import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.state import set_state

from .calls import call_from_shell
from .output import report

EXAMPLE = 'bin/hub state projects/app Live --add "Staging runs build 42." --remove "build 41"'


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder")
    add("section", help='Broken, Live, Staged, Open, "Waiting on", Next, or another that the file has')
    add("--add", action="append", default=[], metavar="ITEM")
    add("--remove", action="append", default=[], metavar="WORDS", help="the one item that has these words")
    add("--set", nargs="*", metavar="ITEM", help="replace the section; with no item, empty it")


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    return report(args, set_state(call, args.section, args.add, args.remove, args.set, args.folder))
