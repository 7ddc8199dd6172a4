import argparse
import os
import shlex
import sys

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.guard import tool_calls
from hub_checks.features.guard.command import MOST_CHARACTERS
from hub_checks.flows import explaining

from .output import add_json_option, show

EXAMPLE = """bin/hub guard -- kubectl delete deployment api
         bin/hub guard -- 'cat drop.sql | psql'"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "command",
        nargs="*",
        metavar="WORD",
        help="a command's words, after --; a single one is a whole line, and - reads it from standard input",
    )
    parser.add_argument("--edit", metavar="PATH", help="judge an edit of this file instead")
    parser.add_argument("--read", metavar="PATH", help="judge a read of this file instead")
    parser.add_argument("--main", action="store_true", help="as the main session's call")
    parser.add_argument("--away", action="store_true", help="as in away mode")
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments. From the command's first word on, everything is the command's."""
    at = 0
    while words[at : at + 1] not in ([], ["--"], ["-"]) and words[at].startswith("-"):
        at += 2 if words[at] in ("--edit", "--read") else 1
    args = parser.parse_args(words[:at])
    args.command = words[at + 1 :] if words[at : at + 1] == ["--"] else words[at:]
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    text = args.command[0] if len(args.command) == 1 else shlex.join(args.command)
    if text == "-":
        text = sys.stdin.buffer.read(4 * MOST_CHARACTERS + 1).decode("utf-8-sig", errors="replace")
    if len([given for given in (text.strip(), args.edit, args.read) if given]) != 1:
        raise UsageError("give either a command after --, or --edit PATH, or --read PATH")
    asker = caller.of_command(hub)
    situation = tool_calls.situation_of(hub, os.getcwd(), asker.session, is_main=args.main)
    situation.is_away |= args.away
    if args.edit:
        found = explaining.of_edit(situation, args.edit)
    elif args.read:
        found = explaining.of_read(situation, args.read)
    else:
        found = explaining.of_command(situation, text)
    show(args, found, _described(found))
    return int(found["verdict"] != "pass")


def _described(found: explaining.Explanation) -> str:
    head = f'{found["verdict"].capitalize()}, by the rule "{found["rule"]}": {found["why"]}.'
    lines = [f"{head} {found['instead']}".strip() if found["rule"] else "Pass: no rule stops it."]
    for at, part in enumerate(found["parts"]):
        lines += [] if at else [""]
        indent = "  " * len(part["inside"])
        lines.append(f"{part['verdict']:<12}{indent}{part['text']}")
        if part["why"]:
            lines.append(f"{'':<12}{indent}^ {part['rule']}{': ' if part['rule'] else ''}{part['why']}")
    return "\n".join(lines)
