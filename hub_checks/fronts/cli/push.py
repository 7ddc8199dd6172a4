import argparse

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub
from hub_checks.features.orders import pushing, repos

from .approve import ask
from .output import add_json_option

EXAMPLE = "bin/hub push acme/api 4e1243b main"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="a name from a Code table, or a checkout's path")
    parser.add_argument("commit", metavar="COMMIT")
    parser.add_argument("branch", metavar="BRANCH")
    parser.add_argument("--remote", default="origin")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    repo = repos.choose(hub, None, args.repo)[1]
    ask(hub, args, pushing.request(hub, caller.of_command(hub), repo, args.commit, args.branch, args.remote))
    return 0
