"""The files that tell an agent how to work in the hub, and in one folder."""

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

FILE = "AGENTS.md"


def paths(hub: Hub, folder: str | None) -> list[str]:
    if folder is None:
        return [hub.path(FILE)]
    return [hub.path(FILE), hub.path(folder, FILE), hub.path(folder, "CLAUDE.md")]


def read(hub: Hub, folder: str | None) -> list[str]:
    """The masked text of each of `paths`. It is empty for a missing file, and names an unreadable one."""
    return masked_all(hub, [_read(path) for path in paths(hub, folder)])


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
