"""One request's hub and caller. Both are read afresh, so a change to hub.yml counts at once."""

import functools
import zlib

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.flows import status
from hub_checks.flows.operations.call import Call
from hub_checks.model.sessions.caller import Caller

from .access import Access

# A press or a keystroke that has waited longer than these seconds for the board is dropped.
PATIENCE = 4


class Visit(Call):
    def __init__(self, access: Access, fields: dict[str, str]) -> None:
        hub = Hub(access.root)
        super().__init__(hub, Caller(hub, None, access.folder))
        self.access, self.fields = access, fields

    def field(self, name: str) -> str:
        return self.fields.get(name, "").replace("\0", "").replace("\r\n", "\n")

    def number(self, name: str) -> int:
        typed = self.field(name)
        return int(typed) if typed.isdecimal() and len(typed) < 12 else 0

    def require_seen(self, now: object) -> None:
        """Refuse a press whose page showed something else. Its form has that as the field `seen`."""
        if self.field("seen") != fingerprint(now):
            raise HubError("that has changed since it was shown, so nothing was done", next_step="look again")

    @functools.cached_property
    def status(self) -> status.Status:
        """Without what needs git. The one page that shows that replaces this."""
        return status.look(self.hub, self.viewer, only_counts=True)


def fingerprint(shown: object) -> str:
    return f"{zlib.crc32(ascii(shown).encode()):08x}"
