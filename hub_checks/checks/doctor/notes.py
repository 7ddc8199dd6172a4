"""The notes, and the checkouts that they name."""

import os
import re
from collections.abc import Iterator

import pytest

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.config_schema import Config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.text import first
from hub_checks.checks.verdict import warn
from hub_checks.flows.sessions import checkouts
from hub_checks.model.notes import access, folders, journal, state, state_sections
from hub_checks.model.notes.privacy import Viewer

CONFLICT_START = re.compile(r"^<{7} ", re.M)
LISTED = 10


def test_notes_are_readable(hub: Hub) -> None:
    """Every note can be read

    Conflict markers fail too.
    """
    problems = [note.problem for note in state.read_states(Viewer.of_owner(hub)) if note.problem]
    cache = open_cache(hub, "readable")
    for path in _notes(hub):
        if not cache.get(path, signature := files.signature(f"{hub.root}/{path}")):
            if problem := _problem(hub, path):
                problems.append(problem)
            else:
                cache.put(path, signature, True)
    _fail_with(list(dict.fromkeys(problems)))


def test_state_has_sections(hub: Hub) -> None:
    """Every STATE.md has the sections that the brief ranks"""
    states = state.read_states(Viewer.of_owner(hub))
    if plain := [
        note.folder
        for note in states
        if not note.problem and not note.sections.keys() & state_sections.SECTIONS
    ]:
        warn(
            f"none was found in {', '.join(plain[:LISTED])}",
            f"use the headings {', '.join(state_sections.SECTIONS[1:])}",
        )


def test_checkouts_match(hub: Hub, config: Config) -> None:
    """Each checkout is the repo that its Code table names"""
    problems = []
    for folder, repo in access.all_repos(hub):
        try:
            if not repo.owned_by:
                checkouts.locate(hub, repo)
        except HubError as error:
            problems.append(f"{folder}: {error}")
    _fail_with(problems)


def _notes(hub: Hub) -> Iterator[str]:
    yield from (name for name in files.list_names(hub.root) if name.endswith(".md"))
    for top in (*folders.KINDS, "memory", "journal", ".claude/agents"):
        for directory, subdirectories, names in os.walk(hub.path(top)):
            if ".git" in subdirectories or directory.endswith("/node_modules"):
                subdirectories.clear()
            elif files.is_too_deep(directory):
                subdirectories.clear()
                yield directory[len(hub.root) + 1 :]
            else:
                inside = directory[len(hub.root) + 1 :]
                yield from (
                    f"{inside}/{name}" for name in sorted(names) if name.endswith(".md") and name[0] != "."
                )


def _problem(hub: Hub, path: str) -> str | None:
    try:
        limit = journal.MAX_FILE_BYTES if path.startswith("journal/") else files.MAX_TEXT_BYTES
        text = files.read_text(f"{hub.root}/{path}", limit=limit)
    except FileNotFoundError:
        return f"{path} is a link to nothing; remove it"
    except files.Unreadable as error:
        return f"{path} {error.cause}"
    if "\n>>>>>>> " in text and not path.startswith("journal/") and (marker := CONFLICT_START.search(text)):
        return (
            f"{path}:{text.count(chr(10), 0, marker.start()) + 1} has merge conflict markers; keep one side"
        )
    return None


def _fail_with(problems: list[str]) -> None:
    if problems:
        pytest.fail("\n".join(first(problems, LISTED)))
