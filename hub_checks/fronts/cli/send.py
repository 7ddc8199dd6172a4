import argparse
import sys

from hub_checks.adapters.system import owner
from hub_checks.base.hub import Hub
from hub_checks.flows.operations.messages import MAX_CHARACTERS, send

from .actions import parse_with_free_text
from .calls import call_from_shell
from .output import add_json_option, report

EXAMPLE = 'bin/hub send projects/app "The schema change is on main; rebase before you migrate."'
parse = parse_with_free_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("to", help="a session, a folder, main, or the id of a message to reply to")
    parser.add_argument("text", nargs="+", help="the message, or - to read it from standard input")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    text = sys.stdin.read(4 * MAX_CHARACTERS) if args.text == ["-"] else " ".join(args.text)
    call = call_from_shell(hub)
    is_person = call.session is None and owner.doubt() is None
    return report(args, send(call, args.to, text, is_from_person=is_person))
