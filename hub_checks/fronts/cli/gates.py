import argparse

from hub_checks.base.hub import Hub
from hub_checks.checks.runner import run_gates

from .output import add_json_option
from .pytest_runs import parse_with_pytest_args, show_checks

EXAMPLE = "bin/hub gates --hub-since origin/main"
parse = parse_with_pytest_args


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", "--hub-since", metavar="COMMIT", help="check only what came after it")
    add_json_option(parser)
    parser.usage = "%(prog)s [--since COMMIT] [--json] [pytest's options, such as --junitxml FILE]"


def run(hub: Hub, args: argparse.Namespace) -> int:
    since = [f"--hub-since={args.since}"] if args.since else []
    return show_checks(args, lambda: run_gates(hub, [*since, *args.pytest_args]))
