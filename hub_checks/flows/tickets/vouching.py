"""Whether a label stands for the word of someone with write access, about the text as it is now."""

from datetime import datetime

from hub_checks.adapters.forges.protocol import Connection
from hub_checks.adapters.forges.values import Issue, Labelling
from hub_checks.base.errors import HubError
from hub_checks.features.orders.order import Order

ANEW = "read it, then take the label off and set it again"


def require_writers_word(connection: Connection, issue: Issue, labelling: Labelling) -> None:
    repo = issue.ref.repo
    if not connection.can_write(repo, labelling.by):
        raise HubError(f"its label was set by {labelling.by}, who has no write access", next_step=ANEW)
    if others := [login for login in labelling.editors if not connection.can_write(repo, login)]:
        problem = (
            f"{others[0] or 'someone'}, who has no write access, may have edited it since it was labelled"
        )
        raise HubError(problem, next_step=ANEW)


def has_served(labelling: Labelling, order: Order) -> bool:
    """Whether a dropped order was the answer to this label."""
    if order.labelled:
        return order.labelled == labelling.time
    dropped = max(event["at"] for event in order.history if event["kind"] == "drop")
    return datetime.fromisoformat(labelling.time).timestamp() * 1000 <= dropped
