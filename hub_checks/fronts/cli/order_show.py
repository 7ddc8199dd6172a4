"""`order show`, which loads nothing that changes an order."""

import argparse

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.order_showing import show

from .calls import call_from_shell
from .output import report


def run(hub: Hub, args: argparse.Namespace) -> int:
    return report(args, show(call_from_shell(hub), args.id))
