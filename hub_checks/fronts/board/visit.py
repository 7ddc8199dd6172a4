"""One request's hub and caller. Both are read afresh, so a change to hub.yml counts at once."""

import functools

from hub_checks.base.hub import Hub
from hub_checks.flows import status
from hub_checks.flows.operations.call import Call
from hub_checks.model.sessions.caller import Caller

from .access import Access


class Visit(Call):
    def __init__(self, access: Access, fields: dict[str, str]) -> None:
        hub = Hub(access.root)
        super().__init__(hub, Caller(hub, None, access.folder))
        self.access, self.fields = access, fields

    def field(self, name: str) -> str:
        return self.fields.get(name, "").replace("\0", "")

    def number(self, name: str) -> int:
        typed = self.field(name)
        return int(typed) if typed.isdecimal() and len(typed) < 9 else 0

    @functools.cached_property
    def status(self) -> status.Status:
        return status.look(self.hub, self.viewer)
