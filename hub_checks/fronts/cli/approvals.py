import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub
from hub_checks.model import approvals

from .output import add_json_option, show

EXAMPLE = "bin/hub approvals"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="show all that this one would do")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    viewer = caller.of_command(hub).viewer
    found = [approvals.get(hub, args.id)] if args.id else approvals.visible(viewer)
    found = [approval for approval in found if viewer.sees(approval.folder)]
    lines = [f"{approval.id}  {approval.summary} (from {approval.by})" for approval in found]
    if args.id and found:
        from hub_checks.flows import approving  # It would treble the time of the list.

        lines.append(approving.describe(hub, found[0]))
    show(
        args,
        [{"id": approval.id, **vars(approval)} for approval in found],
        "\n".join(lines) or "Nothing is waiting.",
    )
    return 0
