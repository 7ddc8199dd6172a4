"""What a session is told of another's claims, and which of them still bind it."""

from __future__ import annotations

import time

from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.base.records.claims import WARNED, Holder, Terms
from hub_checks.features.peers.presence import abandoned
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.registry import Session

from . import holders
from .holders import Held

SHOWN = 8
KEPT_TASKS = 200
ADVICE = 'Agree with them before you change it, with the hub\'s send tool or: {send} SESSION "text"'


def without_abandoned(hub: Hub, found: list[Held]) -> list[Held]:
    """The claims, but for exclusive ones of a session that the person has left."""
    return [
        (subject, holder, terms)
        for subject, holder, terms in found
        if not (terms[3] and _is_abandoned(hub, holder))
    ]


def refusal(hub: Hub, session: Session, found: list[Held]) -> str:
    """Why the edit is denied; empty unless an exclusive claim is known to hold."""
    binding = [held for held in found if held[2][3] and _is_certain(hub, held[1])]
    opening = "The hub refused this edit, because of an exclusive claim:"
    return _text(hub, session, binding, opening) if binding else ""


def describe(hub: Hub, folder: str | None, subject: str, holder: Holder, terms: Terms) -> str:
    """One line about a claim, as a session in `folder` may see it."""
    since, until, why, is_exclusive = terms
    verb = f"claims it until {_clock(until)}" if is_exclusive else "is editing it"
    viewer = Viewer(hub, folder)
    if not viewer.sees(hub_folder(subject)):
        return f"a file of a private folder: another session {verb}, since {_clock(since)}"
    if not viewer.sees(holder.folder):
        return f"{subject}: a session of a private folder {verb}, since {_clock(since)}"
    if not why and (session := holders.session_of(hub, holder)):
        why = task_of(hub, session)
    place = ", ".join(filter(None, [holder.folder or "hub", holder.machine]))
    doubt = "" if _is_certain(hub, holder) else " (unknown if still so: the remote has not been reached)"
    reason = f'; working on: "{why}"' if why else ""
    return f"{subject}: {holder.address} ({place}) {verb}, since {_clock(since)}{reason}{doubt}"


def task_of(hub: Hub, session: Session) -> str:
    """The start of a session's prompt, as one masked line. It is kept, which spares loading the scanner."""
    cache = open_cache(hub, "tasks")
    signature = int.from_bytes(session.task.encode(errors="surrogatepass")) % (2**64 - 59)
    if (line := cache.get(session.address, signature)) is None:
        from .summaries import summary

        line = cache.put(session.address, signature, summary(hub, session.task))
        if len(cache.entries) > KEPT_TASKS:
            del cache.entries[next(iter(cache.entries))]
    return str(line)


def hub_folder(subject: str) -> str | None:
    """The folder that a file of the hub itself is in."""
    repo, _, inside = subject.partition(":")
    return folders.owning(inside) if repo == "hub" else None


def _is_abandoned(hub: Hub, holder: Holder) -> bool:
    if not holder.session:
        return False
    session = holders.session_of(hub, holder)
    return session is None or abandoned.end_if_closed(hub, session)


def _is_certain(hub: Hub, holder: Holder) -> bool:
    if not holder.machine:
        return True
    from hub_checks.features.peers import heard

    return heard.is_trusted(hub)


def warning(hub: Hub, session: Session, found: list[Held]) -> str:
    """A warning about those of the claims that the session has not been told of before."""
    warned = WARNED.at_path(session.side_file("told"))
    told = warned.read_or_empty()
    marks = {
        f"{subject} {holder.address} {claim[0]} {claim[3]}": at
        for at, (subject, holder, claim) in enumerate(found)
    }
    if not (new := {mark: at for mark, at in marks.items() if mark not in told}):
        return ""
    warned.write(dict(list((told | new).items())[-500:]))
    return _text(
        hub, session, [found[at] for at in new.values()], "Another session on this hub has this file:"
    )


def _text(hub: Hub, session: Session, found: list[Held], opening: str) -> str:
    lines = [f"- {describe(hub, session.folder, *held)}"[:500] for held in found[:SHOWN]]
    if len(found) > SHOWN:
        lines.append(f"- and {len(found) - SHOWN} more")
    return "\n".join([opening, *lines, ADVICE.format(send=f"{hub.command('hub')} send")])


def _clock(seconds: float) -> str:
    return time.strftime("%H:%M UTC", time.gmtime(seconds))
