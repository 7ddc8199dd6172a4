"""The prompts that the hooks heard, kept as typed until their session is finished, and never shown.

They keep a prompt out of write-ups whatever has become of its transcript.
"""

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub

from .registry import Session, file_name

BETWEEN = "\0"
LONGEST = 1_000_000


def add(hub: Hub, session: Session, prompt: str) -> None:
    try:
        os.makedirs(hub.records("heard"), mode=0o700, exist_ok=True)
        files.append(path_of(hub, session), prompt[:LONGEST] + BETWEEN)
    except OSError:
        return  # A full disk must not cost the agent its news. The transcript has the prompt too.


def prompts(hub: Hub) -> list[str]:
    """Those of every session, since one may be credited with a commit that another made beside it."""
    found: list[str] = []
    for path in paths(hub):
        try:
            found += files.read_bytes(path, limit=100 * LONGEST).decode(errors="replace").split(BETWEEN)
        except (FileNotFoundError, files.Unreadable):
            continue
    return found


def last_time(hub: Hub, session: Session) -> float:
    """When a session's last prompt was heard. 0 if none was."""
    try:
        return os.path.getmtime(path_of(hub, session))
    except OSError:
        return 0


def path_of(hub: Hub, session: Session) -> str:
    return hub.records("heard", f"{file_name(session.id)}.{session.started:.3f}")


def paths(hub: Hub) -> list[str]:
    return [hub.records("heard", name) for name in files.list_names(hub.records("heard"))]
