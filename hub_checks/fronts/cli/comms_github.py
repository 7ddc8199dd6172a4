from __future__ import annotations

import argparse

from hub_checks.base.hub import Hub

from .actions import Actions
from .output import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.features.comms.github.names import Ref

PULL = "OWNER/REPO#NUMBER, or its link"


def add_actions(group: Actions) -> None:
    """The actions of `bin/hub comms` that work on GitHub."""
    table = {
        "scan": (_scan, "list the pull requests that wait, for you or for others", ""),
        "park": (
            _park,
            "keep one out of the scan until it asks something, or list those",
            "acme/api#12 stale",
        ),
        "unpark": (_unpark, "bring it back", "acme/api#12"),
        "resolve": (_resolve, "resolve your answered threads whose authors then approved", "--apply"),
        "review": (_review, "write a transcript, or post a review of it", "acme/api#12 --post review.json"),
    }
    actions = {}
    for name, (run, text, example) in table.items():
        each = group.add(name, text, example)
        each.set_defaults(run_action=run)
        if name != "scan":
            each.add_argument(
                "pull", metavar="PR", nargs="?" if name in ("park", "resolve") else None, help=PULL
            )
        actions[name] = each
    actions["park"].add_argument("why", metavar="WHY", nargs="?", default="")
    actions["resolve"].add_argument("--apply", action="store_true", help="resolve what the dry run listed")
    step = actions["review"].add_mutually_exclusive_group()
    step.add_argument("--post", metavar="FILE", help="lint this review, and ask the owner's word to post it")
    step.add_argument("--nothing-new", metavar="WHY", help="record a re-look that found nothing to say")


def _scan(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.comms import scanning
    from hub_checks.features.comms.github.api import as_far_as

    items, incomplete = as_far_as(lambda: scanning.by_hand(hub))
    lines = []
    for needs_me, heading in ((True, "Needs you:"), (False, "For your information:")):
        if found := [f"  {each.line()}" for each in items if each.needs_me == needs_me]:
            lines += [heading, *found]
    rows = [{**vars(each), "outside_text": ["title", "quote"]} for each in items]
    if items or not incomplete:
        show(args, rows, "\n".join(lines) or "Nothing waits on GitHub.")
    if incomplete:
        raise incomplete
    return 0


def _park(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.comms.github import marks, names

    if args.pull is not None:
        marks.park(hub, names.parse(args.pull), args.why)
    parked = marks.read(hub, marks.PARKED)
    lines = [f"{name} is parked since {row['since']}. {row['why']}".strip() for name, row in parked.items()]
    show(args, parked, "\n".join(lines) or "Nothing is parked.")
    return 0


def _unpark(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.comms.github import marks, names

    marks.unpark(hub, ref := names.parse(args.pull))
    show(args, marks.read(hub, marks.PARKED), f"{ref} is back in the scan.")
    return 0


def _resolve(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.comms.github import resolving
    from hub_checks.features.comms.github.api import as_far_as

    only = None if args.pull is None else _named(hub, args.pull)
    steps, incomplete = as_far_as(lambda: (resolving.apply if args.apply else resolving.dry_run)(hub, only))
    lines = [step.line() for step in steps] or ["No open threads."]
    if any(step.action == resolving.RESOLVE for step in steps):
        lines.append("Nothing is changed yet. To resolve these: bin/hub comms resolve --apply")
    if steps or not incomplete:
        show(args, list(map(vars, steps)), "\n".join(lines))
    if incomplete:
        raise incomplete
    return 0


def _review(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.comms.github import posting, review_file, transcript

    from .approve import ask

    ref = _named(hub, args.pull)
    if args.post is not None:
        approval = posting.request(hub, caller.of_command(hub), ref, review_file.read(args.post))
        if done := posting.without_approval(hub, approval):
            show(args, {"state": "posted", **done}, f"{done['outcome']} {done['url']}")
        else:
            ask(hub, args, approval)
    elif args.nothing_new is not None:
        head = transcript.record_relook(hub, ref, args.nothing_new)
        show(args, {"head": head}, f"{ref} counts as reviewed at {head[:9]}.")
    else:
        path, head = transcript.write(hub, ref)
        show(args, {"transcript": path, "head": head}, f"transcript: {path}\nhead: {head}")
    return 0


def _named(hub: Hub, typed: str) -> Ref:
    """The pull request that was typed. A link must be to the desk's own server."""
    from hub_checks.features.comms.github import names, reading
    from hub_checks.features.comms.github.api import Api

    ref = names.parse(typed)
    if "://" in typed:
        names.require_same_server(typed, reading.require(Api(hub), ref).url)
    return ref
