import argparse
import os

from hub_checks.adapters.system import known_hubs
from hub_checks.base import environment
from hub_checks.base.errors import HubError
from hub_checks.base.home import with_tilde

from .output import add_json_option, show

EXAMPLE = "bin/hub list"
GONE = "moved or deleted; run bin/setup where it is now, or drop it with: hub list --prune"
NONE = "no hub is set up on this machine; make one with hub create, or run bin/setup in a clone"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prune", action="store_true", help="drop those that are no longer where they were")
    add_json_option(parser)


def run_anywhere(args: argparse.Namespace) -> int:
    require_person()
    if args.prune:
        for hub in known_hubs.missing():
            known_hubs.forget(hub["id"])
    rows = [
        {"name": hub["name"], "root": hub["root"], "is_present": is_present}
        for is_present, hubs in ((True, known_hubs.present()), (False, known_hubs.missing()))
        for hub in hubs
    ]
    width = max((len(str(row["name"])) for row in rows), default=0)
    lines = [
        f"{row['name']:<{width}}  {with_tilde(str(row['root']))}"
        + ("" if row["is_present"] else f"  ({GONE})")
        for row in rows
    ]
    show(args, rows, "\n".join(lines) or f"N{NONE[1:]}.")
    return 0


def require_person() -> None:
    if os.environ.get(environment.HUB):
        raise HubError(
            "a session of one hub is not shown the others", next_step="run this in a terminal of your own"
        )
