"""The actions of `bin/hub comms` that check and send drafts, and the tick."""

import argparse
import os
import sys

from hub_checks.adapters.hosts import caller
from hub_checks.adapters.walls import reach
from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft, State
from hub_checks.features.comms import drafts, gate, permission, sending, tick

from .comms import draft_rows
from .output import show


def run(hub: Hub, args: argparse.Namespace) -> int:
    actions = {"tick": _tick, "check": _check, "draft": _draft, "send": _send, "drop": _drop, "lift": _lift}
    return actions[args.action](hub, args)


def _tick(hub: Hub, args: argparse.Namespace) -> int:
    line = tick.run(hub)
    show(args, {"summary": line}, line)
    return 0


def _check(hub: Hub, args: argparse.Namespace) -> int:
    verdict = gate.check(hub, _read(args.file))
    result, code = ("FAIL", 1) if verdict.problems else ("BLOCKED", 3) if verdict.unknown else ("PASS", 0)
    reaction = (
        "it goes as a reaction, since the pull request shows your review" if verdict.is_reaction else ""
    )
    details = verdict.problems or [verdict.unknown or reaction]
    lines = [f"{result}: {detail}" if detail else result for detail in details]
    lines += [f"WARN: {warning}" for warning in verdict.warnings]
    show(args, {"result": result.lower(), **vars(verdict)}, "\n".join(lines))
    return code


def _draft(hub: Hub, args: argparse.Namespace) -> int:
    return _report(hub, args, [_submit(hub, args.file)])


def _send(hub: Hub, args: argparse.Namespace) -> int:
    if not args.file:
        return _report(hub, args, sending.send(hub))
    draft = drafts.find(hub, args.file) or _submit(hub, args.file)
    return _report(hub, args, sending.send(hub, [draft.id]) or [draft])


def _drop(hub: Hub, args: argparse.Namespace) -> int:
    sending.drop(hub, args.id, caller.of_command(hub).address)
    show(args, {"id": args.id, "state": "dropped"}, f"Dropped {args.id}.")
    return 0


def _lift(hub: Hub, args: argparse.Namespace) -> int:
    text = permission.lift(hub, args.target, args.undo)
    show(args, {"target": args.target, "needs_approval": args.undo}, text)
    return 0


def _read(path: str) -> Draft:
    if path == "-":
        return drafts.parse(
            sys.stdin.buffer.read(4 * drafts.MOST_CHARACTERS).decode(errors="surrogateescape")
        )
    reach.require_readable(path)
    if not os.path.exists(path):
        raise HubError("there is no such file or draft", next_step="bin/hub comms status lists the drafts")
    draft = drafts.parse(files.read_text(path))
    draft.written = min(draft.written, os.path.getmtime(path))
    return draft


def _submit(hub: Hub, path: str) -> Draft:
    return sending.submit(hub, caller.of_command(hub), _read(path))


def _report(hub: Hub, args: argparse.Namespace, found: list[Draft]) -> int:
    """Show where these drafts stand, and return the exit code for that."""
    found = drafts.seen_by(caller.of_command(hub).viewer, found)
    rows = draft_rows(found, ("id", "to", "state", "reason", "approval", "ts"))
    show(args, rows, "\n".join(draft.line() for draft in found) or "No draft is open.")
    if any(draft.is_unknown for draft in found):
        return 3
    return int(any(draft.state in (State.RETURNED, State.DROPPED) for draft in found))
