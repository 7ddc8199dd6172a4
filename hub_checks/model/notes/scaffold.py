"""Making a folder from the hub's vendored templates, and retiring one."""

import os
import re
import time

import jinja2

from hub_checks.base import config, config_parser, files
from hub_checks.base.clock import day_of
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub

from . import folders, journal, privacy

NAME = re.compile(r"(projects|ops)/[a-z0-9][a-z0-9_-]{0,63}")
AGENT_TEMPLATE = "agent.md.j2"
ARCHIVED_AGENT = "folder-agent.md"


def create(hub: Hub, folder: str, private: bool = False) -> dict[str, bool]:
    """Write the files that are missing. Returns each path, and whether it was written."""
    settings, existing = config.require(hub), folders.list_folders(hub)
    if folder not in existing:
        _refuse_bad_name(hub, folder, existing)
    if private and not any(folders.is_called(folder, name) for name in settings.private):
        config_parser.edit(hub.path(config.FILE), {"private": [*settings.private, folder]})
    # Before its notes, so that no sync can send those without it.
    marked = {f"{folder}/{privacy.MARK}": privacy.mark(hub, folder)} if private else {}
    written = fill(hub, folder) | marked
    if folder not in existing:
        journal.write(hub, folder, "Folder created.")
    return written


def fill(hub: Hub, folder: str) -> dict[str, bool]:
    loader = jinja2.FileSystemLoader(hub.path(".hub", "folder"))
    templates = jinja2.Environment(
        loader=loader, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    written = {}
    for name in templates.list_templates(extensions=["j2"]):
        path = (
            folders.agent_file(folder) if name == AGENT_TEMPLATE else f"{folder}/{name.removesuffix('.j2')}"
        )
        written[path] = not os.path.lexists(hub.path(path))
        if written[path]:
            text = templates.get_template(name).render(
                folder=folder,
                agent=folders.agent_name(folder),
                agent_model=config.require(hub).agent.agent_model,
                today=day_of(time.time()),
                code_rows=[],
            )
            files.write_atomic(hub.path(path), text)
    return written


def archive(hub: Hub, folder: str) -> str:
    """Move a folder and its agent out of the brief. Returns where they went."""
    config.refuse_newer_format(hub)
    place, copies = f"{folders.ARCHIVE}/{folder}", 1
    while os.path.lexists(hub.path(place)):
        copies += 1
        place = f"{folders.ARCHIVE}/{folder}-{copies}"
    _move(hub, folder, place)
    _move(hub, folders.agent_file(folder), f"{place}/{ARCHIVED_AGENT}")
    journal.write(hub, folder, f"Archived to {place}.")
    return place


def restore(hub: Hub, name: str) -> str:
    config.refuse_newer_format(hub)
    folder = name.removeprefix(f"{folders.ARCHIVE}/").rstrip("/")
    kind, _, leaf = folder.partition("/")
    if kind not in folders.KINDS or leaf not in files.list_names(hub.path(folders.ARCHIVE, kind)):
        raise UsageError(f"there is no {folders.ARCHIVE}/{folder}")
    for taken in (folder, folders.agent_file(folder)):
        if os.path.lexists(hub.path(taken)):
            raise HubError(f"{taken} exists again", next_step="rename it first")
    _move(hub, f"{folders.ARCHIVE}/{folder}", folder)
    _move(hub, f"{folder}/{ARCHIVED_AGENT}", folders.agent_file(folder))
    journal.write(hub, folder, "Restored from the archive.")
    return folder


def _refuse_bad_name(hub: Hub, folder: str, existing: list[str]) -> None:
    if not NAME.fullmatch(folder):
        raise UsageError(f"{folder} is not projects/NAME or ops/NAME, with a NAME of a-z, 0-9, - and _")
    answers, agent = config.load(hub).answers, folders.agent_name(folder)
    if agent in (answers.get("persona"), answers.get("persona_agent"), *map(folders.agent_name, existing)):
        raise HubError(f"{folder} would be a second agent called {agent}", next_step="pick another name")


def _move(hub: Hub, source: str, target: str) -> None:
    if os.path.lexists(hub.path(source)):
        os.makedirs(os.path.dirname(hub.path(target)), exist_ok=True)
        os.rename(hub.path(source), hub.path(target))
