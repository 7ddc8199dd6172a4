"""The one way out for a command's text. Readers have masked it; this disarms what a terminal would obey."""

import argparse
import sys

from hub_checks.base import quick_json
from hub_checks.base.control_codes import harmless, harmless_json
from hub_checks.base.errors import NOT_SET_UP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn, TextIO

    from hub_checks.flows.operations.call import Result


CLEAR = "\033[H\033[2J"


def write(text: str, end: str = "\n") -> None:
    _send(sys.stdout, [("", text + end)])


def write_screen(lines: list[tuple[str, str]], clears: bool) -> None:
    """Write lines, each given as its style, such as "1;31" or none, and its text."""
    _send(sys.stdout, [(style, f"{text}\n") for style, text in lines], CLEAR if clears else "")


def write_exactly(value: str) -> None:
    """Hand a stored secret to the program that asked for it. The caller has ruled out a terminal."""
    _send(sys.stdout, [], value)


def read_answer(question: str) -> str:
    return input(harmless(question))


def flush() -> None:
    """Send on what a library has printed, before this process ends or is replaced."""
    sys.stdout.flush()


def aside(text: str) -> None:
    """Write progress or a caveat, which is no part of the answer."""
    _send(sys.stderr, [("", f"{text}\n")])


def warn(problem: str) -> None:
    aside(f"hub: {_masked(problem)}")


def write_json(data: object) -> None:
    write(harmless_json(quick_json.dumps(data, ensure_ascii=False)))


class Parser(argparse.ArgumentParser):
    def exit(self, status: int = 0, message: str | None = None) -> "NoReturn":
        """End the command. argparse's errors quote what was typed."""
        if message:
            aside(_masked(message).rstrip("\n"))
        super().exit(status)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def show(args: argparse.Namespace, data: object, text: str) -> None:
    """Write the data if --json was given, and otherwise the text."""
    if getattr(args, "json", False):
        write_json(data)
    else:
        write(text)


def report(args: argparse.Namespace, result: "Result") -> int:
    """Show an operation's result, and return its exit code."""
    show(args, result.data, result.text)
    if result.caveat:
        warn(result.caveat)
    return result.exit_code


def _send(stream: "TextIO", parts: list[tuple[str, str]], own_codes: str = "") -> None:
    """All output ends here. Only `own_codes` and the styles reach the terminal as they are."""
    stream.write(own_codes)
    for style, text in parts:
        shown = harmless(text)
        stream.write(f"\033[{style}m{shown[:-1]}\033[0m\n" if style else shown)
    stream.flush()


def _masked(problem: str) -> str:
    """Mask a problem, which may quote what no reader has seen. Only then are the rules loaded."""
    from hub_checks.scanner.scan import mask

    try:
        return mask(problem)[0]
    except ModuleNotFoundError:  # It holds something that only a library can judge.
        return NOT_SET_UP
