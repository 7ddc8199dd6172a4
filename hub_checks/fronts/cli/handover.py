import argparse
import os
import re
import time

from hub_checks.base import files
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.ending.handover import Handover
from hub_checks.model.notes import folders, privacy
from hub_checks.model.notes.privacy import Viewer

from .output import aside, write

EXAMPLE = "bin/hub handover -o ~/acme-handover.md"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="default: reports/handover-DATE.md; - is standard output")
    add("--entries", type=int, default=10, metavar="N", help="journal entries per folder (default: 10)")
    add(
        "--with-private",
        action="store_true",
        help="include the private folders; needs an --output outside the hub",
    )
    add("--force", action="store_true", help="replace the file if it exists")


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.entries < 0:
        raise UsageError("--entries takes a number from 0 up")
    if not args.with_private and (unknown := privacy.unknown_names(hub)):
        raise HubError(
            f"no folder is called {unknown[0]}, so it cannot be left out",
            next_step="correct `private` in hub.yml",
        )
    path = os.path.abspath(args.output or hub.path("reports", f"handover-{time.strftime('%Y-%m-%d')}.md"))
    if args.output != "-":
        _check_output(hub, path, args)
    caller = Viewer.of_caller(hub)
    made = Handover(hub, caller if args.with_private else Viewer(hub, folders.ROOT), args.entries)
    if args.output == "-":
        write(made.text, end="")
    else:
        files.write_atomic(path, made.text)
        write(f"Wrote {path}. Read it before you pass it on.")
    hidden = list(filter(caller.sees, made.hidden))
    remarks = []
    if hidden:
        remarks.append(f"Left out as private: {', '.join(hidden)}.")
    if made.withheld:
        remarks.append(f"Left out {made.withheld} item(s) that name a private folder.")
    remarks += [_near_mentions(folder, made.text) for folder in hidden]
    if not made.has_all_secrets:
        remarks.append("The keyring could not be asked; only the secrets in hub.yml are named.")
    if made.masked:
        remarks.append(f"Masked {made.masked} value(s) that look like secrets.")
    for remark in filter(None, remarks):
        aside(remark)
    if problems := list(dict.fromkeys(made.problems)):
        raise UnknownError(f"the document is incomplete: {'; '.join(problems[:5])}")
    return 0


def _check_output(hub: Hub, path: str, args: argparse.Namespace) -> None:
    real = os.path.realpath(path)
    is_in_hub = real.startswith(f"{os.path.realpath(hub.root)}/")
    if args.with_private and is_in_hub:
        raise UsageError(
            "every session can read the hub, so with --with-private name a file outside it with -o"
        )
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"{path} is not a regular file", next_step="name one, or - for standard output")
    if os.path.lexists(path) and is_in_hub and not real.startswith(os.path.realpath(hub.path("reports"))):
        raise HubError(f"{path} is one of the hub's own files", next_step="name another")
    if os.path.lexists(path) and not args.force:
        raise HubError(
            f"{path} exists", next_step="pass --force to replace it, or name another with --output"
        )


def _near_mentions(folder: str, text: str) -> str:
    """Say where a folder's bare name still stands. It may be an everyday word, so a person has to judge."""
    name = folder.partition("/")[2]
    word = re.compile(rf"(?i)\b{re.escape(name)}\b")
    lines = [str(number) for number, line in enumerate(text.split("\n"), 1) if word.search(line)]
    return f'"{name}" still stands in line {", ".join(lines[:20])}.' if lines else ""
