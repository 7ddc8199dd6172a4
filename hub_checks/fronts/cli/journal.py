import argparse
import sys

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.journal import MAX_CHARACTERS, journal

from .actions import parse_with_free_text
from .calls import call_from_shell
from .output import add_json_option, report

EXAMPLE = 'bin/journal ops/environments "Rotated the staging certificate."'
parse = parse_with_free_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="a folder, or hub for the root")
    parser.add_argument("text", nargs="+", help="the entry, or - to read it from standard input")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    text = sys.stdin.read(2 * MAX_CHARACTERS) if args.text == ["-"] else " ".join(args.text)
    return report(args, journal(call_from_shell(hub), text, args.folder))
