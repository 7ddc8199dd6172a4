"""An address that outlasts its sessions, as a team member's does when a fresh agent replaces it."""

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.seats import SEATS, Seat
from hub_checks.base.text import cut, length

# Leaves room for a brief under the smallest cap.
ASSIGNMENT_ROOM = 6000


def exists(hub: Hub, address: str) -> bool:
    return bool(address) and os.path.isfile(_path(hub, address))


def folder_of(hub: Hub, address: str) -> str | None:
    seat = SEATS.at_path(_path(hub, address)).read()
    return seat.folder if seat else None


def team_of(hub: Hub, address: str) -> str:
    """The id of a member's team, with which its address ends."""
    return address.rpartition("-")[2] if exists(hub, address) else ""


def targets_of(hub: Hub, address: str) -> tuple[str, list[str]]:
    """The repo of a member's team, and the branches that only a landing may move."""
    seat = SEATS.at_path(_path(hub, address)).read()
    return (seat.repo, seat.branches) if seat else ("", [])


def put(hub: Hub, address: str, folder: str, text: str, repo: str, branches: list[str]) -> None:
    SEATS.at_path(_path(hub, address)).write(Seat(folder, repo, branches))
    files.write_atomic(f"{_path(hub, address)}.md", text)
    halt(hub, address, "")


def halt(hub: Hub, address: str, reason: str) -> None:
    """Note that the hub stops a member on purpose, so that its team does not start it again.

    An empty reason takes the note back, as the next launch does.
    """
    path = f"{_path(hub, address)}.halted"
    if not reason:
        files.remove(path)
    elif exists(hub, address):
        files.write_atomic(path, reason)


def why_halted(hub: Hub, address: str) -> str:
    try:
        return files.read_text(f"{_path(hub, address)}.halted")
    except FileNotFoundError:
        return ""


def remove(hub: Hub, address: str) -> None:
    for suffix in ("", ".md", ".halted"):
        files.remove(_path(hub, address) + suffix)


def assignment(hub: Hub, address: str) -> str:
    """A member's assignment, cut to fit.

    Only a start hook hands it over, so an agent whose hooks do not run gets no task.
    """
    path = f"{_path(hub, address)}.md"
    text, rest = files.read_text(path), f"\n\nYour assignment is cut here. Read it whole in {path}"
    return text if length(text) <= ASSIGNMENT_ROOM else cut(text, ASSIGNMENT_ROOM - length(rest)) + rest


def _path(hub: Hub, address: str) -> str:
    return hub.records("seats", os.path.basename(address))
