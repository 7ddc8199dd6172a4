"""Whether a command would change something that ACCESS.md names as production."""

from __future__ import annotations

from fnmatch import fnmatchcase

from hub_checks.base import config
from hub_checks.model.notes.environments import OTHER, PRODUCTION, is_plain, said_by
from hub_checks.model.notes.production import Name

from ..command import ASK, Command, Verdict
from ..situation import Situation
from . import changes, contexts, edits, signs, targets
from .contexts import EVERY, Target

# These say which environment a command is in. A namespace or a database may be in any.
PLACES = ("context", "host", "profile", "project", "subscription", "workspace")
PARTS = ("namespace", "database")
MODES, NAMING_KINDS = ("production", "prod"), ("context", "host", "profile", "workspace", "remote", "app")


def judge(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    if verdict := edits.judge_command(situation, command):
        return verdict
    if not changes.are_possible(command):
        return None
    found = targets.of(command, earlier)
    values = config.load(situation.hub).values
    if values and command.carrier and command.carrier.program in ("hub", "remote"):
        found += contexts.aliases(values.remote.host)
    if not signs.is_aimed_outward(command):
        # In `NODE_ENV=production npm start`, the word is a mode and names no system.
        found = [(value, kind) for value, kind in found if value not in MODES or kind in NAMING_KINDS]
    others = {name.text for name in situation.environments if not name.is_production}
    is_elsewhere = any(
        kind in PLACES and (said_by(value) == OTHER or value in others) for value, kind in found
    )
    # A script goes where it is told, whatever is current. Only what every environment has is in doubt.
    is_client = command.program in signs.TOOL_OF
    names = [
        name
        for name in situation.environments
        if name.is_production
        and any(
            _is_named(name, target, is_elsewhere and (is_client or name.kind in PARTS), others)
            for target in found
        )
    ]
    if not names:
        return None
    shown = next((name for name in names if edits.is_shown(situation, name)), None)
    what = (
        f"{shown.kind} {shown.text}, which {shown.file} names as".strip()
        if shown
        else "what a private folder names as"
    )
    return Verdict(ASK, f"{command.program or 'it'} may change {what} production", rule="production")


def _is_named(name: Name, target: Target, is_elsewhere: bool, others: set[str]) -> bool:
    """Whether the target is that name. It `is_elsewhere` if the command is plainly in another environment."""
    value, kind = target
    if "*" in name.text:
        is_same = fnmatchcase(value, name.text) and said_by(value) != OTHER and value not in others
    elif value == EVERY:
        is_same = kind == name.kind == "namespace"
    else:
        is_same = value == name.text.replace("127.0.0.1", "localhost") or (
            kind == "host" and "/" in name.text and value.startswith(f"{name.text}/")
        )
    if not is_same:
        return False
    is_of_kind = kind == name.kind != "" or (bool(kind) and not name.kind and value != "default")
    if is_elsewhere and name.kind != "host":
        return is_of_kind and (kind in PLACES or said_by(name.text) == PRODUCTION)
    return is_of_kind or not is_plain(name.text)
