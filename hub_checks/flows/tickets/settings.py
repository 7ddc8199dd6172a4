"""The repos that hub.yml names for the pass."""

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.comms import routing
from hub_checks.flows.unattended import ticket_triggers
from hub_checks.model.notes import access

# Who the ledger and the approvals say it was.
BY = "tickets"


def row_of(hub: Hub, name: str) -> tuple[str, access.Repo]:
    """The folder whose Code table lists a repo of `tickets.repos`, and its row there."""
    rows = ticket_triggers.rows_called(hub, name)
    routes = {key.casefold(): folder for key, folder in config.require(hub).comms.routes.items()}
    if (routed := routing.existing(hub, routes.get(name.casefold(), ""))) in rows:
        return routed, rows[routed]
    if len(rows) > 1:
        raise HubError(f"several folders list {name}", next_step="choose one in comms.routes of hub.yml")
    if not rows:
        raise HubError(f"no Code table lists {name}", next_step="correct tickets.repos in hub.yml")
    return rows.popitem()
