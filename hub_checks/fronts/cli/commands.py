"""Loading a command with its libraries and its parser, and turning its errors into an exit code."""

from __future__ import annotations

import argparse
import importlib
import os

from hub_checks.base.errors import HubError, explain
from hub_checks.base.logs import log_crash

from . import output
from .catalog import COMMANDS, FOR_EVERY_HUB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType


def new_parser(program: str, summary: str, example: str) -> argparse.ArgumentParser:
    return output.Parser(
        prog=program,
        description=summary,
        epilog=f"example: {example}",
        # Asking for the terminal's width would cost every command the import of shutil.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=78),
        allow_abbrev=False,
    )


def guarded(action: Callable[[], int], log_root: str | None) -> int:
    """Run a command. This is the one place where an error becomes a message and an exit code."""
    try:
        code = action()
        output.flush()
        return code
    except HubError as error:
        message, code = str(error), error.exit_code
    except KeyboardInterrupt:
        message, code = "interrupted", 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 1
    except OSError as error:
        message, code = explain(error), 1
    except Exception:
        message, code = log_crash(log_root or os.environ.get("TMPDIR") or "/tmp", "errors.log"), 3
    output.warn(message)
    return code


def module(name: str) -> ModuleType:
    """Import a module that a table of commands names."""
    return importlib.import_module(f"{__package__}.{name}")


def load(name: str) -> tuple[ModuleType, argparse.ArgumentParser]:
    module_name, summary, _ = COMMANDS[name]
    command = module(module_name)
    parser = new_parser(f"bin/hub {name}", summary, command.EXAMPLE)
    command.configure(parser)
    if name in FOR_EVERY_HUB:
        parser.add_argument("--all", action="store_true", help="in every hub on this machine")
    return command, parser


def parse(name: str, words: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    command, parser = load(name)
    if hasattr(command, "parse"):
        return command, command.parse(parser, words)
    return command, parser.parse_intermixed_args(words)


def runner(command: ModuleType, args: argparse.Namespace) -> ModuleType:
    """Find the module whose `run` does what was asked.

    A command's `RUN_IN` maps an action to another module, so that no action loads another's libraries.
    """
    name = getattr(command, "RUN_IN", {}).get(getattr(args, "action", None))
    return module(name) if name else command
