import argparse
import os

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.brief import brief
from hub_checks.model.notes import folders, state

from .calls import call_from_shell
from .output import add_json_option, show

EXAMPLE = "bin/context ops/environments --rules"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=folders.ROOT, help="one folder; the default is all of them"
    )
    parser.add_argument("--rules", action="store_true", help="print the hub's rules first")
    parser.add_argument("--all", action="store_true", help="cut nothing and leave nothing out")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    call, from_root = call_from_shell(hub), os.getcwd() == hub.root
    made = brief(call, args.folder, is_whole=args.all, with_rules=args.rules, from_root=from_root)
    shown = []
    if args.json:
        shown = state.read_states(call.viewer, [made.folder] if made.folder else None)
    keys = ("folder", "updated", "sections", "problem")
    states = [{key: getattr(folder_state, key) for key in keys} for folder_state in shown]
    show(args, {"brief": made.text, "folders": states}, made.text)
    return 0
