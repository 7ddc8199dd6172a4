"""The actions of `bin/hub comms` that work on pull requests."""

import argparse

from hub_checks.adapters import forges
from hub_checks.adapters.forges.gaps import as_far_as
from hub_checks.adapters.hosts import caller
from hub_checks.base import config, schema
from hub_checks.base.hub import Hub
from hub_checks.features.comms import review_scan
from hub_checks.features.comms.reviews import (
    names,
    parking,
    publishing,
    queue,
    resolving,
    review_file,
    transcript,
)

from .approve import ask
from .output import show


def run(hub: Hub, args: argparse.Namespace) -> int:
    actions = {"scan": _scan, "park": _park, "unpark": _unpark, "resolve": _resolve, "review": _review}
    return actions[args.action](hub, args)


def _scan(hub: Hub, args: argparse.Namespace) -> int:
    items, incomplete = as_far_as(lambda: review_scan.by_hand(hub))
    lines = []
    for needs_me, heading in ((True, "Needs you:"), (False, "For your information:")):
        if found := [f"  {queue.line(item)}" for item in items if item.needs_me == needs_me]:
            lines += [heading, *found]
    rows = [{**schema.encode(item), "outside_text": ["title", "quote"]} for item in items]
    if items or not incomplete:
        show(args, rows, "\n".join(lines) or f"Nothing waits on {forges.titles(config.require(hub))}.")
    if incomplete:
        raise incomplete
    return 0


def _park(hub: Hub, args: argparse.Namespace) -> int:
    if args.pull is not None:
        parking.park(hub, names.typed(hub, args.pull), args.why)
    parked = parking.parked(hub)
    lines = [f"{name} is parked since {row.since}. {row.why}".strip() for name, row in parked.items()]
    show(args, _parked(hub), "\n".join(lines) or "Nothing is parked.")
    return 0


def _unpark(hub: Hub, args: argparse.Namespace) -> int:
    parking.unpark(hub, ref := names.typed(hub, args.pull))
    show(args, _parked(hub), f"{ref} is back in the scan.")
    return 0


def _resolve(hub: Hub, args: argparse.Namespace) -> int:
    only = None if args.pull is None else names.on_own_server(hub, args.pull)
    steps, incomplete = as_far_as(lambda: (resolving.apply if args.apply else resolving.dry_run)(hub, only))
    lines = [step.line() for step in steps] or ["No open threads."]
    if any(step.action == resolving.Action.RESOLVE for step in steps):
        lines.append("Nothing is changed yet. To resolve these: bin/hub comms resolve --apply")
    if steps or not incomplete:
        show(args, list(map(vars, steps)), "\n".join(lines))
    if incomplete:
        raise incomplete
    return 0


def _review(hub: Hub, args: argparse.Namespace) -> int:
    ref = names.on_own_server(hub, args.pull)
    if args.post is not None:
        approval = publishing.request(hub, caller.of_command(hub), ref, review_file.read(args.post))
        if done := publishing.without_approval(hub, approval):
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


def _parked(hub: Hub) -> dict[str, object]:
    return {name: schema.encode(row) for name, row in parking.parked(hub).items()}
