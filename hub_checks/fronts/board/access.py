"""Who started the board, and which requests it answers."""

import hmac
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from hub_checks.base.hub import Hub

HOST = "127.0.0.1"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    f"base-uri 'none'; frame-ancestors 'none'; form-action 'self' http://{HOST}:*"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    # With no-referrer, a browser would send a form's Origin as null.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    root: str
    port: int
    # That of the session which started it, and so what it may show.
    folder: str | None
    is_person: bool
    is_owner: bool
    # It starts every path. A cookie would also go to every other port of this machine.
    token: str = field(default_factory=lambda: os.urandom(24).hex(), repr=False)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/{self.token}/"

    @property
    def doorway(self) -> str:
        """A file that leads the browser here, since any user can read a program's arguments."""
        return Hub(self.root).local(f"board-{self.port}.html")

    def refusal(self, method: str, path: str, headers: Mapping[str, str]) -> str:
        """Why a request is refused. Empty for a request that may go on."""
        host, is_reading = headers.get("host", ""), method in ("GET", "HEAD")
        if host not in (f"{HOST}:{self.port}", f"localhost:{self.port}"):
            return "The board answers only at its own address."
        if not hmac.compare_digest(path[1:].partition("/")[0].encode(errors="replace"), self.token.encode()):
            return "Open the whole address that bin/hub board printed."
        if headers.get("origin", f"http://{host}" if is_reading else "") != f"http://{host}":
            return "The board answers only its own page."
        return ""
