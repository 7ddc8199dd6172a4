import argparse
import time
from collections.abc import Iterator

from hub_checks.adapters import forges
from hub_checks.adapters.hosts import caller
from hub_checks.base import config, schema
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft
from hub_checks.base.text import age, clip
from hub_checks.features.comms import hours, overview

from .actions import Actions, parse_in_order
from .output import show

EXAMPLE = "bin/hub comms send reply.md"
FILE_HELP = "a header with `to: CHANNEL_ID reply THREAD_TS`, a --- line, and the message; - is standard input"
PULL_HELP = "OWNER/REPO#NUMBER, or its link"
# Each with its summary and an example.
ACTIONS = {
    "status": ("show what needs you, the drafts and the last tick", "--json"),
    "tick": ("read the forges and Slack, route what is new, and send what is due", ""),
    "log": ("show what the desk has routed, held and sent", "acme/api#12"),
    "check": ("check a draft; it is neither kept nor sent", "reply.md"),
    "draft": ("check a draft and hand it to the desk, which sends it once it may", "reply.md"),
    "send": ("check again, reread the thread, and send what may go now", "reply.md"),
    "drop": ("withdraw a draft, or clear an item that needed you", "d-3fa91c07d2"),
    "lift": (
        "let drafts to one channel, or reviews on one repo, go without approval (owner only)",
        "C012AB3CD",
    ),
    "scan": ("list the pull requests that wait, for you or for others", ""),
    "park": ("keep one out of the scan until it asks something, or list those", "acme/api#12 stale"),
    "unpark": ("bring it back", "acme/api#12"),
    "resolve": ("resolve your answered threads whose authors then approved", "--apply"),
    "review": ("write a transcript, or post a review of it", "acme/api#12 --post review.json"),
}
RUN_IN = {
    **dict.fromkeys(("tick", "check", "draft", "send", "drop", "lift"), "comms_drafts"),
    **dict.fromkeys(("scan", "park", "unpark", "resolve", "review"), "comms_reviews"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    group = Actions(parser)
    actions = {name: group.add(name, summary, example) for name, (summary, example) in ACTIONS.items()}
    actions["log"].add_argument(
        "about", nargs="?", default="", metavar="TEXT", help="such as a link, a channel or a folder"
    )
    actions["log"].add_argument("-n", type=int, default=30, metavar="N", help="how many events (default: 30)")
    for name in ("check", "draft"):
        actions[name].add_argument("file", metavar="FILE", help=FILE_HELP)
    actions["send"].add_argument("file", nargs="?", metavar="FILE|ID", help="default: every open draft")
    actions["drop"].add_argument("id", metavar="ID", help="from bin/hub comms status")
    actions["lift"].add_argument("target", metavar="CHANNEL_ID|OWNER/REPO")
    actions["lift"].add_argument("--undo", action="store_true", help="ask for approval again")
    for name in ("park", "resolve"):
        actions[name].add_argument("pull", metavar="PR", nargs="?", help=PULL_HELP)
    for name in ("unpark", "review"):
        actions[name].add_argument("pull", metavar="PR", help=PULL_HELP)
    actions["park"].add_argument("why", metavar="WHY", nargs="?", default="")
    actions["resolve"].add_argument("--apply", action="store_true", help="resolve what the dry run listed")
    step = actions["review"].add_mutually_exclusive_group()
    step.add_argument("--post", metavar="FILE", help="lint this review, and ask the owner's word to post it")
    step.add_argument("--nothing-new", metavar="WHY", help="record a re-look that found nothing to say")


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    """Show the status or the log. The other actions are in `RUN_IN`."""
    return _log(hub, args) if args.action == "log" else _status(hub, args)


def _status(hub: Hub, args: argparse.Namespace) -> int:
    found = overview.summary(hub, caller.of_command(hub).viewer)
    keys = ("id", "to", "kind", "text", "state", "reason", "folder", "session", "written", "changed")
    data = found._asdict() | {
        "queue": list(map(schema.encode, found.queue)),
        "drafts": draft_rows(found.drafts, keys),
        "needs_you": [{"id": name, **schema.encode(event)} for name, event in found.needs_you.items()],
        "handed": [{"id": name, **schema.encode(event)} for name, event in found.handed.items()],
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
        where = forges.titles(config.require(hub))
        yield f"{len(found.queue)} item(s) on {where}, {age(now - found.scanned)}."
    for name, event in found.needs_you.items():
        yield f"{name} needs you: {event.what}: {event.url}\n  outside text: {event.text}"
    for name, event in found.handed.items():
        yield f"{name} is open with {event.folder} ({age(now - event.at)}): {event.what}: {event.url}"
    for draft in found.drafts:
        if not draft.is_settled or draft.changed > now - overview.RECENT_SECONDS:
            yield f"{draft.id} to {draft.to}: {draft.state} {draft.reason}".rstrip()
            if draft.text:
                yield f"  {clip(draft.text, 100)}"


def _log(hub: Hub, args: argparse.Namespace) -> int:
    entries = overview.logged(hub, caller.of_command(hub).viewer, args.about)[-max(args.n, 1) :]
    lines = [f"{entry.at} {entry.kind}: {entry.text}" for entry in entries]
    show(
        args,
        [entry._asdict() for entry in entries],
        "\n".join(lines) or "The desk has logged nothing like that.",
    )
    return 0


def draft_rows(found: list[Draft], keys: tuple[str, ...]) -> list[dict[str, object]]:
    return [{key: getattr(draft, key) for key in keys} for draft in found]
