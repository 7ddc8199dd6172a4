"""Reading plainly typed arguments without argparse, which takes longer to load than a search takes to run.

It takes the calls that a command makes of argparse. Help, mistakes and rare spellings raise `NotPlain`,
and argparse then reads the same words.
"""

from __future__ import annotations

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, NoReturn


class NotPlain(Exception):
    pass


class Argument:
    def __init__(
        self,
        name: str,
        *,
        action: str = "store",
        nargs: str | None = None,
        default: object = None,
        type: Callable[[str], object] = str,
        choices: list[str] | None = None,
        dest: str = "",
        metavar: str = "",
        help: str = "",
    ) -> None:
        self.option_strings = [name] if name.startswith("-") else []
        self.dest = dest or name.lstrip("-").replace("-", "_")
        self.nargs, self.default = {"store": (nargs, default), "store_true": (0, False)}[action]
        self.type, self.choices = type, choices

    def value(self, word: str) -> object:
        if word == "--" or (self.choices and word not in self.choices):
            raise NotPlain
        try:
            return self.type(word)
        except ValueError:
            raise NotPlain from None


class QuickParser:
    def __init__(self) -> None:
        self._actions = [Argument(name, action="store_true") for name in ("-h", "--help")]

    def add_argument(self, name: str, **settings: Any) -> None:
        self._actions.append(Argument(name, **settings))

    def error(self, message: str) -> NoReturn:
        raise NotPlain

    def parse_intermixed_args(self, words: list[str]) -> SimpleNamespace:
        if "--" in words:
            raise NotPlain
        return self.parse_args(words)

    def parse_args(self, words: list[str]) -> SimpleNamespace:
        arguments = self._actions[2:]
        values = {argument.dest: argument.default for argument in arguments}
        options = {name: argument for argument in arguments for name in argument.option_strings}
        text: list[str] = []
        # What argparse makes of text on both sides of an option depends on its version.
        has_text_ended, remaining = False, iter(words)
        for word in remaining:
            name, has_value, given = word.partition("=")
            if option := options.get(name):
                has_text_ended = bool(text)
                values[option.dest] = _option_value(option, given if has_value else None, remaining)
            elif has_text_ended or (word.startswith("-") and word != "--"):
                raise NotPlain
            else:
                text += (list(remaining) or [word]) if word == "--" else [word]
        return SimpleNamespace(**values | _positional_values(arguments, text))


def _option_value(option: Argument, given: str | None, remaining: Iterator[str]) -> object:
    if option.nargs == 0 and given is None:
        return True
    if given is None:
        given = next(remaining, "-")
    if option.nargs is not None or not given or given.startswith("-"):
        raise NotPlain
    return option.value(given)


def _positional_values(arguments: list[Argument], text: list[str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for argument in (argument for argument in arguments if not argument.option_strings):
        if argument.nargs == "*":
            values[argument.dest], text = list(map(argument.value, text)), []
        elif text and argument.nargs in (None, "?"):
            values[argument.dest], text = argument.value(text[0]), text[1:]
        elif argument.nargs != "?":
            raise NotPlain
    if text:
        raise NotPlain
    return values
