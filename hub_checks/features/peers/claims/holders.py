"""Who is editing what. Each holder, here or on another clone, has one file that maps subjects to claims."""

from __future__ import annotations

import json
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model import subjects
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

INTENT_SECONDS = 1800
DEFAULT_MINUTES, LONGEST_MINUTES = 60, 24 * 60
MOST_PER_HOLDER = 2000
LOCK = "claims"


class Holder:
    """`claims` has [since, until, why, is_exclusive] for each subject."""

    def __init__(self, address: str, record: dict[str, Any]) -> None:
        self.address = address
        self.clone: str = record.get("clone", "")
        self.folder: str | None = record.get("folder")
        # On this clone: the session's id and start, since a resumed session keeps its id. Else: its machine.
        self.session: list[Any] = record.get("session", [])
        self.machine: str = record.get("machine", "")
        self.claims: dict[str, list[Any]] = record.get("claims", {})

    def is_current(self, hub: Hub) -> bool:
        if not self.session:
            return True
        session = registry.find(hub, self.session[0])
        return bool(session and session.started == self.session[1] and session.is_alive())

    def unexpired(self) -> dict[str, list[Any]]:
        now = time.time()
        return {subject: claim for subject, claim in self.claims.items() if claim[1] > now}

    def save(self, hub: Hub) -> None:
        claims = self.unexpired()
        if len(claims) > MOST_PER_HOLDER:
            ranked = sorted(claims.items(), key=lambda item: (item[1][3], item[1][1]))
            claims = dict(ranked[-MOST_PER_HOLDER:])
        if claims:
            record = {key: value for key, value in vars(self).items() if key != "address"}
            files.write_record(hub.records("claims", self.address), {**record, "claims": claims})
        else:
            files.remove(hub.records("claims", self.address))


def own(hub: Hub, address: str, session: Session | None) -> Holder:
    holder = Holder(address, files.read_record(hub.records("claims", address)))
    identity = [session.id, session.started] if session else []
    if holder.session != identity or not holder.claims:
        folder = session.folder if session else None
        holder = Holder(address, {"clone": hub.clone_id(), "folder": folder, "session": identity})
    return holder


def load_all(hub: Hub, besides: str = "", naming: Iterable[str] = ()) -> list[Holder]:
    """The holders of claims, other than `besides`.

    With `naming`, only files that hold one of those subjects are parsed.
    """
    directory, wanted = hub.records("claims"), [json.dumps(subject).encode() for subject in naming]
    found = []
    for address in files.list_names(directory):
        if address != besides and "." not in address:
            try:
                with open(f"{directory}/{address}", "rb") as file:
                    data = file.read()
                if not wanted or any(each in data for each in wanted):
                    found.append(Holder(address, files.read_record(f"{directory}/{address}")))
            except (OSError, ValueError):
                continue
    return found


def covering(hub: Hub, besides: str, wanted: list[str]) -> list[tuple[str, Holder, list[Any]]]:
    """Others' live claims on these files, each with the file's subject."""
    names = {subject: subjects.with_parents(subject) for subject in wanted}
    found, now = [], time.time()
    for holder in (
        load_all(hub, besides, {name for each in names.values() for name in each}) if wanted else []
    ):
        for subject, covers in names.items():
            claims = [claim for name in covers if (claim := holder.claims.get(name)) and claim[1] > now]
            if claims and holder.is_current(hub):
                found.append((subject, holder, max(claims, key=lambda claim: claim[3])))
    return found


def note_edits(hub: Hub, session: Session, edited: list[str]) -> None:
    now = int(time.time())
    with hub.lock(LOCK):
        holder, has_changed = own(hub, session.address, session), False
        for subject in edited:
            since, until, why, is_exclusive = holder.claims.get(subject, (now, 0, "", False))
            if until <= now:
                since, why, is_exclusive = now, "", False
            # Rewriting the file on every edit would gain nothing.
            if not is_exclusive and until < now + INTENT_SECONDS * 0.8:
                holder.claims[subject], has_changed = [since, now + INTENT_SECONDS, why, False], True
        if has_changed:
            holder.save(hub)


def sweep(hub: Hub) -> None:
    with hub.lock(LOCK):
        for holder in load_all(hub):
            if not (holder.unexpired() and holder.is_current(hub)):
                files.remove(hub.records("claims", holder.address))
