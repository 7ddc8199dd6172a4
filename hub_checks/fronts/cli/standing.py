import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.grant import Standing
from hub_checks.features.guard import grant, standing
from hub_checks.flows.unattended import starts, ticket_triggers, triggers
from hub_checks.scanner.display import safe

from .output import add_json_option, show

EXAMPLE = "bin/hub standing on --days 90 --at-once 2"
TERMS = ("days", "bypass", "at_once", "per_day")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", default="status", choices=["on", "off", "status"])
    add("--days", type=float, metavar="N", help=f"on: for how long (default: {standing.DAYS}, at most 366)")
    add("--at-once", type=int, metavar="N", help=f"on: teams at once (default: {standing.AT_ONCE})")
    add("--per-day", type=int, metavar="N", help=f"on: starts in 24 hours (default: {standing.PER_DAY})")
    add("--bypass", action="store_true", default=None, help="on: these teams run without permission prompts")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    given = {name: getattr(args, name) for name in TERMS if getattr(args, name) is not None}
    if args.action == "on":
        owner.require_terminal("give a standing word")
        ticket_triggers.clone_repos(hub)
        if not (found := triggers.every(hub)):
            raise HubError(
                "nothing is set up to start teams",
                next_step="list a routine in a folder's ROUTINES.md; bin/hub status says why one cannot run",
            )
        word = standing.draft(hub, found, **given)
        line = standing.sudo_line(hub, word)
        terms = [
            text for trigger in found for text in (trigger.name, *(f"  {term}" for term in trigger.terms))
        ]
        asking = f"Nothing has changed yet. To allow these {_caps(word)}, run:"
        show(args, {"command": line}, "\n".join([safe("\n".join(terms)), "", asking, "", line]))
        return 0
    if given:
        raise UsageError("those options belong to: bin/hub standing on")
    told = []
    if args.action == "off":
        standing.take_back(hub)
        told = starts.tend(hub)
    latest, viewer = standing.latest(hub), caller.of_command(hub).viewer
    rows = {
        trigger.name: _refusal(hub, trigger) for trigger in triggers.every(hub) if viewer.sees(trigger.folder)
    }
    heading = f"The standing word holds {_caps(latest)}." if latest else "There is no standing word."
    lines = [f"{name}: {refusal or 'allowed'}" for name, refusal in rows.items()]
    data = {"until": latest.until if latest else None, "refusals": rows}
    show(args, data, "\n".join([heading, *lines, *told]))
    return 0


def _refusal(hub: Hub, trigger: standing.Trigger) -> str:
    try:
        standing.require(hub, trigger)
    except standing.NoWord as error:
        return str(error)
    return ""


def _caps(word: Standing) -> str:
    return (
        f"until {grant.clock(word.until)}, for {word.at_once} team(s) at once "
        f"and {word.per_day} start(s) a day, "
        f"each for up to {word.most_hours:g} hours and {word.most_turns} turns, "
        f"{'without' if word.bypass else 'with'} permission prompts"
    )
