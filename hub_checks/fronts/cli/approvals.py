import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub

from .output import add_json_option, show

EXAMPLE = "bin/hub approvals"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="show all that this one would do")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.model import approvals

    viewer = caller.of_command(hub).viewer
    found = [approvals.get(hub, args.id)] if args.id else approvals.visible(viewer)
    found = [each for each in found if viewer.sees(each.folder)]
    lines = [f"{each.id}  {each.summary} (from {each.by})" for each in found]
    if args.id and found:
        from hub_checks.flows import approving

        lines.append(approving.describe(hub, found[0]))
    show(args, [{"id": each.id, **vars(each)} for each in found], "\n".join(lines) or "Nothing is waiting.")
    return 0
