"""Asking a server which forge it is. No token is sent."""

from hub_checks.adapters.system import web

from .protocol import Forge
from .servers import Server

SECONDS = 5


def forge_at(server: Server, candidates: list[Forge]) -> Forge | None:
    """Raises if the server gives no answer, or only one that says it is in trouble."""
    client, trouble = web.Client(server.url), 0
    for forge in candidates:
        answer = client.request(f"{server.url}/{forge.probe}", {}, SECONDS, may_cut=True)
        if forge.recognizes(answer):
            return forge
        if answer.status == 429 or answer.status >= 500:
            trouble = answer.status
    if trouble:
        raise web.NotReached(f"it answered {trouble}")
    return None
