"""Tokens in the keyring. A secret's name spells its server, so no setting or link can send it to another."""

import contextlib
import re

from hub_checks.adapters.keyring import secret_store
from hub_checks.adapters.keyring.secret_errors import NotSet, Unavailable
from hub_checks.base import config
from hub_checks.base.hub import Hub

from . import servers
from .gaps import Blocked
from .servers import Server

# A hyphen is doubled, or git-acme.com would get the token of git.acme.com.
SPELLING = {".": "-", "-": "--"}
BETWEEN_PARTS = "---"
PLAIN_HTTP = f"{BETWEEN_PARTS}http"


def secret_name(forge: str, server: Server) -> str:
    """Such as gitea-git-acme-com for https://git.acme.com. A port or a sub-path follows three hyphens."""
    spelt = re.sub(r"[^a-z0-9]", lambda found: SPELLING.get(found[0], BETWEEN_PARTS), str(server).lower())
    return f"{forge}-{spelt}{PLAIN_HTTP if server.url.startswith('http:') else ''}"


def server_in(forge: str, name: str) -> Server | None:
    """The server that a secret's name spells, if it is one of that forge's."""
    spelt = name.removeprefix(f"{forge}-").removesuffix(PLAIN_HTTP)
    marks = {"-": ".", BETWEEN_PARTS: "/"}
    address = re.sub("-+", lambda run: marks.get(run[0], "-" * (len(run[0]) // 2)), spelt)
    address = re.sub(r"^([^/]+)/([0-9]+)(?=/|$)", r"\1:\2", address)
    server = servers.parse(f"{'http' if name.endswith(PLAIN_HTTP) else 'https'}://{address}")
    # A secret such as gitlab-token is the user's own, and names no server.
    is_host = server is not None and ("." in server.host or server.host.startswith("localhost"))
    return server if server and is_host and secret_name(forge, server) == name else None


def stored_names(hub: Hub) -> list[str]:
    """The names of the hub's secrets. Those in hub.yml count even while the keyring cannot be asked."""
    with contextlib.suppress(Unavailable):
        return [*secret_store.names(hub), *secret_store.declared(hub)]
    return secret_store.declared(hub)


def stored(hub: Hub, forge: str, server: Server) -> str:
    """The keyring's token for a server, or nothing."""
    name = secret_name(forge, server)
    is_declared = name in secret_store.declared(hub)
    # A command may answer to any name, and so to any server's.
    if config.require(hub).keyring.command and not is_declared:
        return ""
    try:
        return secret_store.get(hub, name).strip()
    except NotSet:
        return ""
    except Unavailable as error:
        if is_declared:
            raise Blocked(str(error)) from None
        return ""


def how_to_store(hub: Hub, forge: str, server: Server) -> str:
    name = secret_name(forge, server)
    if config.require(hub).keyring.command:
        return f"have keyring.command supply {name}, and list that under secrets in {config.FILE}"
    return f"run: bin/secret --set {name}"
