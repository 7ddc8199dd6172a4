import argparse

from hub_checks.adapters.notify import notifier
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.hub import Hub

from .actions import parse_in_order
from .output import add_json_option, show

EXAMPLE = 'bin/hub notify "Does this reach my phone?"'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="what to say; put -- before text that starts with a dash")
    parser.add_argument("--title", default="", help="the default is the hub's name")
    add_json_option(parser)


parse = parse_in_order


def run(hub: Hub, args: argparse.Namespace) -> int:
    text = " ".join(args.text)
    if not text.strip():
        raise UsageError("the text is empty", next_step="give something to say")
    if notifier.is_quiet():
        raise HubError("MONITOR_QUIET=1 silences notifications", next_step="unset it to send one")
    outcomes = notifier.try_channels(hub, args.title, text)
    lines = [
        ": ".join(filter(None, [outcome.channel, outcome.status, outcome.detail])) for outcome in outcomes
    ]
    show(args, [outcome._asdict() for outcome in outcomes], "\n".join(lines))
    statuses = {outcome.status for outcome in outcomes}
    if "failed" in statuses:
        return 1
    return UnknownError.exit_code if "unknown" in statuses and "sent" not in statuses else 0
