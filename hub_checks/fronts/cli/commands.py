"""What every command shares: loading it with its parser, and turning its errors into an exit code."""

from __future__ import annotations

import argparse
import importlib
import os
import sys

from hub_checks.base.errors import HubError, explain
from hub_checks.base.logs import log_crash

from .catalog import COMMANDS, FOR_EVERY_HUB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType


def new_parser(program: str, summary: str, example: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=program,
        description=summary,
        epilog=f"example: {example}",
        # Asking for the terminal's width would cost every command the import of shutil.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=78),
        allow_abbrev=False,
    )


def guarded(action: Callable[[], int], log_root: str | None) -> int:
    """The one place where an error becomes a message and an exit code."""
    try:
        code = action()
        sys.stdout.flush()
        return code
    except HubError as error:
        message, code = str(error), error.exit_code
    except KeyboardInterrupt:
        message, code = "interrupted", 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        message, code = explain(error), 1
    except Exception:
        import tempfile

        message, code = log_crash(log_root or tempfile.gettempdir(), "errors.log"), 3
    print(f"hub: {message}", file=sys.stderr)
    return code


def load(name: str) -> tuple[ModuleType, argparse.ArgumentParser]:
    module_name, summary, _ = COMMANDS[name]
    command = importlib.import_module(f"{__package__}.{module_name}")
    parser = new_parser(f"bin/hub {name}", summary, command.EXAMPLE)
    command.configure(parser)
    if name in FOR_EVERY_HUB:
        parser.add_argument("--all", action="store_true", help="in every hub on this machine")
    return command, parser
