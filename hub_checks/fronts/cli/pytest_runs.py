"""What the commands that are a pytest run share."""

import argparse
import contextlib
import io
import sys
from collections.abc import Callable

from .output import write_json


def parse_with_pytest_args(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args, others = parser.parse_known_args(words)
    args.pytest_args = others
    return args


def show_checks(args: argparse.Namespace, run: Callable[[], tuple[int, list[dict[str, str]]]]) -> int:
    with contextlib.redirect_stdout(io.StringIO() if args.json else sys.stdout):
        code, rows = run()
    if args.json:
        write_json(rows)
    return code
