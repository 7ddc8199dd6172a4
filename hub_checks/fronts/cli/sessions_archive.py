"""`bin/hub sessions import`, `list` and `show`."""

import argparse

from hub_checks.base import progress, schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.history import display, intake, queries, reading, retention, transcript
from hub_checks.flows.operations.past_sessions import scope_of

from . import output
from .calls import call_from_shell

LISTED = 30
PROGRESS_EVERY = 100


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "import":
        return _import(hub, args)
    call = call_from_shell(hub)
    scope = scope_of(call, args.folder, args.host, args.since, args.until)
    catch_up(hub)
    if args.action == "list":
        return _list(hub, args, scope)
    session = reading.session(call.viewer, args.query[0])
    if args.json:
        output.write_json(transcript.as_data(session))
    else:
        output.write(transcript.as_text(session, args.line, args.full))
    return 0


def catch_up(hub: Hub) -> None:
    if caveat := intake.catch_up(hub):
        output.warn(caveat)


def _import(hub: Hub, args: argparse.Namespace) -> int:
    def tell(done: int, total: int) -> None:
        if done % PROGRESS_EVERY == 0:
            progress.say(f"Read {done} of {total} sessions.")

    tally = intake.take_all(hub, progress=tell)
    if reason := retention.why_off(hub):
        raise HubError(reason)
    text = f"Sessions: {tally.new} new, {tally.updated} updated, {tally.unchanged} unchanged."
    if tally.skipped:
        text += f" Skipped {tally.skipped} torn, huge or unknown record(s)."
    output.show(args, schema.encode(tally), f"{text}\n{tally.advice()}".rstrip())
    return 0


def _list(hub: Hub, args: argparse.Namespace, scope: queries.Scope) -> int:
    found = queries.listed(scope)
    # JSON is for programs, which want all unless they say how many.
    shown = found[: args.n or (None if args.json else LISTED)]
    lines = list(map(display.heading, shown))
    if len(shown) < len(found):
        lines.append(f"… and {len(found) - len(shown)} earlier; -n {len(found)} lists them all.")
    text = "\n".join(lines) or queries.why_none(hub) or "No such session."
    output.show(args, list(map(display.data, shown)), text)
    for path in (damaged := queries.damaged_files(hub)):
        output.warn(f"{path} is damaged, so its session is unknown; restore or delete it")
    return 3 if damaged else 0
