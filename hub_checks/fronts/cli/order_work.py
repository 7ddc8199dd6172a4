"""The actions of `order` that run no check."""

import argparse
import os

from hub_checks.base.hub import Hub
from hub_checks.flows.operations import orders

from .calls import call_from_shell
from .output import report


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    if args.action == "receipt":
        counts = (args.passed, args.failed, args.skipped)
        result = orders.receipt(
            call, args.id, args.status, args.commit, args.uncertain, *counts, directory=os.getcwd()
        )
    elif args.action == "review":
        result = orders.review(call, args.id, args.commit, args.approve, args.note)
    elif args.action == "drop":
        result = orders.drop(call, args.id, args.why)
    else:
        return report(args, orders.order(call, args.action, args.id))
    return report(args, result)
