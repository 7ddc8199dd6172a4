import argparse
import sys

from hub_checks.base.hub import Hub

from . import journal
from .output import add_json_option, show

EXAMPLE = 'bin/hub send projects/app "The schema change is on main; rebase before you migrate."'
parse = journal.parse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("to", help="a session, a folder, main, or the id of a message to reply to")
    parser.add_argument("text", nargs="+", help="the message, or - to read it from standard input")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.adapters.hosts import caller
    from hub_checks.features.peers import messaging

    text = sys.stdin.read(4 * messaging.MAX_CHARACTERS) if args.text == ["-"] else " ".join(args.text)
    me = caller.of_command(hub)
    message_id, outlook = messaging.send(hub, me, args.to, text, me.session is None and _is_person())
    show(args, {"id": message_id, "state": "queued", "outlook": outlook}, f"Queued {message_id}. {outlook}")
    return 0


def _is_person() -> bool:
    from hub_checks.adapters.system import owner

    return owner.doubt() is None
