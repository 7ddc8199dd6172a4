import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations import goals

from .actions import Actions, parse_in_order
from .calls import call_from_shell
from .output import report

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
    for name, action in actions.items():
        if name not in ("new", "list"):
            action.add_argument("id", metavar="ID")
    actions["new"].add_argument("folder", help="a folder, or hub for the root")
    actions["new"].add_argument("title")
    actions["move"].add_argument("state")
    actions["link"].add_argument("orders", nargs="+", metavar="ORDER")
    for name in ("new", "move"):
        actions[name].add_argument("--note", default="", metavar="TEXT")


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    if args.action == "list":
        return report(args, goals.list_goals(call))
    if args.action == "new":
        return report(args, goals.create(call, args.folder, args.title, args.note))
    if args.action == "move":
        return report(args, goals.move(call, args.id, args.state, args.note))
    if args.action == "link":
        return report(args, goals.link(call, args.id, args.orders))
    return report(args, goals.show(call, args.id))
