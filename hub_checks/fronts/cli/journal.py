import argparse
import sys

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub
from hub_checks.model.notes import journal, writable
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.sessions import registry

from .output import add_json_option, show

EXAMPLE = 'bin/journal ops/environments "Rotated the staging certificate."'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="a folder, or hub for the root")
    parser.add_argument("text", nargs="+", help="the entry, or - to read it from standard input")
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments.

    After the folder everything is text, even what starts with a dash, except a last --json.
    """
    start = next((at + 1 for at, word in enumerate(words) if not word.startswith("-")), len(words))
    text = words[start + (words[start : start + 1] == ["--"]) :]
    if text in (["-h"], ["--help"]):
        return parser.parse_args(text)
    last = [text.pop()] if text[-1:] == ["--json"] else []
    return parser.parse_args([*last, *words[:start], "--", *text])


def run(hub: Hub, args: argparse.Namespace) -> int:
    me, folder = caller.of_command(hub), resolve_folder(hub, args.folder)
    writable.require(hub, me.viewer, folder)
    text = sys.stdin.read(journal.MAX_ENTRY_CHARACTERS * 2) if args.text == ["-"] else " ".join(args.text)
    entry = journal.write(hub, folder, text)
    registry.note_own_entry(me.session, entry)
    masked = writable.masking_notice(entry.masked)
    show(args, vars(entry), f"Journaled for {entry.folder} at {entry.clock} UTC.{masked}")
    return 0
