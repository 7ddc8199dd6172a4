import argparse
import functools
from typing import Any

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub

from .output import add_json_option, show

EXAMPLE = "bin/hub ledger verify"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["verify", "show", "repair"])
    parser.add_argument(
        "-n", type=int, default=20, metavar="N", help="show: the last N records (default: 20)"
    )
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.model import chain_audit

    if args.action == "show":
        return _show(hub, args)
    if args.action == "repair":
        from hub_checks.adapters.system import owner

        told = chain_audit.repair(hub, lambda question: owner.confirm("drop records", question))
        show(args, told, "\n".join(told) or "Nothing is damaged.")
        return 0
    problems, count = chain_audit.problems(hub), chain_audit.count(hub)
    show(args, {"records": count, "problems": problems}, "\n".join(problems) or f"Intact: {count} record(s).")
    return int(bool(problems))


def _show(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.orders import display
    from hub_checks.features.orders.ledger import Ledger
    from hub_checks.scanner.display import safe

    ledger, sees = Ledger.read(hub), functools.cache(caller.of_command(hub).viewer.sees)
    # The first record of an order or an approval names its folder.
    hidden = {
        _subject(each)
        for each in ledger.log.records
        if "folder" in each and not sees(each["folder"] and str(each["folder"]))
    }
    records = [each for each in ledger.log.records if not {_subject(each), str(each.get("order"))} & hidden]
    records = records[-max(args.n, 1) :]
    lines = [display.record_line(each, ("order", "title", "what", "branch", "to")) for each in records]
    show(args, records, safe("\n".join([*lines, *ledger.problems])) or "The ledger is empty.")
    return int(bool(ledger.problems))


def _subject(record: dict[str, Any]) -> str:
    return str(record.get("approval") or record.get("order") or record["at"])
