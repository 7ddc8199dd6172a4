"""Who is on the hub and what each is doing, as `who` and the board show it."""

import time

from hub_checks.base import schema
from hub_checks.base.hub import Hub
from hub_checks.base.records.wire import Peer
from hub_checks.base.text import age, clip, named
from hub_checks.model.notes.privacy import Viewer

from .claims import holders, notices
from .presence import roster
from .presence.roster import MAIN

FILES_SHOWN = 3


def everyone(hub: Hub, viewer: Viewer) -> list[Peer]:
    """The sessions that the viewer may see: this clone's first, and then by their last activity."""
    found = [
        *local(hub),
        *(schema.replace(peer, task=_work(hub, viewer, peer)) for peer in roster.elsewhere(hub)),
    ]
    found.sort(key=lambda peer: (bool(peer.machine), -peer.active))
    return [peer for peer in found if viewer.sees(peer.folder)]


def local(hub: Hub) -> list[Peer]:
    """This clone's sessions, as they are shown on this clone."""
    return [schema.replace(peer, task=notices.task_of(hub, session)) for session, peer in roster.here(hub)]


def describe(hub: Hub, peers: list[Peer], own_address: str) -> str:
    lines = [_line(peer, own_address) for peer in peers] or ["No live session."]
    if caveat := roster.caveat(hub):
        lines.append(caveat)
    return "\n".join(lines)


def _line(peer: Peer, own_address: str) -> str:
    cells = [
        f"{peer.address} (you)" if peer.address == own_address else peer.address,
        peer.folder or MAIN,
        f"{peer.state}, active {age(time.time() - peer.active)}",
        peer.machine,
        f'"{peer.task}"' if peer.task and not peer.machine else peer.task,
    ]
    return "  ".join(filter(None, cells))


def _work(hub: Hub, viewer: Viewer, peer: Peer) -> str:
    """What a session of another clone is doing: its order, and the files that it has claimed or edited."""
    held = holders.load(hub, peer.address).unexpired()
    latest_first = sorted(held, key=lambda subject: -held[subject][1])
    shown = [clip(subject, 100) for subject in latest_first if viewer.sees(notices.hub_folder(subject))]
    parts = [f"order {peer.order}"] if peer.order else []
    if shown:
        parts.append(f"editing {named(shown, FILES_SHOWN)}")
    return "; ".join(parts)
