"""argparse, as every command uses it."""

import argparse

from . import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class Parser(argparse.ArgumentParser):
    def exit(self, status: int = 0, message: str | None = None) -> "NoReturn":
        if message:
            output.refuse(message)
        super().exit(status)


def new_parser(program: str, summary: str, example: str) -> argparse.ArgumentParser:
    return Parser(
        prog=program,
        description=summary,
        epilog=f"example: {example}",
        # Asking for the terminal's width would cost every command the import of shutil.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=78),
        allow_abbrev=False,
    )
