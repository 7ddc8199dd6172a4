import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub
from hub_checks.fronts.mcp import own_state
from hub_checks.model.notes.folder_lookup import resolve_folder

EXAMPLE = 'bin/hub state projects/app Live --add "Staging runs build 42." --remove "build 41"'


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder")
    add("section", help='Broken, Live, Staged, Open, "Waiting on", Next, or another that the file has')
    add("--add", action="append", default=[], metavar="ITEM")
    add("--remove", action="append", default=[], metavar="WORDS", help="the one item that has these words")
    add("--set", nargs="*", metavar="ITEM", help="replace the section; with no item, empty it")


def run(hub: Hub, args: argparse.Namespace) -> int:
    folder = resolve_folder(hub, args.folder)
    print(own_state.edit(hub, caller.of_command(hub), folder, args.section, args.set, args.add, args.remove))
    return 0
