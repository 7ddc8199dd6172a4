from __future__ import annotations

import argparse
import os
import signal

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import listing, queries
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer

from .actions import Actions, parse_in_order
from .output import show, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.features.orders.order import Order

EXAMPLE = """bin/hub order new projects/app --title "Paginate the export" --why "It times out" \\
             --check "pytest tests/export" --bounds "No schema change\""""
ACTIONS = {
    "new": "issue an order",
    "list": "list the orders",
    "show": "print one, with its history",
    "take": "become the one who works on it",
    "release": "give it back",
    "done": "take it if it is open, and verify the work",
    "receipt": "say how the work ended",
    "verify": "rerun its checks at the receipt's commit",
    "review": "approve or reject another agent's change",
    "land": "fast-forward its branch, or ask for a draft pull request",
    "waive": "ask the owner to waive a finding",
    "accept": "let checks from another clone run here (owner only)",
    "drop": "end it without landing",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser).add_all(ACTIONS)
    for name, each in actions.items():
        if name not in ("new", "list"):
            each.add_argument("id", metavar="ID")
    _configure_new(actions["new"])
    add = actions["list"].add_argument
    add("folder", nargs="?")
    add("--ready", action="store_true", help="only those that can start now")
    add("--state", choices=listing.STATES)
    add("--all", action="store_true", help="landed and dropped ones too")
    actions["done"].add_argument("--commit", default="", metavar="SHA")
    actions["done"].add_argument("--uncertain", default="", metavar="TEXT")
    add = actions["receipt"].add_argument
    add("--status", required=True, choices=["pass", "fail", "blocked"])
    add("--commit", required=True, metavar="SHA")
    for count in ("passed", "failed", "skipped"):
        add(f"--{count}", required=True, type=int, metavar="N", help=f"tests {count} in the order's checks")
    add("--uncertain", required=True, metavar="TEXT", help="what you did not or could not check")
    verdict = actions["review"].add_mutually_exclusive_group(required=True)
    for name in ("approve", "reject"):
        verdict.add_argument(f"--{name}", action="store_true")
    actions["review"].add_argument("--commit", required=True, metavar="SHA", help="the one that you read")
    actions["review"].add_argument("--note", required=True, metavar="TEXT", help="what you checked, or found")
    actions["land"].add_argument("--pr", action="store_true", help="by a draft pull request")
    actions["waive"].add_argument("finding", metavar="FINDING")
    for name in ("waive", "drop"):
        actions[name].add_argument("--why", required=True, metavar="TEXT")


def _configure_new(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder")
    add("--title", required=True)
    add("--why", default="", metavar="TEXT")
    add("--check", default=[], action="append", dest="checks", metavar="CMD", help="repeatable")
    add("--bounds", default="", metavar="TEXT", help="what the worker must not do")
    add("--repo", default="", metavar="NAME_OR_PATH", help="default: the folder's first")
    add("--branch", default="", help="where it lands; default: the repo's default branch")
    add("--base", default="", metavar="COMMIT", help="default: that branch's tip")
    add("--prepare", default="", metavar="CMD", help="default: orders.prepare in hub.yml")
    add("--path", action="append", default=[], dest="paths", help="what may change; repeatable")
    add("--after", action="append", default=[], metavar="ID", help="must land first; repeatable")
    add("--goal", default="", metavar="ID")
    add("--refactor", action="store_true", help="behaviour stays: the old tests must pass unchanged")
    add("--changes", action="extend", nargs="+", default=[], metavar="TEST", help="tests that may change")
    add(
        "--no-proof",
        "--no-tests",
        action="store_false",
        dest="has_tests",
        help="no test can show it, as for docs",
    )


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "list":
        return _list(hub, args)
    from hub_checks.features.orders import display
    from hub_checks.features.orders.events import FAIL, PASS, UNKNOWN

    # So that a check which is running ends with this process.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    if (order := _change(hub, args)) is None:
        return 0
    if args.action in ("verify", "done"):
        show(args, display.data(order), f"{display.verdict(hub, order)}\n{display.brief(order)}")
        return {PASS: 0, FAIL: 1, UNKNOWN: 3}[display.result_of_last_run(order)]
    is_whole = args.action in ("show", "take")
    show(args, display.data(order), display.whole(hub, order) if is_whole else display.brief(order))
    return 0


def _change(hub: Hub, args: argparse.Namespace) -> Order | None:
    """None when it has said all that there is to say."""
    import dataclasses

    from hub_checks.features.orders import issuing
    from hub_checks.features.orders.ledger import Ledger
    from hub_checks.features.orders.order import Order

    me = caller.of_command(hub)
    if args.action == "new":
        if (folder := resolve_folder(hub, args.folder)) is None:
            raise UsageError("an order belongs to a folder, not to the hub's root")
        given = {field.name: getattr(args, field.name) for field in dataclasses.fields(issuing.Wanted)}
        return issuing.issue(hub, me, issuing.Wanted(**{**given, "folder": folder}))
    if args.action == "show":
        return Ledger.read(hub).get(args.id, me.viewer)
    if args.action == "drop":
        return issuing.drop(hub, me, args.id, args.why)
    from hub_checks.features.orders import finishing, receipts, reviews

    if args.action == "done":
        return finishing.finish(hub, me, args.id, args.commit, args.uncertain, os.getcwd())

    if args.action == "review":
        return reviews.review(hub, me, args.id, args.commit, args.approve, args.note)
    if args.action == "receipt":
        given = {field.name: getattr(args, field.name) for field in dataclasses.fields(receipts.Receipt)}
        return receipts.submit(hub, me, args.id, receipts.Receipt(**given), os.getcwd())
    from hub_checks.features.orders import landing, taking, verifying, waivers
    from hub_checks.flows import approving

    from .approve import ask

    if args.action == "accept":
        print(approving.accept_checks(hub, args.id, write))
    elif args.action == "waive":
        ask(hub, args, waivers.request(hub, me, args.id, args.finding, args.why))
    elif args.action == "land":
        if isinstance(outcome := landing.land(hub, me, args.id, args.pr), Order):
            return outcome
        ask(hub, args, outcome)
    else:
        actions = {"take": taking.take, "release": taking.give_back, "verify": verifying.verify}
        return actions[args.action](hub, me, args.id)
    return None


def _list(hub: Hub, args: argparse.Namespace) -> int:
    folder = resolve_folder(hub, args.folder) if args.folder else None
    rows, problems = queries.select(hub, Viewer.of_caller(hub), folder, args.state, args.ready, args.all)
    show(args, rows, "" if args.json else "\n".join(map(listing.line, rows)) or "No orders.")
    if problems:
        raise HubError(f"this list may be wrong, because {problems[0]}")
    return 0
