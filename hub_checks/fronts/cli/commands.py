"""Loading a command with its libraries and its parser, and turning its errors into an exit code."""

from __future__ import annotations

import os

from hub_checks.base.errors import HubError, explain
from hub_checks.base.logs import log_crash

from . import output
from .catalog import COMMANDS, FOR_EVERY_HUB
from .quick_parser import NotPlain, QuickParser

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

# What agents run most. They use no more of argparse than QuickParser has.
QUICK = ("brain", "context", "journal", "sessions")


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
    return __import__(f"{__package__}.{name}", fromlist=["__name__"])


def load(name: str) -> tuple[ModuleType, argparse.ArgumentParser]:
    module_name, summary, _ = COMMANDS[name]
    command = module(module_name)
    parser = module("parser").new_parser(f"bin/hub {name}", summary, command.EXAMPLE)
    command.configure(parser)
    if name in FOR_EVERY_HUB:
        parser.add_argument("--all", action="store_true", help="in every hub on this machine")
    return command, parser


def parse(name: str, words: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    if name in QUICK:
        command, quick = module(COMMANDS[name][0]), QuickParser()
        command.configure(quick)
        try:
            return command, parse_with(quick, command, words)
        except NotPlain:
            pass
    command, parser = load(name)
    return command, parse_with(parser, command, words)


def parse_with(parser: argparse.ArgumentParser | QuickParser, command: ModuleType, words: list[str]) -> Any:
    return command.parse(parser, words) if hasattr(command, "parse") else parser.parse_intermixed_args(words)


def runner(command: ModuleType, args: argparse.Namespace) -> ModuleType:
    """Find the module whose `run` does what was asked.

    A command's `RUN_IN` maps an action to another module, so that no action loads another's libraries.
    """
    name = getattr(command, "RUN_IN", {}).get(getattr(args, "action", None))
    return module(name) if name else command
