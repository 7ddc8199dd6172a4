import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.notes.folder_lookup import resolve_folder

from .actions import Actions, parse_in_order
from .output import show

EXAMPLE = 'bin/hub goal new projects/app "Exports never time out"; bin/hub goal move g-3fa91c07 planned'
ACTIONS = {
    "new": "add one, as an idea",
    "list": "list them",
    "show": "print one, with its history",
    "move": "idea, scoped, planned, ready, active, blocked, review, verified, landed or dropped",
    "link": "add orders to it",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser).add_all(ACTIONS)
    for name, each in actions.items():
        if name not in ("new", "list"):
            each.add_argument("id", metavar="ID")
    actions["new"].add_argument("folder", help="a folder, or hub for the root")
    actions["new"].add_argument("title")
    actions["move"].add_argument("state")
    actions["link"].add_argument("orders", nargs="+", metavar="ORDER")
    for name in ("new", "move"):
        actions[name].add_argument("--note", default="", metavar="TEXT")


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.orders import display, goals

    me = caller.of_command(hub)
    if args.action == "list":
        found, problems = goals.visible(hub, me)
        show(args, list(map(vars, found)), "\n".join(map(goals.line, found)) or "No goals.")
        if problems:
            raise HubError(f"this list may be wrong, because {problems[0]}")
        return 0
    if args.action == "new":
        goal = goals.create(hub, me, resolve_folder(hub, args.folder), args.title, args.note)
    elif args.action == "move":
        goal = goals.move(hub, me, args.id, args.state, args.note)
    elif args.action == "link":
        goal = goals.link(hub, me, args.id, args.orders)
    else:
        goal = goals.find(hub, me, args.id)
    history = map(display.record_line, goal.history if args.action == "show" else [])
    show(args, vars(goal), "\n".join([goals.line(goal), *history]))
    return 0
