"""Taking out all that this clone has put elsewhere on the machine."""

from collections.abc import Iterator

from hub_checks.adapters.hosts import connections, ties
from hub_checks.adapters.system import known_hubs
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import rounds
from hub_checks.flows.scheduling import schedule


def uninstall(hub: Hub, dry_run: bool) -> Iterator[str]:
    yield from schedule.uninstall(hub, dry_run=dry_run)
    for tie in ties.tied(hub):
        yield f"Would untie {tie['path']}." if dry_run else ties.untie(hub, tie["path"])
    for host in connections.connected(hub):
        yield from [f"Would disconnect {host}."] if dry_run else connections.disconnect(hub, [host])
    if mirror.has_remote(hub):
        yield "Would take this clone's sessions and claims off the remote." if dry_run else _leave(hub)
    if not dry_run:
        known_hubs.forget(hub.clone_id())


def _leave(hub: Hub) -> str:
    try:
        rounds.leave(hub)
    except HubError as error:
        return f"The remote could not be told, so this clone's sessions and claims expire there: {error}"
    return "This clone has left the remote's list, unless a message of its own still waits there."
