import argparse

from hub_checks.adapters import walls
from hub_checks.adapters.walls import clients
from hub_checks.adapters.walls.plans import Plan
from hub_checks.adapters.walls.rules import HIDDEN, READ, SCRATCH, WRITE
from hub_checks.base import environment
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.flows.walls import running
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer

from .output import add_json_option, aside, show

EXAMPLE = "bin/hub wall projects/app -- npm test\n         bin/hub wall projects/app"
TITLES = {
    WRITE: "Can write",
    READ: "Can only read, like all that is not listed",
    HIDDEN: "Cannot read",
    SCRATCH: "Gets an empty one of its own",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="a folder, or hub for the main session")
    parser.add_argument("--print", action="store_true", help="print the walls that COMMAND would get")
    add_json_option(parser)
    parser.usage = "%(prog)s FOLDER [--print] [--json] [-- COMMAND]"


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    end = words.index("--") if "--" in words else len(words)
    args = parser.parse_args(words[:end])
    args.command = words[end + 1 :]
    if end < len(words) and not args.command:
        parser.error("give a command after --")
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    folder = resolve_folder(hub, args.folder, Viewer.of_caller(hub))
    host = clients.named_in(args.command)
    if args.command and not (args.print or args.json):
        environment.apply(environment.for_session(hub, folder, []))
        return running.run(hub, folder, args.command, host)
    plan = Plan(hub, folder)
    listed = plan.listing(host)
    data = {kind: listed.get(kind, []) for kind in TITLES}
    parts = ["\n  ".join([f"{TITLES[kind]}:", *map(with_tilde, data[kind])]) for kind in TITLES if data[kind]]
    show(args, data, "\n".join(parts))
    for line in running.left_closed(plan):
        aside(line)
    walls.require()
    return 0
