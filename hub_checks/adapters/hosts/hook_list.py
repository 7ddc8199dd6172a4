"""The hooks that a client is given, whichever file they are written in."""

from __future__ import annotations

from . import dialect
from .dialect import Dialect

SECONDS = {dialect.END: 10, dialect.COMPACT: 60, dialect.WAKE: 60}
USUAL_SECONDS = 20


class Hook:
    def __init__(self, host: Dialect, event: str, with_rules: bool) -> None:
        self.event, self.kind = event, host.events[event]
        self.seconds = SECONDS.get(self.kind, USUAL_SECONDS)
        guarded = (
            *host.edit_tools,
            *host.shell_tools,
            *host.read_tools,
            *host.search_tools,
            host.served_tools,
        )
        self.matcher = {"matcher": "|".join(guarded)} if self.kind == dialect.BEFORE_TOOL else {}
        # The cap on context is per hook, so the rules may need a command of their own.
        is_split = with_rules and host.splits_rules and self.kind in (dialect.START, dialect.SUBAGENT)
        self.options = [" --rules", ""] if is_split else [""]


def of(host: Dialect, with_rules: bool = True) -> list[Hook]:
    return [Hook(host, event, with_rules) for event in host.events]
