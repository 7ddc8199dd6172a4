import argparse
import sys

from hub_checks.base.hub import Hub
from hub_checks.flows.operations.remember import MAX_CHARACTERS, remember

from .calls import call_from_shell
from .output import report

EXAMPLE = 'bin/hub remember ops/environments staging-nodes "Staging has two nodes." --rests-on main.tf'


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", help="a folder, or hub for the root")
    add("name", help="the file's name, without .md")
    add("fact", help="the text, or - to read it from standard input")
    add("--description", default="", metavar="TEXT", help="its line in the brief (default: the fact's start)")
    add(
        "--rests-on",
        action="append",
        default=[],
        metavar="PATH",
        help="code whose change casts doubt on it: PATH, PATH:10-20 or PATH#symbol",
    )
    add("--supersedes", action="append", default=[], metavar="NAME", help="a memory that this one retires")
    add("--replace", action="store_true", help="overwrite the fact of that name")
    add("--internal", action="store_true", help="keep it out of the report and the handover")


def run(hub: Hub, args: argparse.Namespace) -> int:
    fact = sys.stdin.read(MAX_CHARACTERS + 1) if args.fact == "-" else args.fact
    call = call_from_shell(hub)
    details = (args.description, args.rests_on, args.replace, args.supersedes, args.folder, args.internal)
    saved = remember(call, args.name, fact, *details)
    return report(args, saved)
