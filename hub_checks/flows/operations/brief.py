"""The brief, on request."""

from hub_checks.adapters.hosts.dialect import Dialect
from hub_checks.flows.sessions import brief as briefs
from hub_checks.flows.sessions import rules

from .call import Call, Result


class Brief(Result):
    def __init__(self, text: str, folder: str | None) -> None:
        super().__init__(text)
        self.folder = folder


def brief(
    call: Call, folder: str = "", *, is_whole: bool = False, with_rules: bool = False, from_root: bool = False
) -> Brief:
    """Where work stands: alerts, state, recent journal, memories. Folder "hub" covers all folders."""
    chosen, cap = call.folder(folder), None if is_whole else Dialect.cap - 1
    if chosen:
        text = briefs.brief(call.hub, chosen, cap, from_root)
    else:
        text = briefs.overview_for(call.hub, call.viewer, cap, from_root)
    if with_rules:
        text = f"{rules.rules(call.hub, chosen, cap, from_root)}\n\n{text}"
    return Brief(text, chosen)
