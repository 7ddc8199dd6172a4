import argparse

from hub_checks.base.hub import Hub
from hub_checks.features.orders.listing import STATES
from hub_checks.flows.operations.order_lists import list_orders

from .actions import Actions, parse_in_order
from .calls import call_from_shell
from .output import warn, write

EXAMPLE = 'bin/hub order new projects/app --title "Paginate the export"; bin/hub order done o-3fa9'
ACTIONS = {
    "new": "issue an order",
    "list": "list the orders",
    "show": "print one, with its history",
    "take": "become the one who works on it",
    "release": "give it back",
    "done": "take it if it is open, and verify the work",
    "edit": "change its terms; looser ones need the owner's word",
    "receipt": "say how the work ended, without verifying it",
    "verify": "rerun its checks at the receipt's commit",
    "review": "approve or reject another agent's change",
    "land": "fast-forward its branch, or ask for a draft pull request",
    "waive": "ask the owner to waive a finding",
    "accept": "let checks from another clone run here (owner only)",
    "drop": "end it without landing",
}
RUN_IN = {
    "show": "order_show",
    **dict.fromkeys(("take", "release", "receipt", "review", "drop"), "order_work"),
    **dict.fromkeys(("new", "edit", "done", "verify", "land", "waive", "accept"), "order_checks"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser).add_all(ACTIONS)
    for name, action in actions.items():
        if name not in ("new", "list", "land"):
            action.add_argument("id", metavar="ID")
    _configure_new(actions["new"])
    _configure_edit(actions["edit"])
    add = actions["list"].add_argument
    add("folder", nargs="?", default="")
    add("--ready", action="store_true", help="only those that can start now")
    add("--state", choices=STATES, default="")
    add("--all", action="store_true", help="landed and dropped ones too")
    add = actions["done"].add_argument
    add("--commit", default="", metavar="SHA", help="default: HEAD of your worktree, or of the checkout")
    add("--uncertain", default="", metavar="TEXT", help="what you did not or could not check")
    add = actions["receipt"].add_argument
    add("--status", required=True, choices=["pass", "fail", "blocked"])
    add("--commit", required=True, metavar="SHA")
    for count in ("passed", "failed", "skipped"):
        add(f"--{count}", default=0, type=int, metavar="N", help=f"tests {count} in the order's checks")
    add("--uncertain", required=True, metavar="TEXT", help="what you did not or could not check")
    verdict = actions["review"].add_mutually_exclusive_group(required=True)
    for name in ("approve", "reject"):
        verdict.add_argument(f"--{name}", action="store_true")
    actions["review"].add_argument("--commit", required=True, metavar="SHA", help="the one that you read")
    actions["review"].add_argument("--note", required=True, metavar="TEXT", help="what you checked, or found")
    which = actions["land"].add_mutually_exclusive_group(required=True)
    which.add_argument("id", nargs="?", metavar="ID")
    which.add_argument("--all", action="store_true", help="every verified order, oldest first")
    actions["land"].add_argument("--pr", action="store_true", help="by a draft pull request")
    actions["waive"].add_argument("finding", metavar="FINDING")
    for name in ("waive", "drop"):
        actions[name].add_argument("--why", required=True, metavar="TEXT")


def _configure_new(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder")
    add("--title", default="", help="required, unless the ticket is a forge's issue")
    add("--ticket", default="", metavar="URL", help="links it; a forge's issue also gives the title and text")
    add("--why", default="", metavar="TEXT")
    add("--bounds", default="", metavar="TEXT", help="what the worker must not do")
    _add_terms(parser)
    add("--refactor", action="store_true", help="behaviour stays: the old tests must pass unchanged")
    add("--repo", default="", metavar="NAME_OR_PATH", help="default: the folder's first")
    add("--branch", default="", help="where it lands; default: the repo's default branch")
    add("--base", default="", metavar="COMMIT", help="default: that branch's tip")
    add("--goal", default="", metavar="ID")
    parser.set_defaults(checks=[], changes=[], paths=[], after=[], prepare="", has_tests=True)


def _configure_edit(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'Each option replaces its term, and "" empties a list.'
    add = parser.add_argument
    add("--title")
    add("--why", default="", metavar="TEXT", help="the reason for the edit")
    _add_terms(parser)
    add("--refactor", action=argparse.BooleanOptionalAction, help="whether behaviour must stay")
    add("--proof", action="store_const", const=True, dest="has_tests", help="undo --no-proof")
    add("--bring", action="append", metavar="PATH", help="an ignored file that the checks need; repeatable")


def _add_terms(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--check", action="append", dest="checks", metavar="CMD", help="must succeed; repeatable")
    add("--changes", action="extend", nargs="+", metavar="TEST", help="tests whose expectations may change")
    no_proof = "no test can show the work, as for docs"
    add("--no-proof", "--no-tests", action="store_const", const=False, dest="has_tests", help=no_proof)
    add("--prepare", metavar="CMD", help="makes a clean copy ready for the checks")
    add("--path", action="append", dest="paths", metavar="PATH", help="what may change; repeatable")
    add("--after", action="append", metavar="ID", help="must land first; repeatable")


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    """List the orders. The other actions are in `RUN_IN`."""
    result = list_orders(
        call_from_shell(hub),
        folder=args.folder,
        state=args.state,
        only_ready=args.ready,
        with_closed=args.all,
        as_json=args.json,
    )
    write(result.text)
    if result.caveat:
        warn(result.caveat)
    return result.exit_code
