import argparse

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.flows.briefing import delivery

from .output import add_json_option, show

EXAMPLE = "bin/briefing --plain --dry-run"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plain", action="store_true", help="ask no model")
    parser.add_argument("--dry-run", action="store_true", help="print it, but journal and notify nothing")
    parser.add_argument("--auto", action="store_true", help="for the scheduler: not twice within six hours")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    config.require(hub)
    if args.auto and delivery.is_recent(hub):
        show(args, {"text": None, "why_plain": ""}, "already written")
        return 0
    briefing = delivery.compose(hub, use_model=not args.plain)
    if not args.dry_run:
        delivery.deliver(hub, briefing)
    summary = f"written plainly: {briefing.why_plain}" if briefing.why_plain else "written"
    show(args, vars(briefing), summary if args.auto else briefing.text)
    return 0
