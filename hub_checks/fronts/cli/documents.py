"""What `report` and `handover` share: options, releases, and the account of what is left out."""

import argparse
import os
from collections.abc import Callable
from typing import TypeVar

from hub_checks.base import files
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.text import first, named
from hub_checks.flows.reports import drafts, page, screen
from hub_checks.flows.reports.document import Document
from hub_checks.model.notes.privacy import Viewer

from . import commands
from .output import add_json_option, aside, write, write_json

Made = TypeVar("Made", bound=Document)
MOST_LISTED = 20
LEFT_OUT = {
    screen.INTERNAL: "Left out {count} internal item(s), in {places}.",
    screen.PRIVATE: "Left out {count} item(s) that name a private folder, in {places}.",
    screen.UNCLOSED: "A comment is never closed in {places}, so the rest of that note or item is left out.",
}


def configure(parser: argparse.ArgumentParser, default: str) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help=f"a .md or .html file, or - to print (default: {default})")
    add("--force", action="store_true", help="replace the file if it exists")
    add("--release", action="append", default=[], metavar="ID", help="let a held line in (owner only)")
    add_json_option(parser)


def make(hub: Hub, args: argparse.Namespace, build: Callable[[], Made]) -> Made:
    """Build the document, after the releases that the owner confirms."""
    if args.release:
        commands.module("releasing_lines").release(hub, build, args.release)
    return build()


def write_one(hub: Hub, path: str, text: str) -> None:
    is_page = path.lower().endswith((".html", ".htm"))
    files.write_atomic(path, page.render(hub, text) if is_page else text)


def output_path(hub: Hub, args: argparse.Namespace, default: str = "") -> str:
    """The one file to write, once it is sure that it may be written. Empty for standard output."""
    if args.output == "-":
        return ""
    path = os.path.abspath(os.path.expanduser(args.output or default))
    drafts.require_place(hub, path, args.force)
    return path


def finish(args: argparse.Namespace, made: Document, paths: list[str]) -> int:
    """Say where the document is, and on standard error what the owner should know of it."""
    held = screen.held_for(Viewer.of_caller(made.hub), made.screen)
    if args.json:
        rows = [
            {"id": item.id, "place": item.place, "reason": item.reason, "text": item.text} for item in held
        ]
        write_json({"files": paths, "held": rows} | ({} if paths else {"text": made.text}))
    elif paths:
        write(f"Wrote {' and '.join(paths)}. It is a draft: read it before you pass it on.")
    else:
        write(made.text, end="")
    for notice in [*_left_out(made), *made.notices, *([] if args.json else _held(held))]:
        aside(notice)
    if problems := list(dict.fromkeys(made.screen.problems)):
        raise UnknownError(f"the document is incomplete: {'; '.join(problems[:5])}")
    return 0


def _left_out(made: Document) -> list[str]:
    hidden = list(filter(Viewer.of_caller(made.hub).sees, made.screen.hidden))
    lines = [f"Left out as private: {', '.join(hidden)}."] if hidden else []
    for cause, words in LEFT_OUT.items():
        if places := [place for one, place in made.screen.left_out if one == cause]:
            lines.append(words.format(count=len(places), places=named(list(dict.fromkeys(places)), 3)))
    if masked := made.text.count("[masked: "):
        lines.append(f"Masked {masked} value(s) that look like secrets.")
    return lines


def _held(held: list[screen.Held]) -> list[str]:
    if not held:
        return []
    lines = first([f"{item.id}  {item.place}, {item.reason}: {item.cause}" for item in held], MOST_LISTED)
    rest = "; --json lists them all" if len(held) > MOST_LISTED else ""
    return [
        f"Held back {len(held)} item(s). To let one in, add --release ID{rest}:",
        *(f"  {line}" for line in lines),
    ]
