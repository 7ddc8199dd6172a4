import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator

from hub_checks.adapters import forges
from hub_checks.adapters.hosts import caller
from hub_checks.base import files, schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft, State
from hub_checks.base.text import age, clip
from hub_checks.features.comms import drafts, gate, hours, overview, permission, sending, tick

from . import comms_reviews
from .actions import Actions, parse_in_order
from .output import show

EXAMPLE = "bin/hub comms send reply.md"
FILE_HELP = "a header with `to: CHANNEL_ID reply THREAD_TS`, a --- line, and the message; - is standard input"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)

    def add(action: Callable[[Hub, argparse.Namespace], int], example: str) -> argparse.ArgumentParser:
        own = actions.add(action.__name__.lstrip("_"), action.__doc__, example)
        own.set_defaults(run_action=action)
        return own

    add(_status, "--json")
    add(_tick, "")
    log = add(_log, "acme/api#12")
    log.add_argument(
        "about", nargs="?", default="", metavar="TEXT", help="such as a link, a channel or a folder"
    )
    log.add_argument("-n", type=int, default=30, metavar="N", help="how many events (default: 30)")
    add(_check, "reply.md").add_argument("file", metavar="FILE", help=FILE_HELP)
    add(_draft, "reply.md").add_argument("file", metavar="FILE", help=FILE_HELP)
    add(_send, "reply.md").add_argument(
        "file", nargs="?", metavar="FILE|ID", help="default: every open draft"
    )
    add(_drop, "d-3fa91c07d2").add_argument("id", metavar="ID", help="from bin/hub comms status")
    lift = add(_lift, "C012AB3CD")
    lift.add_argument("target", metavar="CHANNEL_ID|OWNER/REPO")
    lift.add_argument("--undo", action="store_true", help="ask for approval again")
    comms_reviews.add_actions(actions)


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    code: int = args.run_action(hub, args)
    return code


def _status(hub: Hub, args: argparse.Namespace) -> int:
    """show what needs you, the drafts and the last tick"""
    found = overview.summary(hub, caller.of_command(hub).viewer)
    keys = ("id", "to", "kind", "text", "state", "reason", "folder", "session", "written", "changed")
    data = found._asdict() | {
        "queue": list(map(schema.encode, found.queue)),
        "drafts": _rows(found.drafts, keys),
        "needs_you": [{"id": name, **schema.encode(event)} for name, event in found.needs_you.items()],
    }
    off = f"The comms desk is off; {hours.HOW_TO_TURN_ON}."
    show(args, data, "\n".join(_status_lines(hub, found)) if found.is_on else off)
    return 0


def _status_lines(hub: Hub, found: overview.Overview) -> Iterator[str]:
    now = time.time()
    yield f"Last tick: {age(now - found.last_tick) if found.last_tick else 'never'}."
    if found.missed_ticks:
        yield f"Missed ticks: {found.missed_ticks}."
    yield from (f"BLOCKED: {problem}" for problem in found.problems)
    if found.scanned:
        yield f"{len(found.queue)} item(s) on {forges.of_hub(hub).title}, {age(now - found.scanned)}."
    for name, event in found.needs_you.items():
        yield f"{name} needs you: {event.what}: {event.url}\n  outside text: {event.text}"
    for draft in found.drafts:
        if not draft.is_settled or draft.changed > now - overview.RECENT_SECONDS:
            yield f"{draft.id} to {draft.to}: {draft.state} {draft.reason}".rstrip()
            if draft.text:
                yield f"  {clip(draft.text, 100)}"


def _tick(hub: Hub, args: argparse.Namespace) -> int:
    """read GitHub and Slack, route what is new, and send what is due"""
    line = tick.run(hub)
    show(args, {"summary": line}, line)
    return 0


def _log(hub: Hub, args: argparse.Namespace) -> int:
    """show what the desk has routed, held and sent"""
    entries = overview.logged(hub, caller.of_command(hub).viewer, args.about)[-max(args.n, 1) :]
    lines = [f"{entry.at} {entry.kind}: {entry.text}" for entry in entries]
    show(
        args,
        [entry._asdict() for entry in entries],
        "\n".join(lines) or "The desk has logged nothing like that.",
    )
    return 0


def _check(hub: Hub, args: argparse.Namespace) -> int:
    """check a draft; it is neither kept nor sent"""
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
    """check a draft and hand it to the desk, which sends it once it may"""
    return _report(hub, args, [_submit(hub, args.file)])


def _send(hub: Hub, args: argparse.Namespace) -> int:
    """check again, reread the thread, and send what may go now"""
    if not args.file:
        return _report(hub, args, sending.send(hub))
    draft = drafts.find(hub, args.file) or _submit(hub, args.file)
    return _report(hub, args, sending.send(hub, [draft.id]) or [draft])


def _drop(hub: Hub, args: argparse.Namespace) -> int:
    """withdraw a draft, or clear an item that needed you"""
    sending.drop(hub, args.id)
    show(args, {"id": args.id, "state": "dropped"}, f"Dropped {args.id}.")
    return 0


def _lift(hub: Hub, args: argparse.Namespace) -> int:
    """let drafts to one channel, or reviews on one repo, go without approval (owner only)"""
    text = permission.lift(hub, args.target, args.undo)
    show(args, {"target": args.target, "needs_approval": args.undo}, text)
    return 0


def _read(path: str) -> Draft:
    if path == "-":
        return drafts.parse(
            sys.stdin.buffer.read(4 * drafts.MOST_CHARACTERS).decode(errors="surrogateescape")
        )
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
    rows = _rows(found, ("id", "to", "state", "reason", "approval", "ts"))
    show(args, rows, "\n".join(draft.line() for draft in found) or "No draft is open.")
    if any(draft.is_unknown for draft in found):
        return 3
    return int(any(draft.state in (State.RETURNED, State.DROPPED) for draft in found))


def _rows(found: list[Draft], keys: tuple[str, ...]) -> list[dict[str, object]]:
    return [{key: getattr(draft, key) for key in keys} for draft in found]
