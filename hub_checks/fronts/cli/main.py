"""`bin/hub COMMAND`. A command is a module with EXAMPLE, `configure` and `run`, imported only when used."""

import argparse
import os
from collections.abc import Callable

from hub_checks.adapters.hosts import caller
from hub_checks.base import environment, files, progress, store, venv
from hub_checks.base.cache import save_caches
from hub_checks.base.errors import NOT_SET_UP, HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.template_files import IGNORED_LINKS, UPDATE_MARK

from . import commands, output
from .catalog import ANYWHERE, COMMANDS, EVERYDAY, FOLLOW, FOR_EVERY_HUB, TOPICS, UNLISTED


def main(root: str, args: list[str]) -> int:
    if args[:1] in (["-h"], ["--help"], ["help"]):
        output.write(every_command() if "--all" in args else usage())
        return 0
    if not args:
        output.aside(usage())
        return 2
    name, *words = args
    # A commit of Copier's update removes files too. What it lost is for the next command to tell.
    if name == FOLLOW and os.path.exists(os.path.join(root, UPDATE_MARK)):
        return 0
    return commands.guarded(lambda: _run_from(Hub(root), name, words), root)


def needs_no_hub(words: list[str]) -> bool:
    return bool(words) and (words[0] in ANYWHERE or (words[0] in FOR_EVERY_HUB and "--all" in words))


def usage() -> str:
    return _listing(EVERYDAY, f"bin/hub --help --all lists all {len(COMMANDS)} commands.", "")


def every_command() -> str:
    return _listing({topic: tuple(listed) for topic, listed in TOPICS.items()})


def _listing(groups: dict[str, tuple[str, ...]], *ending: str) -> str:
    lines = ["usage: bin/hub COMMAND [--help]"]
    for title, names in groups.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{COMMANDS[name][1]}" for name in names)]
    return "\n".join([*lines, "", *ending, "example: bin/hub context projects/app"])


def run_without_hub(name: str, words: list[str]) -> int:
    command, args = commands.parse(name, words)
    if hasattr(command, "run_anywhere"):
        return int(command.run_anywhere(args))
    from . import every_hub

    return every_hub.run(name, words, args)


def run_unlisted(hub: Hub | None, name: str, words: list[str]) -> int:
    """Run a command of UNLISTED with the libraries that are there. None is installed for it."""
    module_name, needs_libraries = UNLISTED[name]
    if hub and needs_libraries and not venv.is_built(hub):
        # A commit hook, or a command that runs before setup, has nothing to put back yet.
        if name == FOLLOW:
            return 0
        raise HubError(NOT_SET_UP)
    return int(commands.module(module_name).run_unlisted(hub, words))


def _run_from(hub: Hub, name: str, words: list[str]) -> int:
    """Put the hub's libraries on the path and its identities in the environment, and only then import."""
    venv.load(hub)
    if name in UNLISTED:
        return run_unlisted(hub, name, words)
    if name not in COMMANDS:
        raise UsageError(f"no command {name}", next_step="bin/hub --help --all lists them")
    needs_libraries, is_built = COMMANDS[name][2], venv.is_built(hub)
    if is_for_this_hub := not needs_no_hub([name, *words]):
        environment.drop_foreign(hub)
        if needs_libraries and is_built:
            venv.require(hub)
        environment.apply(environment.pins(hub))
    try:
        command, args = commands.parse(name, words)
    except ModuleNotFoundError:
        if is_built or not needs_libraries:
            raise
        from . import before_setup

        return before_setup.answer(name, words)
    if not is_for_this_hub:
        return run_without_hub(name, words)
    if needs_libraries and not is_built:
        raise HubError(NOT_SET_UP)
    return _run_in(hub, commands.runner(command, args).run, args)


def _run_in(hub: Hub, run: Callable[[Hub, argparse.Namespace], int], args: argparse.Namespace) -> int:
    progress.listeners.append(output.aside)
    caller.adopt(hub)
    if os.path.exists(hub.path(UPDATE_MARK)) or files.list_names(hub.records(IGNORED_LINKS)):
        run_unlisted(hub, FOLLOW, [])
    code = run(hub, args)
    if store.passed_over:
        from hub_checks.model import damage

        for alert in damage.passed_over(hub):
            output.warn(alert.text)
    save_caches(hub)
    return code
