"""The --json option, and commands that are a pytest run."""

import argparse
import contextlib
import io
import json
import sys
from collections.abc import Callable


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def show(args: argparse.Namespace, data: object, text: str) -> None:
    print(json.dumps(data, ensure_ascii=False) if args.json else text)


def parse_with_pytest_args(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args, others = parser.parse_known_args(words)
    args.pytest_args = others
    return args


def show_checks(args: argparse.Namespace, run: Callable[[], tuple[int, list[dict[str, str]]]]) -> int:
    with contextlib.redirect_stdout(io.StringIO() if args.json else sys.stdout):
        code, rows = run()
    if args.json:
        show(args, rows, "")
    return code
