"""This clone's live sessions, and those that other clones have told of."""

import time

from hub_checks.base import schema
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.base.records.wire import Peer
from hub_checks.features.peers import heard, mirror
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import abandoned, held_orders, states

UNKNOWN, MAIN = "unknown", "main"
# A clone with sessions reports at least this often while it is active.
HEARTBEAT_SECONDS = 120
GONE_SECONDS = 1800


def to_report(hub: Hub) -> list[Peer]:
    """This clone's sessions, as other clones may know them: with nothing of a prompt, and to the minute."""
    return [schema.replace(peer, active=peer.active // 60 * 60) for _, peer in here(hub)]


def here(hub: Hub) -> list[tuple[Session, Peer]]:
    """This clone's live sessions, each with how it is shown, apart from its task."""
    orders, found = held_orders.load(hub), []
    for session in live_here(hub):
        state, active = states.state_of(session), int(session.last_active())
        order = registry.file_name(orders.get(session.address, ""))
        peer = Peer(
            session.address, session.host, session.folder, state, "", active, session.clone, order=order
        )
        found.append((session, peer))
    return found


def live_here(hub: Hub) -> list[Session]:
    """This clone's live sessions, after ending those that the person has left."""
    return [session for session in registry.live(hub) if not abandoned.end_if_closed(hub, session)]


def elsewhere(hub: Hub) -> list[Peer]:
    """Other clones' sessions. Their state is unknown once their clone has been silent for a while."""
    found, is_trusted = [], heard.is_trusted(hub)
    for name, clone in heard.clones(hub).items():
        silent = time.time() - clone.at
        for peer in clone.sessions if silent < GONE_SECONDS else []:
            state = peer.state if is_trusted and silent < heard.TRUSTED_SECONDS else UNKNOWN
            found.append(schema.replace(peer, state=state, clone=name, machine=clone.machine))
    return found


def caveat(hub: Hub) -> str:
    """Why what is known of other clones' sessions, claims and messages may be incomplete."""
    if not mirror.has_remote(hub):
        return ""
    if not heard.is_trusted(hub):
        return f"Other clones are unknown: {heard.failure(hub) or 'run bin/hub exchange'}"
    for name, clone in heard.clones(hub).items():
        if clone.is_unreadable and is_within(clone.at, GONE_SECONDS):
            return f"Clone {name} is unknown: its report is damaged or newer; try bin/hub update"
        if clone.is_stranger and is_within(clone.at, GONE_SECONDS):
            return f"Clone {name} is not known to be this hub's; if it is, run bin/sync --accept there"
    return ""
