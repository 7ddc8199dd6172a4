"""An agent's live terminal. The page's script fills it through the socket."""

from hub_checks.base.errors import HubError
from hub_checks.flows.teams import terminals

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    if not visit.access.is_owner:
        raise HubError("Only the owner's board opens a terminal.")
    address = visit.field("of")
    if not terminals.find(visit.viewer, [address]):
        raise HubError(f"{address} does not run in tmux on this machine.")
    return {"address": address}
