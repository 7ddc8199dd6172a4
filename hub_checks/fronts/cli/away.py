import argparse
import time

from hub_checks.adapters.hosts import caller
from hub_checks.base.clock import DAY
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.guard import grant
from hub_checks.flows import away
from hub_checks.model.notes import typed_times

from .output import add_json_option, show

EXAMPLE = 'bin/hub away on --until "monday 9:00" --server linear'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="status", choices=["on", "off", "status"])
    end = parser.add_mutually_exclusive_group()
    end.add_argument("--days", type=float, metavar="N", help="on: for how long (default: 1, at most 7)")
    end.add_argument("--until", metavar="WHEN", help="on: such as 12h, tomorrow 8:00 or friday")
    parser.add_argument("--bypass", action="store_true", help="on: teams run without permission prompts")
    parser.add_argument(
        "--server", action="append", default=[], metavar="NAME", help="on: a tool server that agents may call"
    )
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "on":
        return _on(hub, args)
    if args.days is not None or args.until or args.bypass or args.server:
        raise UsageError("those options belong to: bin/hub away on")
    viewer = caller.of_command(hub).viewer
    ended = away.turn_off(hub) if args.action == "off" else None
    granted = grant.current(hub)
    sections = (away.report(hub, viewer, ended.since) if ended else {}) | {
        "waiting": away.waiting(hub, viewer)
    }
    if granted:
        heading = f"Away mode is on {_terms(granted.until, granted.allows_bypass, list(granted.servers))}."
    else:
        heading = "Away mode is off." + (f" It began on {grant.clock(ended.since)}." if ended else "")
    data = {"on": bool(granted), **(vars(granted) if granted else {}), **sections}
    show(args, data, "\n".join([heading, *away.as_text(sections)]))
    return 0


def _on(hub: Hub, args: argparse.Namespace) -> int:
    days = 1 if args.days is None else args.days
    until = typed_times.parse(args.until) if args.until else time.time() + days * DAY
    line = away.sudo_line(hub, until, args.bypass, args.server)
    text = (
        f"Nothing has changed yet. To be away {_terms(until, args.bypass, args.server)}, "
        f"run this in a terminal of your own:\n\n{line}\n\nThen check with: bin/hub away status"
    )
    show(args, {"command": line, "until": int(until)}, text)
    return 0


def _terms(until: float, allows_bypass: bool, servers: list[str]) -> str:
    prompts = "without permission prompts for teams" if allows_bypass else "with permission prompts"
    return f"until {grant.clock(until)}, {prompts}, and with the tool servers: {', '.join(['hub', *servers])}"
