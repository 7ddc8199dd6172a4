"""The files that tell an agent how to work in the hub, and in one folder."""

import itertools

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

FILE = "AGENTS.md"
ROOT_ONLY = "\n- At the hub root, "


def paths(hub: Hub, folder: str | None) -> list[str]:
    if folder is None:
        return [hub.path(FILE)]
    return [hub.path(FILE), hub.path(folder, FILE), hub.path(folder, "CLAUDE.md")]


def read(hub: Hub, folder: str | None) -> list[str]:
    """The masked text of each of `paths`. It is empty for a missing file, and names an unreadable one."""
    shared, *own = masked_all(hub, [_read(path) for path in paths(hub, folder)])
    return [_without_root_only(shared) if folder else shared, *own]


def with_full_commands(hub: Hub, text: str) -> str:
    """The text with the whole path of each of the hub's commands, so that they work from anywhere."""
    pieces = text.split("bin/")
    names = files.list_names(hub.path("bin")) if pieces[1:] else []
    written = pieces[:1]
    for before, piece in itertools.pairwise(pieces):
        name = next((name for name in names if _starts_with_word(piece, name)), "")
        is_ours = name and before[-1:] in " `(\n"
        written.append(hub.command(name) + piece[len(name) :] if is_ours else f"bin/{piece}")
    return "".join(written)


def _starts_with_word(text: str, word: str) -> bool:
    return text.startswith(word) and text[len(word) : len(word) + 2].rstrip(". \n")[:1] in " `),;:\n"


def _without_root_only(rules: str) -> str:
    before, _, item = rules.partition(ROOT_ONLY)
    rest = item.split("\n")[1:]
    while rest and rest[0].startswith("  ") and not rest[0].lstrip().startswith("- "):
        del rest[0]
    return "\n".join([before, *rest])


def _read(path: str) -> str:
    try:
        lines = files.read_text(path).split("\n")
    except FileNotFoundError:
        return ""
    except files.Unreadable as error:
        return f"BROKEN: {error}"
    # Imports and comments are instructions to the client, not rules.
    prose = (line for line in lines if not (line[:1] == "@" or (line[:4] == "<!--" and line[-3:] == "-->")))
    return "\n".join(prose).strip()
