"""What may follow the words typed so far, read from the commands' own parsers. The shells' scripts ask."""

from __future__ import annotations

import argparse
import contextlib

from hub_checks.adapters import hosts
from hub_checks.base import config, environment, venv
from hub_checks.base.cache import save_caches
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.text import clip
from hub_checks.model.notes.privacy import Viewer

from . import commands, grammar
from .catalog import ANYWHERE, COMMANDS, FOR_EVERY_HUB
from .output import write

# Each word, and what it stands for.
Candidates = dict[str, str]
LOOKED_UP = ("order", "orders", "tickets", "after", "goal", "approvals", "approve", "reject")
SEVERAL = (argparse.ZERO_OR_MORE, argparse.ONE_OR_MORE)


def run_unlisted(hub: Hub | None, words: list[str]) -> int:
    """List what may follow. The last word is the one being typed. With no line, the shell offers files."""
    # Bash makes three words of --host=codex, and the other shells one.
    *before, current = words or [""]
    before, current = [word for word in before if word != "="], current.removeprefix("=")
    option, equals, value = current.partition("=") if current.startswith("--") else ("", "", "")
    lead = option + equals if equals else ""
    found: Candidates = {}
    with contextlib.suppress(HubError, ModuleNotFoundError):  # As before setup.
        found = find(hub, [*before, option], value) if lead else find(hub, before, current)
    for word, meaning in found.items():
        if (lead + word).startswith(current) and word.isprintable():
            write(f"{lead}{word}\t{''.join(filter(str.isprintable, clip(meaning, 80)))}")
    if hub:
        save_caches(hub)
    return 0


def find(hub: Hub | None, before: list[str], current: str) -> Candidates:
    if not before:
        found = {name: COMMANDS[name][1] for name in (COMMANDS if hub else (*ANYWHERE, *FOR_EVERY_HUB))}
        if hub is None:
            found["create"] = "Make a hub"
        return {"--help": "", "--version": ""} if current.startswith("-") else found
    if before[0] == "create" and hub is None:
        from . import create

        return _inside(hub, create.build_parser("hub create"), before[1:], current)
    return _inside(hub, commands.load(before[0])[1], before[1:], current) if before[0] in COMMANDS else {}


def _inside(hub: Hub | None, parser: argparse.ArgumentParser, before: list[str], current: str) -> Candidates:
    if subcommands := grammar.subcommands(parser):
        if before and before[0] in subcommands:
            return _inside(hub, subcommands[before[0]][1], before[1:], current)
        return {} if before else {name: summary for name, (summary, _) in subcommands.items()}
    arguments = grammar.arguments(parser)
    options = {name: action for action in arguments for name in action.option_strings}
    places = [action for action in arguments if not action.option_strings]
    waiting = None
    for word in before:
        if word == "--":
            return {}
        if word.startswith("-"):
            waiting = options[word] if word in options and options[word].nargs != 0 else None
        elif waiting:
            waiting = None
        elif places and places[0].nargs not in SEVERAL:
            places.pop(0)
    if waiting or (places and not current.startswith("-")):
        return _values(hub, parser, waiting or places[0])
    return {name: (action.help or "") % vars(action) for name, action in options.items()}


def _values(hub: Hub | None, parser: argparse.ArgumentParser, action: argparse.Action) -> Candidates:
    """List an argument's values. Its name says what it takes."""
    if action.choices:
        return dict.fromkeys(action.choices, "")
    command = parser.prog.split()[1]
    kind = command if action.dest == "id" else action.dest
    if kind == "persona":
        return _looked_up(hub, kind)
    if hub is None:
        return {}
    environment.drop_foreign(hub)
    if kind in ("folder", "to") and command != "new":
        return dict.fromkeys(Viewer.of_caller(hub).list_folders(), "")
    if kind in ("host", "hosts"):
        presets = config.require(hub).hosts if kind == "host" else {}
        return dict.fromkeys([*hosts.NAMES, *presets], "")
    return _looked_up(hub, kind) if kind in LOOKED_UP and venv.is_built(hub) else {}


def _looked_up(hub: Hub | None, kind: str) -> Candidates:
    from . import candidate_ids  # Most presses of Tab need none of what it loads.

    return candidate_ids.find(hub, kind)
