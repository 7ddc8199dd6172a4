"""Connecting a hub to agent clients, and disconnecting it. Each function returns what to tell the user."""

import time

from hub_checks.base.errors import HubError
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub

from . import browser, named, registry
from .registry import Registry


def connected(hub: Hub) -> list[str]:
    clone = Registry().find(hub)
    return list(clone.hosts) if clone else []


def connect(hub: Hub, hosts: list[str], with_browser: bool = False) -> list[str]:
    if with_browser:
        browser.require_npx()
    lines, places = [], {host: named(host).wiring().place(hub) for host in hosts}
    for host, changed in _wire(hub, {**places}, with_browser).items():
        client = named(host).wiring()
        lines.append(f"{client.host.title} is {'already connected' if changed is None else 'connected'}.")
        lines += [f"  wrote {with_tilde(path)}" for path in changed or []]
        lines.append(f"  In the client, {client.approval}.")
        if with_browser:
            lines.append(f"  Its server {browser.SERVER} has this hub's own browser profile.")
    return lines


def ensure(hub: Hub, host: str) -> list[str]:
    """Connect a host at its first use. Later it says nothing."""
    clone, client = Registry().find(hub), named(host).wiring()
    if clone and clone.root == hub.root and client.place(hub) in clone.hosts.get(host, []):
        return []
    return [*connect(hub, [host]), f"  To undo it: bin/hub disconnect {host}"]


def refresh(hub: Hub) -> str:
    """Wire the hosts again after a move or an update. A copy has its own clone id, so is not connected."""
    try:
        if not Registry().find(hub):
            return "bin/hub connect HOST adds another"
        changes = _wire(hub, dict.fromkeys(connected(hub)))
    except HubError as error:
        return f"connections not brought up to date: {error}"
    updated = [host for host, changed in changes.items() if changed is not None]
    return f"wired again: {', '.join(updated)}" if updated else "connections are up to date"


def disconnect(hub: Hub, hosts: list[str]) -> list[str]:
    lines, ours = [], connected(hub)
    with registry.editing() as machine:
        clone = machine.enter(hub)
        for host in hosts:
            clone.hosts.pop(host, None)
            clone.wired.pop(host, None)
        clone.browsers = [host for host in clone.browsers if host not in hosts]
        for host, changed in machine.apply(hosts).items():
            lines.append(f"{named(host).title} {'is disconnected' if host in ours else 'was not connected'}.")
            lines += [f"  cleaned {with_tilde(path)}" for path in changed]
            if host in ours and machine.traces[host]:
                lines.append("  What other hubs use stays in its config.")
    return lines


def disconnect_browser(hub: Hub, hosts: list[str]) -> list[str]:
    with registry.editing() as machine:
        clone = machine.enter(hub)
        clone.browsers = [host for host in clone.browsers if host not in hosts]
        return [f"{named(host).title} has no browser tools in this hub." for host in machine.apply(hosts)]


def _wire(hub: Hub, places: dict[str, str | None], with_browser: bool = False) -> dict[str, list[str] | None]:
    """Wire hosts, adding any place given. Returns each one's changed files, or None if it was in order."""
    with registry.editing() as machine:
        clone = machine.enter(hub)
        for host, place in places.items():
            if place is not None and place not in clone.hosts.setdefault(host, []):
                clone.hosts[host].append(place)
        if with_browser:
            clone.browsers = sorted({*clone.browsers, *places})
        changes = machine.apply(places)
        renewed = [host for host in places if changes[host] or host not in clone.wired]
        clone.wired |= dict.fromkeys(renewed, time.time())
    return {host: changes[host] if host in renewed else None for host in places}
