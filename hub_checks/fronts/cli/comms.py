from __future__ import annotations

import argparse
import os
import sys
import time

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip

from . import comms_github
from .actions import Actions, parse_in_order
from .output import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hub_checks.features.comms.drafts import Draft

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
    comms_github.add_actions(actions)


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    code: int = args.run_action(hub, args)
    return code


def _status(hub: Hub, args: argparse.Namespace) -> int:
    """show what needs you, the drafts and the last tick"""
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.comms import overview

    data, viewer, now = overview.summary(hub), caller.of_command(hub).viewer, time.time()
    data["drafts"] = [each for each in data["drafts"] if viewer.sees(each["folder"] or None)]
    lines = [f"Last tick: {age(now - data['last_tick']) if data['last_tick'] else 'never'}."]
    lines += [f"Missed ticks: {data['missed_ticks']}."] if data["missed_ticks"] else []
    lines += [f"BLOCKED: {each}" for each in data["problems"]]
    lines += (
        [f"{len(data['queue'])} item(s) on GitHub, {age(now - data['scanned'])}."] if data["scanned"] else []
    )
    for each in data["needs_you"]:
        lines.append(f"{each['id']} needs you: {each['what']}: {each['url']}\n  outside text: {each['text']}")
    for each in data["drafts"]:
        if (
            each["state"] not in ("sent", "returned", "dropped")
            or each["changed"] > now - overview.RECENT_SECONDS
        ):
            lines.append(f"{each['id']} to {each['to']}: {each['state']} {each['reason']}".rstrip())
            lines += [f"  {clip(each['text'], 100)}"] if each["text"] else []
    off = "The comms desk is off; set slack.user or github.owners in hub.yml."
    show(args, data, "\n".join(lines) if data["is_on"] else off)
    return 0


def _tick(hub: Hub, args: argparse.Namespace) -> int:
    """read GitHub and Slack, route what is new, and send what is due"""
    from hub_checks.features.comms import tick

    line = tick.run(hub)
    show(args, {"summary": line}, line)
    return 0


def _log(hub: Hub, args: argparse.Namespace) -> int:
    """show what the desk has routed, held and sent"""
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.comms import desk, drafts
    from hub_checks.model.notes import folders

    viewer = caller.of_command(hub).viewer
    hidden = [folder for folder in folders.list_folders(hub) if not viewer.sees(folder)]
    seen = tuple(draft.id for draft in drafts.every(hub) if viewer.sees(draft.folder or None))
    events = [
        each
        for each in desk.logged(hub)
        if args.about.casefold() in f"{each['kind']} {each['text']}".casefold()
        and not any(folder in each["text"] for folder in hidden)
        and (each["kind"] != "draft" or not hidden or each["text"].startswith(seen))
    ][-max(args.n, 1) :]
    lines = ["{at} {kind}: {text}".format(**each) for each in events]
    show(args, events, "\n".join(lines) or "The desk has logged nothing like that.")
    return 0


def _check(hub: Hub, args: argparse.Namespace) -> int:
    """check a draft; it is neither kept nor sent"""
    from hub_checks.features.comms import gate

    verdict = gate.check(hub, _read(args.file))
    result, code = ("FAIL", 1) if verdict.problems else ("BLOCKED", 3) if verdict.unknown else ("PASS", 0)
    reaction = "it goes as a reaction, since GitHub shows your review" if verdict.is_reaction else ""
    details = verdict.problems or [verdict.unknown or reaction]
    lines = [f"{result}: {each}" if each else result for each in details]
    lines += [f"WARN: {each}" for each in verdict.warnings]
    show(args, {"result": result.lower(), **vars(verdict)}, "\n".join(lines))
    return code


def _draft(hub: Hub, args: argparse.Namespace) -> int:
    """check a draft and hand it to the desk, which sends it once it may"""
    return _report(hub, args, [_submit(hub, args.file)])


def _send(hub: Hub, args: argparse.Namespace) -> int:
    """check again, reread the thread, and send what may go now"""
    from hub_checks.features.comms import drafts, sending

    if not args.file:
        return _report(hub, args, sending.send(hub))
    draft = drafts.find(hub, args.file) or _submit(hub, args.file)
    return _report(hub, args, sending.send(hub, [draft.id]) or [draft])


def _drop(hub: Hub, args: argparse.Namespace) -> int:
    """withdraw a draft, or clear an item that needed you"""
    from hub_checks.features.comms import desk, overview, sending

    with desk.editing(hub, desk.NEEDS_YOU) as items:
        item = items.pop(args.id, None)
    if item:
        desk.log(hub, "done", item["url"])
        overview.announce(hub)
    else:
        sending.drop(hub, args.id)
    show(args, {"id": args.id, "state": "dropped"}, f"Dropped {args.id}.")
    return 0


def _lift(hub: Hub, args: argparse.Namespace) -> int:
    """let drafts to one channel, or reviews on one repo, go without approval (owner only)"""
    from hub_checks.features.comms import permission

    text = permission.lift(hub, args.target, args.undo)
    show(args, {"target": args.target, "needs_approval": args.undo}, text)
    return 0


def _read(path: str) -> Draft:
    from hub_checks.features.comms import drafts

    if path == "-":
        return drafts.parse(
            sys.stdin.buffer.read(4 * drafts.MOST_CHARACTERS).decode(errors="surrogateescape")
        )
    if not os.path.exists(path):
        raise HubError("there is no such file or draft; bin/hub comms status lists the drafts")
    draft = drafts.parse(files.read_text(path))
    draft.written = min(draft.written, os.path.getmtime(path))
    return draft


def _submit(hub: Hub, path: str) -> Draft:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.comms import sending

    return sending.submit(hub, caller.of_command(hub), _read(path))


def _report(hub: Hub, args: argparse.Namespace, found: list[Draft]) -> int:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.comms import drafts

    found = [each for each in found if caller.of_command(hub).viewer.sees(each.folder or None)]
    keys = ("id", "to", "state", "reason", "approval", "ts")
    rows = [{key: getattr(each, key) for key in keys} for each in found]
    show(args, rows, "\n".join(each.line() for each in found) or "No draft is open.")
    if any(draft.is_unknown for draft in found):
        return 3
    return int(any(each.state in (drafts.RETURNED, drafts.DROPPED) for each in found))
