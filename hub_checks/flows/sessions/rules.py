"""The hub's rules for a session that does not load them by itself, because it runs outside the hub root."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.text import cut, length
from hub_checks.scanner.cached import masked_all

FILE = "AGENTS.md"


def rules(hub: Hub, folder: str | None, cap: int | None) -> str:
    paths = [hub.path(FILE), *([hub.path(folder, name) for name in (FILE, "CLAUDE.md")] if folder else [])]
    first = f"These rules come from the hub at {hub.root}. Paths such as bin/journal are inside it."
    if folder:
        first += f" You work on {folder}: read {hub.path(folder, 'ACCESS.md')} before you touch any system."
    text = "\n\n".join(filter(None, [first, *masked_all(hub, list(map(_read, paths)))]))
    if cap is None or length(text) <= cap:
        return text
    rest = f"\n\nThe rules are cut here. Read them whole in: {', '.join(paths)}"
    return cut(text, cap - length(rest)).rpartition("\n")[0] + rest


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
