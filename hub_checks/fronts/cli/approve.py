import argparse

from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.flows import approving
from hub_checks.flows.operations.approvals import approve, reject
from hub_checks.flows.operations.call import Call
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.notes.privacy import Viewer

from .calls import call_from_shell
from .output import show, warn, write

EXAMPLE = "bin/hub approve a-3fa91c07d2"
CHOICES = "Type yes to do it, no and your reason to reject it, or Enter to leave it: "


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="from bin/hub approvals (default: each in turn)")


def run(hub: Hub, args: argparse.Namespace) -> int:
    owner.require_terminal("approve")
    call = call_from_shell(hub)
    if not args.id:
        return _go_through(call)
    _approve(call, args.id)
    return 0


def ask(hub: Hub, args: argparse.Namespace, approval: Approval) -> None:
    """Queue an action for the owner, who at their own terminal is asked at once."""
    if args.json or owner.doubt():
        show(args, {"approval": approval.id, "state": "pending"}, approving.ask(hub, approval))
    else:
        approvals.add(hub, approval)
        _approve(call_from_shell(hub), approval.id)


def _approve(call: Call, approval_id: str) -> None:
    def confirm(approval: Approval) -> None:
        write(approving.describe(call.hub, approval))
        owner.confirm("approve", "Do this now?")

    write(approve(call, approval_id, confirm=confirm).text)


def _go_through(call: Call) -> int:
    """Ask about all that has failed or waits, oldest first."""
    queue, has_failed = approvals.undecided(Viewer.of_owner(call.hub)), False
    for number, approval in enumerate(queue, 1):
        try:
            approving.require_unchanged(call.hub, approval)
            write(f"\n[{number}/{len(queue)}] {approval.id}\n{approving.describe(call.hub, approval)}")
            typed = owner.answer("approve", CHOICES)
            answer, _, why = typed.partition(" ")
            if typed.lower() == "yes":
                write(approve(call, approval.id, confirm=lambda _: None).text)
            elif answer.lower().rstrip(",:.") == "no":
                write(reject(call, approval.id, why).text)
        except HubError as error:
            has_failed = True
            warn(str(error))
    left = len(approvals.undecided(Viewer.of_owner(call.hub)))
    write(f"{left} still waiting." if left else "Nothing is waiting.")
    return int(has_failed)
