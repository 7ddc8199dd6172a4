import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.clock import utc
from hub_checks.base.hub import Hub
from hub_checks.model import approvals, settled_approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.notes.privacy import Viewer

from .output import add_json_option, show

EXAMPLE = "bin/hub approvals"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="show all that this one would do")
    parser.add_argument("--settled", action="store_true", help="list what became of the latest ones")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    viewer = caller.of_command(hub).viewer
    if args.settled:
        return _list_settled(viewer, args)
    found = [approvals.get(hub, args.id)] if args.id else approvals.undecided(viewer)
    found = [approval for approval in found if viewer.sees(approval.folder)]
    lines = list(map(_line, found))
    if args.id and found:
        from hub_checks.flows import approving  # It would treble the time of the list.

        lines.append(approving.describe(hub, found[0]))
    show(
        args,
        [{"id": approval.id, **vars(approval)} for approval in found],
        "\n".join(lines) or "Nothing is waiting.",
    )
    return 0


def _line(approval: Approval) -> str:
    line = f"{approval.id}  {approval.summary} (from {approval.by})"
    if approval.failure:
        return f"{line}\n  Approved, but {approval.failure}\n  {approval.command} tries again."
    return line


def _list_settled(viewer: Viewer, args: argparse.Namespace) -> int:
    found = settled_approvals.latest(viewer, approval_id=args.id or "")
    lines = [
        f"{utc(one.settled)}  {one.id}  {one.outcome:<9}  {one.summary} (from {one.by})"
        + (one.detail and f"\n  {one.detail}")
        for one in found
    ]
    show(args, list(map(vars, found)), "\n".join(lines) or "Nothing has been settled.")
    return 0
