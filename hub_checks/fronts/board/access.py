"""Who started the board, and which requests it answers."""

import hmac
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from hub_checks.base.hub import Hub

HOST = "127.0.0.1"
POLICY_HEADER = "Content-Security-Policy"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    f"frame-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self' http://{HOST}:*"
)
# For the terminal and the report, which bring styles of their own.
STYLED_POLICY = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
# An SVG file may hold a script.
PICTURE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
# A diagram is drawn in a frame that has no origin, and so can neither read a page nor press a button.
DIAGRAM_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src blob: 'nonce-{nonce}'; "
    "style-src 'unsafe-inline'; frame-ancestors 'self'"
)
HEADERS = {
    POLICY_HEADER: POLICY,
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
        """Why a request is refused, if it is. A socket has no method, and counts as a write."""
        host, is_reading = headers.get("host", ""), method in ("GET", "HEAD")
        if host not in (f"{HOST}:{self.port}", f"localhost:{self.port}"):
            return "The board answers only at its own address."
        if not hmac.compare_digest(path[1:].partition("/")[0].encode(errors="replace"), self.token.encode()):
            return "Open the whole address that bin/hub board printed."
        if headers.get("origin", f"http://{host}" if is_reading else "") != f"http://{host}":
            return "The board answers only its own page."
        return ""
