"""Who is on the hub: this clone's live sessions, and those that other clones have told of."""

import time

from msgspec import structs

from hub_checks.base import files
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip, named
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import abandoned, claims, edits, held_orders, mirror, waking, wire
from .wire import Peer

UNKNOWN, MAIN = "unknown", "main"
# A clone with sessions reports at least this often while it is active.
HEARTBEAT_SECONDS = 120
GONE_SECONDS = 1800
FILES_SHOWN = 3


def everyone(hub: Hub, viewer: Viewer) -> list[Peer]:
    """This clone's come first, and the most recently active before the rest."""
    found = [*local(hub), *(structs.replace(peer, task=_work(hub, viewer, peer)) for peer in elsewhere(hub))]
    found.sort(key=lambda peer: (bool(peer.machine), -peer.active))
    return [peer for peer in found if viewer.sees(peer.folder)]


def local(hub: Hub) -> list[Peer]:
    """This clone's sessions, as they are shown on this clone."""
    return [structs.replace(peer, task=edits.summary(hub, session.task)) for session, peer in _described(hub)]


def to_report(hub: Hub) -> list[Peer]:
    """This clone's sessions, as other clones may know them: with nothing of a prompt, and to the minute."""
    return [structs.replace(peer, active=peer.active // 60 * 60) for _, peer in _described(hub)]


def _described(hub: Hub) -> list[tuple[Session, Peer]]:
    orders, found = held_orders.load(hub), []
    for session in live_here(hub):
        state, active = waking.state_of(session), int(session.last_active())
        order = registry.file_name(orders.get(session.address, ""))
        peer = Peer(
            session.address, session.host, session.folder, state, "", active, session.clone, order=order
        )
        found.append((session, peer))
    return found


def _work(hub: Hub, viewer: Viewer, peer: Peer) -> str:
    """What a session of another clone is doing: its order, and the files that it has claimed or edited."""
    held = claims.Holder(peer.address, files.read_record(hub.records("claims", peer.address))).unexpired()
    latest_first = sorted(held, key=lambda subject: -held[subject][1])
    shown = [clip(subject, 100) for subject in latest_first if viewer.sees(edits.hub_folder(subject))]
    parts = [f"order {peer.order}"] if peer.order else []
    if shown:
        parts.append(f"editing {named(shown, FILES_SHOWN)}")
    return "; ".join(parts)


def live_here(hub: Hub) -> list[Session]:
    return [session for session in registry.live(hub) if not abandoned.end_if_closed(hub, session)]


def elsewhere(hub: Hub) -> list[Peer]:
    found, is_trusted = [], mirror.is_trusted(hub)
    for clone, heard in files.read_record(mirror.path(hub, "clones.json")).items():
        silent = time.time() - heard["at"]
        for peer in wire.peers(heard["sessions"]) if silent < GONE_SECONDS else []:
            state = peer.state if is_trusted and silent < mirror.TRUSTED_SECONDS else UNKNOWN
            found.append(structs.replace(peer, state=state, clone=clone, machine=heard["machine"]))
    return found


def caveat(hub: Hub) -> str:
    """Why what is known of other clones' sessions, claims and messages may be incomplete."""
    if not mirror.has_remote(hub):
        return ""
    if not mirror.is_trusted(hub):
        return f"Other clones are unknown: {mirror.failure(hub) or 'run bin/hub exchange'}"
    for clone, heard in files.read_record(mirror.path(hub, "clones.json")).items():
        if heard.get("is_unreadable") and is_within(heard["at"], GONE_SECONDS):
            return f"Clone {clone} is unknown: its report is damaged or newer; try bin/hub update"
        if heard.get("is_stranger") and is_within(heard["at"], GONE_SECONDS):
            return f"Clone {clone} is not known to be this hub's; if it is, run bin/sync --accept there"
    return ""


def describe(hub: Hub, peers: list[Peer], own_address: str) -> str:
    lines = [
        "  ".join(
            filter(
                None,
                [
                    f"{peer.address} (you)" if peer.address == own_address else peer.address,
                    peer.folder or MAIN,
                    f"{peer.state}, active {age(time.time() - peer.active)}",
                    peer.machine,
                    f'"{peer.task}"' if peer.task and not peer.machine else peer.task,
                ],
            )
        )
        for peer in peers
    ]
    return "\n".join(filter(None, [*(lines or ["No live session."]), caveat(hub)]))
