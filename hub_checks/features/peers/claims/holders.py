"""Who is editing what. Each holder, here or on another clone, has one file that maps subjects to claims."""

from __future__ import annotations

import time

from hub_checks.base import files, quick_json
from hub_checks.base.hub import Hub
from hub_checks.base.records.claims import HOLDER, Holder, Terms
from hub_checks.model import subjects
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

INTENT_SECONDS = 1800
DEFAULT_MINUTES, LONGEST_MINUTES = 60, 24 * 60
MOST_PER_HOLDER = 2000
LOCK = HOLDER.lock


# A subject, its holder, and the terms on which that holds it.
Held = tuple[str, Holder, Terms]


def load(hub: Hub, address: str) -> Holder:
    """The holder at this address, with no claims if it has no file."""
    holder = HOLDER.at(hub, address).read_or_empty()
    holder.address = address
    return holder


def save(hub: Hub, holder: Holder) -> None:
    """Store the claims that still run. Past the limit, intents go first, and of those the oldest."""
    holder.claims = holder.unexpired()
    if len(holder.claims) > MOST_PER_HOLDER:
        ranked = sorted(holder.claims.items(), key=lambda item: (item[1][3], item[1][1]))
        holder.claims = dict(ranked[-MOST_PER_HOLDER:])
    if holder.claims:
        HOLDER.at(hub, holder.address).write(holder)
    else:
        HOLDER.at(hub, holder.address).remove()


def session_of(hub: Hub, holder: Holder) -> Session | None:
    return registry.find(hub, str(holder.session[0])) if holder.session else None


def is_current(hub: Hub, holder: Holder) -> bool:
    """Whether its session still lives. One that has none here always counts."""
    if not holder.session:
        return True
    session = session_of(hub, holder)
    return bool(session and [session.started] == holder.session[1:] and session.is_alive())


def own(hub: Hub, address: str, session: Session | None) -> Holder:
    """The caller's claims, without any that an earlier session at its address has left."""
    holder = load(hub, address)
    identity: list[str | float] = [session.id, session.started] if session else []
    if holder.session != identity or not holder.claims:
        holder = Holder(address, hub.clone_id(), session.folder if session else None, identity)
    return holder


def load_all(hub: Hub, besides: Container[str] = (), naming: Iterable[str] = ()) -> list[Holder]:
    """The holders of claims, other than those at the addresses in `besides`.

    With `naming`, only files that hold one of those subjects are parsed.
    """
    directory, wanted = hub.records("claims"), [quick_json.dumps(subject).encode() for subject in naming]
    return [
        load(hub, address)
        for address in files.list_names(directory)
        if address not in besides and "." not in address
        if not wanted or _mentions(f"{directory}/{address}", wanted)
    ]


def _mentions(path: str, wanted: list[bytes]) -> bool:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError:
        return False
    return any(subject in data for subject in wanted)


def covering(hub: Hub, besides: str, wanted: list[str]) -> list[Held]:
    """Others' live claims on these files, each with the file's subject."""
    if not wanted:
        return []
    names = {subject: subjects.with_parents(subject) for subject in wanted}
    found, now = [], time.time()
    for holder in load_all(hub, [besides], {name for covers in names.values() for name in covers}):
        for subject, covers in names.items():
            claims = [terms for name in covers if (terms := holder.claims.get(name)) and terms[1] > now]
            if claims and is_current(hub, holder):
                found.append((subject, holder, max(claims, key=lambda terms: terms[3])))
    return found


def note_edits(hub: Hub, session: Session, edited: list[str]) -> None:
    """Note an intent on each edited subject, or extend it."""
    now = int(time.time())
    with hub.lock(LOCK):
        holder, has_changed = own(hub, session.address, session), False
        for subject in edited:
            since, until, why, is_exclusive = holder.claims.get(subject, (now, 0, "", False))
            if until <= now:
                since, why, is_exclusive = now, "", False
            # Rewriting the file on every edit would gain nothing.
            if not is_exclusive and until < now + INTENT_SECONDS * 0.8:
                holder.claims[subject], has_changed = (since, now + INTENT_SECONDS, why, False), True
        if has_changed:
            save(hub, holder)


def sweep(hub: Hub) -> None:
    """Remove the files of holders that have ended, or hold nothing any more."""
    with hub.lock(LOCK):
        for holder in load_all(hub):
            if not (holder.unexpired() and is_current(hub, holder)):
                HOLDER.at(hub, holder.address).remove()
