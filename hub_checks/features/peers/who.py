"""Who is on the hub and what each is doing, as `who` and the board show it."""

import time

from msgspec import structs

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip, named
from hub_checks.model.notes.privacy import Viewer

from .claims import edits, holders
from .presence import roster
from .presence.roster import MAIN
from .wire import Peer

FILES_SHOWN = 3


def everyone(hub: Hub, viewer: Viewer) -> list[Peer]:
    """This clone's come first, and the most recently active before the rest."""
    found = [
        *local(hub),
        *(structs.replace(peer, task=_work(hub, viewer, peer)) for peer in roster.elsewhere(hub)),
    ]
    found.sort(key=lambda peer: (bool(peer.machine), -peer.active))
    return [peer for peer in found if viewer.sees(peer.folder)]


def local(hub: Hub) -> list[Peer]:
    """This clone's sessions, as they are shown on this clone."""
    return [
        structs.replace(peer, task=edits.summary(hub, session.task)) for session, peer in roster.here(hub)
    ]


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
    return "\n".join(filter(None, [*(lines or ["No live session."]), roster.caveat(hub)]))


def _work(hub: Hub, viewer: Viewer, peer: Peer) -> str:
    """What a session of another clone is doing: its order, and the files that it has claimed or edited."""
    held = holders.Holder(peer.address, files.read_record(hub.records("claims", peer.address))).unexpired()
    latest_first = sorted(held, key=lambda subject: -held[subject][1])
    shown = [clip(subject, 100) for subject in latest_first if viewer.sees(edits.hub_folder(subject))]
    parts = [f"order {peer.order}"] if peer.order else []
    if shown:
        parts.append(f"editing {named(shown, FILES_SHOWN)}")
    return "; ".join(parts)
