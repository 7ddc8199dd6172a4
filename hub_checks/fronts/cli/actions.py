"""Commands that have actions, such as `order new`."""

import argparse

from .output import add_json_option


class Actions:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.group = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
        self.program = parser.prog

    def add(self, name: str, summary: str | None, example: str | None = None) -> argparse.ArgumentParser:
        """Add an action. One with no summary is not listed."""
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
    """Parse without mixing options in among the arguments, which argparse cannot where there are actions."""
    return parser.parse_args(words)


def parse_with_free_text(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments.

    After the first everything is text, even what starts with a dash, except a last --json.
    """
    start = next((at + 1 for at, word in enumerate(words) if not word.startswith("-")), len(words))
    text = words[start + (words[start : start + 1] == ["--"]) :]
    if text in (["-h"], ["--help"]):
        return parser.parse_args(text)
    last = [text.pop()] if text[-1:] == ["--json"] else []
    return parser.parse_args([*last, *words[:start], "--", *text])
