"""The actions of `order` that set or run its checks, or need the owner."""

import argparse
import os
import signal

from hub_checks.base.hub import Hub
from hub_checks.features.orders.editing import Changes
from hub_checks.flows import approving
from hub_checks.flows.operations import order_checks
from hub_checks.flows.operations.call import Call, Result

from .approve import ask
from .calls import call_from_shell
from .output import report, write


def run(hub: Hub, args: argparse.Namespace) -> int:
    # So that a check which is running ends with this process.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    result = ACTIONS[args.action](call_from_shell(hub), args)
    if isinstance(result, order_checks.Request):
        ask(hub, args, result.approval)
        return 0
    return report(args, result)


def _new(call: Call, args: argparse.Namespace) -> Result:
    names = ("why", "checks", "bounds", "folder", "repo", "paths", "after", "goal", "has_tests", "refactor")
    given = {name: getattr(args, name) for name in (*names, "changes", "branch", "base", "prepare", "ticket")}
    return order_checks.order_new(call, args.title, **given)


def _edit(call: Call, args: argparse.Namespace) -> Result:
    given = {name: getattr(args, name) for name in ("title", "has_tests", "refactor", "prepare")}
    for name in ("checks", "paths", "changes", "after", "bring"):
        if (items := getattr(args, name)) is not None:
            given[name] = [item for item in items if item]
    return order_checks.edit(call, args.id, Changes(**given), args.why)


def _done(call: Call, args: argparse.Namespace) -> Result:
    return order_checks.done(call, args.id, args.commit, args.uncertain, os.getcwd())


def _verify(call: Call, args: argparse.Namespace) -> Result:
    return order_checks.verify(call, args.id)


def _land(call: Call, args: argparse.Namespace) -> Result:
    return order_checks.land_all(call, args.pr) if args.all else order_checks.land(call, args.id, args.pr)


def _waive(call: Call, args: argparse.Namespace) -> Result:
    return order_checks.ask_owner(call, "waive", args.id, args.finding, args.why)


def _accept(call: Call, args: argparse.Namespace) -> Result:
    result = Result(approving.accept_checks(call.hub, args.id, write))
    result.data = {"detail": result.text}
    return result


ACTIONS = {
    "new": _new,
    "edit": _edit,
    "done": _done,
    "verify": _verify,
    "land": _land,
    "waive": _waive,
    "accept": _accept,
}
