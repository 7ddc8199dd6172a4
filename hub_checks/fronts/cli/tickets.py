import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations import tickets

from .actions import Actions, parse_in_order
from .approve import ask
from .calls import call_from_shell
from .output import report

EXAMPLE = 'bin/hub tickets run; bin/hub tickets comment o-3fa9 "Which export do you mean?"'
ACTIONS = {
    "list": "show where each stood at the last pass",
    "run": "make a pass now, as the schedule does",
    "comment": "draft a comment on an order's ticket, for the owner's word",
    "retry": "have agents work on an order again (owner only)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser).add_all(ACTIONS)
    for name in ("comment", "retry"):
        actions[name].add_argument("id", metavar="ORDER")
    actions["comment"].add_argument("text", metavar="TEXT")
    actions["comment"].add_argument("--pull", action="store_true", help="on its pull request instead")
    actions["retry"].add_argument("--note", default="", metavar="TEXT", help="what they should know")


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    if args.action == "comment":
        ask(hub, args, tickets.comment(call, args.id, args.text, args.pull).approval)
        return 0
    if args.action == "retry":
        return report(args, tickets.retry(call, args.id, args.note))
    return report(args, tickets.run(call) if args.action == "run" else tickets.list_tickets(call))
