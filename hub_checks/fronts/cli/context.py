import argparse
import os

from hub_checks.adapters.hosts.dialect import Dialect
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions import brief, rules
from hub_checks.model.notes import folders, state
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer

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
    folder, caller = resolve_folder(hub, args.folder), Viewer.of_caller(hub)
    if not caller.sees(folder):
        raise HubError(caller.why_hidden(folder))
    cap, from_root = None if args.all else Dialect.cap - 1, os.getcwd() == hub.root
    text = (
        brief.brief(hub, folder, cap, from_root)
        if folder
        else brief.overview_for(hub, caller, cap, from_root)
    )
    if args.rules:
        text = f"{rules.rules(hub, folder, cap)}\n\n{text}"
    shown = [folder] if folder else caller.list_folders()
    states = state.read_states(hub, shown) if args.json else []
    data = [
        {key: getattr(each, key) for key in ("folder", "updated", "sections", "problem")} for each in states
    ]
    show(args, {"brief": text, "folders": data}, text)
    return 0
