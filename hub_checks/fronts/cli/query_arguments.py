"""The arguments of a command that takes a query: an action, options anywhere, and any text."""

from __future__ import annotations

import argparse
import sys

from hub_checks.base import streams

from . import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def parse_around_query(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments. What is not one of the options is query text, even with a dash in front."""
    takes_value = {name: action.nargs != 0 for action in parser._actions for name in action.option_strings}
    options, text, remaining = [], list[str](), iter(words)
    for word in remaining:
        if word == "--":
            text += remaining
        elif takes_value.get(word):
            options.append(f"{word}={next(remaining, '')}")
        elif (
            word in takes_value
            or takes_value.get(word.partition("=")[0])
            or (word[:2] == "-n" and word[2:].isdecimal())
        ):
            options.append(word)
        else:
            text.append(word)
    args = parser.parse_args([*options, *text[:1]])
    args.query = text[1:]
    return args


def piped_queries(most_characters: int) -> Iterator[str]:
    """The lines of standard input. One that is too long is reported, and counts as empty."""
    for line, is_whole in streams.lines(sys.stdin.buffer, 4 * most_characters):
        text = line.decode(errors="replace")
        if not is_whole or len(text) > most_characters:
            output.warn(f"skipped a query of over {most_characters} characters")
            text = ""
        yield text
