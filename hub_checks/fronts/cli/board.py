import argparse
import contextlib

from hub_checks.adapters.hosts import caller
from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.fronts.board import listening
from hub_checks.fronts.board.access import Access

from .output import aside, write

EXAMPLE = "bin/hub board --port 8400"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the default is any free one")
    parser.add_argument("--no-open", action="store_true", help="only print the address")
    parser.add_argument("--read-only", action="store_true", help="skip the owner check; no button works")


def run(hub: Hub, args: argparse.Namespace) -> int:
    if not 0 <= args.port <= 65535:
        raise UsageError("a port is a number up to 65535")
    listener, is_person, is_owner = listening.listen(args.port), owner.doubt() is None, False
    if is_person and not args.read_only:
        # Any other answer leaves a board to look at.
        with contextlib.suppress(HubError):
            owner.confirm("approve from the board", "Let this board approve, reject and send as you?")
            is_owner = True
    access = Access(hub.root, listener.getsockname()[1], caller.of_command(hub).folder, is_person, is_owner)
    write(access.url)
    power = "Whoever has this address can approve as you" if is_owner else "Read-only"
    aside(f"{power}. Ctrl-C stops the board; agents go on.")
    if is_person and not args.no_open:
        listening.open_in_browser(access)
    # The browser starts while this loads.
    from hub_checks.fronts.board.app import serve

    serve(access, listener)
    return 0
