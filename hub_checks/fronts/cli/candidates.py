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

# Each word, and what it stands for.
Candidates = dict[str, str]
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
            print(f"{lead}{word}\t{''.join(filter(str.isprintable, clip(meaning, 80)))}")
    if hub:
        save_caches(hub)
    return 0


def find(hub: Hub | None, before: list[str], current: str) -> Candidates:
    if not before:
        usable = COMMANDS if hub else (*ANYWHERE, *FOR_EVERY_HUB)
        found = {name: COMMANDS[name][1] for name in usable} | ({} if hub else {"create": "Make a hub"})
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
    """An argument's name says what it takes."""
    if action.choices:
        return dict.fromkeys(action.choices, "")
    command = parser.prog.split()[1]
    kind = command if action.dest == "id" else action.dest
    if kind == "persona":
        from hub_checks.flows.creating import create

        with create.open_template() as template:
            return {name: persona["title"] for name, persona in create.personas(template).items()}
    if hub is None:
        return {}
    environment.drop_foreign(hub)
    viewer = Viewer.of_caller(hub)
    if kind in ("folder", "to") and command != "new":
        return dict.fromkeys(viewer.list_folders(), "")
    if kind in ("host", "hosts"):
        return dict.fromkeys([*hosts.NAMES, *(config.require(hub).hosts if kind == "host" else ())], "")
    return _ids(hub, viewer, kind) if venv.is_built(hub) else {}


def _ids(hub: Hub, viewer: Viewer, kind: str) -> Candidates:
    venv.load(hub)
    if kind in ("order", "orders", "after"):
        from hub_checks.features.orders import queries

        rows = queries.select(hub, viewer, None, None, only_ready=False, with_closed=False)[0]
        return {row["id"]: row["title"] for row in rows}
    if kind == "goal":
        from hub_checks.features.orders import goals
        from hub_checks.model.sessions.caller import Caller

        return {goal.id: goal.title for goal in goals.visible(hub, Caller(hub, None, viewer.folder))[0]}
    if kind in ("approvals", "approve", "reject"):
        from hub_checks.model import approvals

        return {each.id: each.summary for each in approvals.visible(viewer)}
    return {}
