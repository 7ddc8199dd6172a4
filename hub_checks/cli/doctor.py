import argparse
import os

from ..core.hub import Hub

EXAMPLE = "bin/doctor --offline -k hooks"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--offline", "--hub-offline", action="store_true", help="skip checks that need a network"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.usage = (
        "%(prog)s [--offline] [--json] [pytest's options, such as -k WORD, -n 4 or --junitxml FILE]"
    )


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args, others = parser.parse_known_args(words)
    args.pytest_args = others
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    from ..checks.runner import run_doctor

    offline = args.offline or os.environ.get("DOCTOR_OFFLINE") == "1"
    return run_doctor(hub, args.pytest_args, offline, args.json)
