from __future__ import annotations

import argparse

from hub_checks.base.hub import Hub

from .output import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.model.approvals import Approval

EXAMPLE = "bin/hub approve a-3fa91c07d2"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="from bin/hub approvals (default: each in turn)")


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.flows import approving, away

    if not args.id:
        return int(not away.settle(hub))
    print(approving.approve(hub, args.id))
    return 0


def ask(hub: Hub, args: argparse.Namespace, approval: Approval) -> None:
    """The owner, at their own terminal, is asked at once."""
    from hub_checks.adapters.system import owner
    from hub_checks.flows import approving
    from hub_checks.model import approvals

    if args.json or owner.doubt():
        show(args, {"approval": approval.id, "state": "pending"}, approving.ask(hub, approval))
    else:
        approvals.add(hub, approval)
        print(approving.approve(hub, approval.id))
