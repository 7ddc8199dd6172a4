"""What a session is told when it reads or edits a file that another has claimed."""

from __future__ import annotations

import json
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.features.peers.presence import abandoned
from hub_checks.model import subjects
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import holders
from .holders import Holder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHOWN = 8
WHY_CHARACTERS = 120
ADVICE = 'Agree with them before you change it, with the hub\'s send tool or: {send} SESSION "text"'


def before_edit(hub: Hub, session: Session, paths: list[str], can_tell: bool) -> tuple[str, str]:
    """A reason to deny the edit, and otherwise a warning. Either may be empty."""
    edited = _subjects(hub, paths)
    found = holders.covering(hub, session.address, edited)
    found = [each for each in found if not (each[2][3] and _is_abandoned(hub, each[1]))]
    if binding := [each for each in found if each[2][3] and _is_certain(hub, each[1])]:
        return _text(hub, session, binding, "The hub refused this edit, because of an exclusive claim:"), ""
    if edited:
        holders.note_edits(hub, session, edited)
    return "", _warning(hub, session, found) if can_tell else ""


def after_tool(hub: Hub, session: Session, paths: list[str]) -> str:
    """A file is read before it is edited, so this is the earliest that a warning can come."""
    return _warning(hub, session, holders.covering(hub, session.address, _subjects(hub, paths)))


def describe(hub: Hub, folder: str | None, subject: str, holder: Holder, claim: list[Any]) -> str:
    """One line about a claim, as a session in `folder` may see it."""
    from hub_checks.model.notes.privacy import Viewer

    since, until, why, is_exclusive = claim
    verb = f"claims it until {_clock(until)}" if is_exclusive else "is editing it"
    viewer = Viewer(hub, folder)
    if not viewer.sees(hub_folder(subject)):
        return f"a file of a private folder: another session {verb}, since {_clock(since)}"
    if not viewer.sees(holder.folder):
        return f"{subject}: a session of a private folder {verb}, since {_clock(since)}"
    if not why and holder.session and (session := registry.find(hub, holder.session[0])):
        why = summary(hub, session.task)
    place = ", ".join(filter(None, [holder.folder or "hub", holder.machine]))
    doubt = "" if _is_certain(hub, holder) else " (unknown if still so: the remote has not been reached)"
    reason = f'; working on: "{why}"' if why else ""
    return f"{subject}: {holder.address} ({place}) {verb}, since {_clock(since)}{reason}{doubt}"


def hub_folder(subject: str) -> str | None:
    """The folder that a file of the hub itself is in."""
    repo, _, inside = subject.partition(":")
    return folders.owning(inside) if repo == "hub" else None


def summary(hub: Hub, text: str) -> str:
    """One masked line that the secret gate will pass."""
    from hub_checks.base import venv
    from hub_checks.scanner.display import one_line, safe
    from hub_checks.scanner.scan import scan

    venv.load(hub)
    # Joining and cutting lines can bring a value within reach of the word that announces it.
    line = safe(one_line(text, WHY_CHARACTERS))
    # So can the escapes of the JSON that it travels in.
    return "" if "\\" in line and scan(json.dumps(line, ensure_ascii=False).encode()) else line


def _is_abandoned(hub: Hub, holder: Holder) -> bool:
    if not holder.session:
        return False
    session = registry.find(hub, holder.session[0])
    return session is None or abandoned.end_if_closed(hub, session)


def _is_certain(hub: Hub, holder: Holder) -> bool:
    if not holder.machine:
        return True
    from hub_checks.features.peers import mirror

    return mirror.is_trusted(hub)


def _subjects(hub: Hub, paths: list[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(subjects.subject_of(hub, path) for path in paths)))


def _warning(hub: Hub, session: Session, found: list[tuple[str, Holder, list[Any]]]) -> str:
    """Once for each claim."""
    if not found:
        return ""
    told = files.read_record(session.side_file("told"))
    marks = {
        f"{subject} {holder.address} {claim[0]} {claim[3]}": at
        for at, (subject, holder, claim) in enumerate(found)
    }
    if not (new := {mark: at for mark, at in marks.items() if mark not in told}):
        return ""
    files.write_record(session.side_file("told"), dict(list((told | new).items())[-500:]))
    return _text(
        hub, session, [found[at] for at in new.values()], "Another session on this hub has this file:"
    )


def _text(hub: Hub, session: Session, found: list[tuple[str, Holder, list[Any]]], opening: str) -> str:
    lines = [f"- {describe(hub, session.folder, *each)}"[:500] for each in found[:SHOWN]]
    if len(found) > SHOWN:
        lines.append(f"- and {len(found) - SHOWN} more")
    return "\n".join([opening, *lines, ADVICE.format(send=f"{hub.command('hub')} send")])


def _clock(moment: float) -> str:
    return time.strftime("%H:%M UTC", time.gmtime(moment))
