import argparse
import sys

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.journal import MAX_CHARACTERS, journal
from hub_checks.flows.operations.journal_days import LIMIT, read_days

from .actions import parse_with_free_text
from .calls import call_from_shell
from .output import add_json_option, report, warn

EXAMPLE = 'bin/journal ops/environments "Rotated the staging certificate."; bin/journal --since 7d'
DAY_OPTIONS = ("--since", "--until")
INTERNAL = "--internal"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default="", help="a folder, or hub for the root")
    add("text", nargs="*", help="the entry, or - to read it from standard input")
    add(INTERNAL, action="store_true", help="keep the entry out of the report and the handover")
    add("--since", metavar="DAY", help="read the entries from that day on: 2027-01-01, yesterday, 7d")
    add("--until", metavar="DAY", help="read the entries up to that day")
    add("-n", type=int, default=LIMIT, metavar="N", help=f"read the latest N of them (default: {LIMIT})")
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments. Once an entry's text has begun, --since is part of it."""
    start = next((at for at, word in enumerate(words) if word.partition("=")[0] in DAY_OPTIONS), None)
    before = [word for word in words[:start] if word not in ("--json", "-n") and not word.isdecimal()]
    if start is not None and len(before) <= 1:
        args = parser.parse_intermixed_args(words)
        if args.text or args.n < 1:
            parser.error("to read, give at most a folder, and -n from 1; quote a day of several words")
        return args
    # The flag counts wherever it stands. In the middle of unquoted text it is a word of the entry too.
    plain = [word for word in words if word != "--json"]
    is_beside_text = INTERNAL in (*plain[:2], *plain[-1:])
    args = parse_with_free_text(parser, [word for word in words if word != INTERNAL or not is_beside_text])
    args.internal = INTERNAL in words
    if not args.text:
        parser.error("give a folder and the entry's text, or --since DAY to read the journal")
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    if not args.text:
        days = read_days(call_from_shell(hub), args.folder, args.since or "", args.until or "", args.n)
        if args.json and days.left_out:
            warn(days.left_out)
        return report(args, days)
    text = sys.stdin.read(2 * MAX_CHARACTERS) if args.text == ["-"] else " ".join(args.text)
    return report(args, journal(call_from_shell(hub), text, args.folder, args.internal))
