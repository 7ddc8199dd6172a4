import argparse
import os
import re
import sys

from hub_checks.adapters.hosts import caller as callers
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.undo import display
from hub_checks.features.undo.planning import Plan
from hub_checks.flows import undoing
from hub_checks.model.sessions.caller import Caller

from .output import add_json_option, aside, read_answer, show, write

EXAMPLE = "bin/hub undo c-3fa9c2 src/export.py"
CHECKPOINT = re.compile(r"c-[0-9a-f]{6}")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "checkpoint",
        nargs="?",
        metavar="CHECKPOINT",
        help="go back to before it; by default, undo the last change",
    )
    add("paths", nargs="*", metavar="PATH", help="only these files or folders")
    add("--list", action="store_true", help="show the checkpoints, and what is not protected")
    add("-n", type=int, default=20, metavar="N", help="how many to list; the default is 20")
    add("--yes", action="store_true", help="do not ask first")
    add("--overwrite", action="store_true", help="also restore what someone else has changed since")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    caller, directory = callers.of_command(hub), _directory()
    name = args.checkpoint if CHECKPOINT.fullmatch(args.checkpoint or "") else ""
    typed = args.paths if name or not args.checkpoint else [args.checkpoint, *args.paths]
    paths = [os.path.join(directory, path) for path in typed]
    if args.list:
        return _list(caller, args, directory, paths, name)
    undo = undoing.prepare(caller, directory, name, paths, args.overwrite)
    outcome = display.outcome(caller.viewer, undo.top, undo.plan)
    (aside if args.json else write)(display.plan_as_text(undo.plan, outcome))
    if not undo.plan.steps:
        show(args, outcome, "Nothing was changed.")
        return int(bool(undo.plan.blocked))
    if not args.yes:
        _confirm()
    outcome["undo"], failed = undoing.carry_out(caller, undo)
    unrestored = display.outcome(caller.viewer, undo.top, Plan(undo.plan.checkpoint, left=failed))[
        "left_alone"
    ]
    outcome["left_alone"] |= unrestored
    outcome["steps"] = {path: does for path, does in outcome["steps"].items() if path not in unrestored}
    command = hub.command("hub", from_root=directory == hub.root)
    ending = f"Done{' in part' if failed else ''}. To take this back: {command} undo {outcome['undo']}"
    show(args, outcome, "\n".join([*display.left_as_lines(unrestored), ending]))
    return int(bool(failed))


def _list(caller: Caller, args: argparse.Namespace, directory: str, paths: list[str], name: str) -> int:
    rows, gaps = undoing.listed(caller, directory, paths, max(args.n, 1), name)
    if name and not rows:
        raise UsageError(f"there is no checkpoint {name}", next_step=undoing.SEE_THE_LIST)
    is_of_several = any(not f"{directory}/".startswith(f"{row['checkout']}/") for row in rows)
    text = "\n".join(display.as_text(row, is_of_several, is_alone=bool(name)) for row in rows)
    show(args, rows, text or "No checkpoints yet.")
    for gap in gaps:
        (aside if args.json else write)(gap)
    return 0


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise HubError("nothing was changed", next_step="to go ahead, repeat with --yes")
    if read_answer("Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
        raise HubError("nothing was changed")


def _directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # The command that is to be undone may have deleted it.
        return os.environ.get("PWD", "/")
