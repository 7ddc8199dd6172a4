"""What the commands that are a pytest run share."""

import argparse
import contextlib
import io
from collections.abc import Callable

from .output import write_json


def parse_with_pytest_args(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args, others = parser.parse_known_args(words)
    args.pytest_args = others
    return args


def quiet_for_json(args: argparse.Namespace) -> contextlib.AbstractContextManager[object]:
    """Drop pytest's own report where JSON was asked for."""
    return contextlib.redirect_stdout(io.StringIO()) if args.json else contextlib.nullcontext()


def show_checks(args: argparse.Namespace, run: Callable[[], tuple[int, list[dict[str, str]]]]) -> int:
    with quiet_for_json(args):
        code, rows = run()
    if args.json:
        write_json(rows)
    return code
