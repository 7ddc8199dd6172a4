"""A hub's work areas: the directories under projects/ and ops/."""

from __future__ import annotations

import os

from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub

KINDS = ("projects", "ops")
ROOT = "hub"
ARCHIVE = "archive"


def list_folders(hub: Hub, inside: str = ".") -> list[str]:
    """Every folder but one whose name holds a secret, which every listing would show."""
    return [folder for folder, shown in _as_shown(hub, inside).items() if folder == shown]


def name_problems(hub: Hub) -> list[str]:
    """One line for each folder that `list_folders` leaves out."""
    return [
        f"{shown} is not read, because its name looks like a secret; rename it"
        for folder, shown in _as_shown(hub, ".").items()
        if folder != shown
    ]


def _as_shown(hub: Hub, inside: str) -> dict[str, str]:
    found = [f"{kind}/{name}" for kind in KINDS for name in _directories(f"{hub.root}/{inside}/{kind}")]
    shown = dict(zip(found, found, strict=True))
    if doubtful := [folder for folder in found if not _is_plain(folder.partition("/")[2])]:
        from hub_checks.scanner.cached import masked_all

        shown.update(zip(doubtful, masked_all(hub, doubtful), strict=True))
    return shown


def _directories(path: str) -> list[str]:
    """The names of the directories in one, but for hidden ones. Only a link costs a look of its own."""
    try:
        entries = [entry for entry in os.scandir(path) if entry.name[0] != "."]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(
        [entry.name for entry in entries if (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())]
    )


def _is_plain(name: str) -> bool:
    """Whether it is too short or too simple to be a secret, which spares most hooks the look-up."""
    letters = name.replace("-", "").replace("_", "")
    return letters.islower() and (letters.isalpha() or (letters.isalnum() and len(name) < 16))


def agent_name(folder: str) -> str:
    return folder.removeprefix("projects/").replace("/", "-")


def agent_file(folder: str) -> str:
    return f".claude/agents/{agent_name(folder)}.md"


def is_called(folder: str, name: str) -> bool:
    """Whether `name`, as someone might type it, means `folder`."""
    typed, folder = name.removeprefix("./").strip("/").casefold(), folder.casefold()
    return typed in (folder, folder.partition("/")[2], agent_name(folder))


def owning(path: str) -> str | None:
    """The folder that a path of the hub is in, archived or not."""
    parts = path.removeprefix(f"{ARCHIVE}/").split("/")
    return "/".join(parts[:2]) if len(parts) > 2 and parts[0] in KINDS else None


def containing(hub: Hub, path: str) -> str | None:
    """The folder that a path is in, also in a linked worktree of the hub."""
    real = os.path.realpath(path)
    return _folder_at(hub, real) or _folder_at(hub, in_main_tree(real))


def _folder_at(hub: Hub, path: str) -> str | None:
    parts = os.path.relpath(path, hub.root).split(os.sep)
    return "/".join(parts[:2]) if len(parts) > 1 and parts[0] in KINDS else None


def archived(hub: Hub, name: str) -> str | None:
    """The archived folder that a name means, as it was called, unless a present one is called so too."""
    if any(is_called(folder, name) for folder in list_folders(hub)):
        return None
    typed = name.removeprefix(f"{ARCHIVE}/")
    matches = [folder for folder in list_folders(hub, ARCHIVE) if is_called(folder, typed)]
    return matches[0] if len(matches) == 1 else None
