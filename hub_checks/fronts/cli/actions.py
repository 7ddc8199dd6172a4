"""Commands that have actions, such as `order new`."""

import argparse

from .output import add_json_option


class Actions:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.group = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
        self.program = parser.prog

    def add(self, name: str, summary: str | None, example: str | None = None) -> argparse.ArgumentParser:
        """One with no summary is not listed."""
        epilog = None if example is None else f"example: {self.program} {name} {example}"
        parser = (
            self.group.add_parser(name, help=summary, description=summary, epilog=epilog, allow_abbrev=False)
            if summary
            else self.group.add_parser(name)
        )
        add_json_option(parser)
        return parser

    def add_all(self, summaries: dict[str, str]) -> dict[str, argparse.ArgumentParser]:
        return {name: self.add(name, summary) for name, summary in summaries.items()}


def parse_in_order(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """argparse cannot mix options in among the arguments where there are actions."""
    return parser.parse_args(words)
