"""Taking a name out of production loosens the guard, so an agent's edit that does so asks."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts.dialect import Event
from hub_checks.adapters.hosts.edits import text_after
from hub_checks.base import files
from hub_checks.model.notes import folders, production
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.production import Name

from .. import writes
from ..command import ASK, Command, Verdict
from ..situation import Situation, is_within
from .settings import source_of

RULE = "production-list"


def judge_edit(situation: Situation, event: Event, path: str) -> Verdict | None:
    """Judge an edit tool's change to the file at `path` by what would be production after it."""
    if not (names := _listed_under(situation, path)):
        return None
    try:
        after = text_after(event, path, production.text_of(path))
    except (OSError, files.Unreadable):
        after = None
    if after is None:
        return _unforeseen(situation, names[0])
    kept = {
        (text, kind)
        for text, kind, is_production in production.listed_in(situation.hub, after)
        if is_production
    }
    # A word such as `default` means something else under another kind.
    lost = [
        name
        for name in names
        if not any(
            text == name.text and (not text.isalpha() or not name.kind or kind == name.kind)
            for text, kind in kept
        )
    ]
    if not lost:
        return None
    what = lost[0].text if is_shown(situation, lost[0]) else "a name"
    return Verdict(ASK, f"it takes {what} out of production, in {path}", rule=RULE)


def judge_command(situation: Situation, command: Command) -> Verdict | None:
    """Ask before a command rewrites, moves or removes such a file. Adding to its end passes."""
    words = [] if source_of(command).lstrip("12&").startswith(">>") else writes.changed_by(command)
    if command.program == "tee" and command.has("--append", letters="a"):
        return None
    if command.program == "git" and not {"checkout", "restore", "rm", "mv"}.isdisjoint(command.args):
        words = [word for word in command.operands() if word != "."]
    paths = [os.path.realpath(path) for word in words for path in command.paths(word)]
    names = [name for path in paths for name in _listed_under(situation, path)]
    code = " ".join([*command.args, command.stdin])
    if command.program.startswith(("python", "node", "ruby")) and "write" in code:
        names += [
            name
            for name in _listed_under(situation, situation.hub.root)
            if os.path.relpath(situation.hub.path(name.file), command.cwd) in code or name.file in code
        ]
    return _unforeseen(situation, names[0]) if names and not command.carrier else None


def is_shown(situation: Situation, name: Name) -> bool:
    """Whether the session may be told the name, which a private folder keeps to itself."""
    return Viewer(situation.hub, situation.folder).sees(name.folder.removeprefix(f"{folders.ARCHIVE}/"))


def _listed_under(situation: Situation, path: str) -> list[Name]:
    names = (name for name in situation.environments if name.is_production)
    return [name for name in names if is_within(situation.hub.path(name.file).lower(), path.lower())]


def _unforeseen(situation: Situation, name: Name) -> Verdict:
    file = name.file if is_shown(situation, name) else "a private folder's file"
    instead = "With the edit tool, a change that keeps those names passes."
    return Verdict(ASK, f"it may take a name out of production, in {file}", instead, rule=RULE)
