import argparse
import contextlib
import io
import os
import sys

from ..core.hub import Hub
from .output import add_json_option, show

EXAMPLE = "bin/doctor --offline -k hooks"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--offline", "--hub-offline", action="store_true", help="skip checks that need a network"
    )
    add_json_option(parser)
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
    with contextlib.redirect_stdout(io.StringIO() if args.json else sys.stdout):
        code, rows = run_doctor(hub, args.pytest_args, offline)
    if args.json:
        show(args, rows, "")
    return code
