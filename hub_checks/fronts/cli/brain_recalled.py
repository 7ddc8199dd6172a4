"""`bin/brain recalled`."""

import argparse
import time

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import recall_log

from . import output

MOMENTS = {"prompt": "at a prompt", "edit": "at an edit", "failure": "after a failure"}


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.n < 1:
        raise UsageError("-n must be 1 or more")
    rows = recall_log.read(Viewer.of_caller(hub))[: args.n]
    output.show(
        args, list(map(vars, rows)), "\n".join(map(_as_text, rows)) or "Nothing has been recalled yet."
    )
    return 0


def _as_text(row: recall_log.Recalled) -> str:
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(row.at))
    who = f"{row.session} in {row.session_folder}" if row.session_folder else row.session
    return f"{when}  {who}, {MOMENTS.get(row.moment, row.moment)}\n  {row.text}\n  why: {row.why}"
