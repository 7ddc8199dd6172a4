import argparse
import os

from hub_checks.base.hub import Hub
from hub_checks.checks.runner import run_doctor

from .output import add_json_option
from .pytest_runs import parse_with_pytest_args, show_checks

EXAMPLE = "bin/doctor --offline -k hooks"
parse = parse_with_pytest_args


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--offline", "--hub-offline", action="store_true", help="skip checks that need a network"
    )
    add_json_option(parser)
    parser.usage = (
        "%(prog)s [--offline] [--all] [--json] [pytest's options: -q, -k WORD, -n 4, --junitxml FILE]"
    )


def run(hub: Hub, args: argparse.Namespace) -> int:
    offline = args.offline or os.environ.get("DOCTOR_OFFLINE") == "1"
    return show_checks(args, lambda: run_doctor(hub, args.pytest_args, offline))
