"""Telling a machine that is offline from a service that is down. In doubt, the service is down."""

import ipaddress
import re
import socket

from hub_checks.base.hub import Hub
from hub_checks.base.records.monitors import NETWORK_SIGNS

SSH = re.compile(r"\b(ssh|scp|sftp|rsync|remote)\b")
CLIENTS = re.compile(
    r"\b(curl|wget|nc|ping|dig|nslookup|openssl|gh|aws|az|gcloud|kubectl|helm|psql|mysql|redis-cli"
    r"|https?|certificate|socket|urllib)\b"
)
URL_HOST = re.compile(r"https?://(?:[^\s/@]*@)?(\[[\w:]*\]|[^\s/:\"']*)")
LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")
COMMENT = re.compile(r"(?m)^[ \t]*#.*")
# Reserved for documentation. Connecting a datagram socket only asks the kernel for a route.
FAR_AWAY = {socket.AF_INET: "198.51.100.1", socket.AF_INET6: "2001:db8::1"}
WELL_KNOWN_NAME = "example.com"
SECONDS = 10
Signs = dict[str, bool]


def is_needed_by(source: str) -> bool:
    code = COMMENT.sub("", source)
    is_all_local = (hosts := URL_HOST.findall(code)) and all(map(LOOPBACK.fullmatch, hosts))
    return is_ssh_used_by(source) or bool(CLIENTS.search(code) and not is_all_local)


def is_ssh_used_by(source: str) -> bool:
    return bool(SSH.search(COMMENT.sub("", source)))


def read_signs(online_check: str) -> Signs:
    """Look for signs of a network. Run it in a child process, since a name lookup has no time limit."""
    if online_check:
        host, _, port = online_check.rpartition(":")
        try:
            socket.create_connection((host.strip("[]"), int(port)), SECONDS / 2).close()
        except (OSError, OverflowError, ValueError):
            return {"link": False}
        return {"link": True}
    has_route = any(map(_has_route, FAR_AWAY))
    return {"link": _has_address(), "route": has_route, "names": has_route and _finds_names()}


def is_offline(hub: Hub, signs: Signs | None) -> bool:
    """Whether this machine has lost its network.

    A sign that this machine never showed says nothing: a server on a closed network is not offline.
    """
    signs = signs or {"names": False}  # The lookup hung.
    with NETWORK_SIGNS.at(hub).edit() as usual:
        usual |= {sign: True for sign, is_there in signs.items() if is_there}
    return any(not is_there and (sign == "link" or sign in usual) for sign, is_there in signs.items())


def _has_address() -> bool:
    import psutil  # `status` does without it.

    up = [name for name, status in psutil.net_if_stats().items() if status.isup]
    addresses = psutil.net_if_addrs()
    return any(
        entry.family in FAR_AWAY and _reaches_out(entry.address)
        for name in up
        for entry in addresses.get(name, [])
    )


def _has_route(family: socket.AddressFamily) -> bool:
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((FAR_AWAY[family], 9))
            return _reaches_out(probe.getsockname()[0])
    except OSError:
        return False


def _reaches_out(own_address: str) -> bool:
    address = ipaddress.ip_address(own_address)
    return not (address.is_loopback or address.is_link_local or address.is_unspecified)


def _finds_names() -> bool:
    try:
        return bool(socket.getaddrinfo(WELL_KNOWN_NAME, None))
    except OSError:
        return False
