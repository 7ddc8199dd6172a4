import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.adapters.system import owner
from hub_checks.base.hub import Hub
from hub_checks.features.orders import display
from hub_checks.features.orders.ledger import Ledger
from hub_checks.model import chain_audit
from hub_checks.scanner.display import safe

from .output import add_json_option, show

EXAMPLE = "bin/hub ledger verify"
MOST_RECORDS = 10**9


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["verify", "show", "repair"])
    parser.add_argument(
        "-n", type=int, default=20, metavar="N", help="show: the last N records (default: 20)"
    )
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "show":
        return _show(hub, args)
    if args.action == "repair":
        told = chain_audit.repair(hub, lambda question: owner.confirm("drop records", question))
        show(args, told, "\n".join(told) or "Nothing is damaged.")
        return 0
    problems, count = chain_audit.problems(hub), chain_audit.count(hub)
    show(args, {"records": count, "problems": problems}, "\n".join(problems) or f"Intact: {count} record(s).")
    return int(bool(problems))


def _show(hub: Hub, args: argparse.Namespace) -> int:
    ledger = Ledger.read(hub)
    records = ledger.records(caller.of_command(hub).viewer, most=min(max(args.n, 1), MOST_RECORDS))
    lines = [display.record_line(record, ("order", "title", "what", "branch", "to")) for record in records]
    show(args, records, safe("\n".join([*lines, *ledger.problems])) or "The ledger is empty.")
    return int(bool(ledger.problems))
