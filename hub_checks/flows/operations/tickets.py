"""Following tickets, commenting on one, and having its order tried again."""

from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.records.tickets import PASS, Pass
from hub_checks.features.orders import issuing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.listing import UNCLOSED
from hub_checks.features.orders.order import require_state
from hub_checks.flows.approval_outcomes import OWNER
from hub_checks.flows.tickets import comments, feedback, overview, passes, places

from .call import Call, Result
from .order_checks import Request
from .order_showing import OrderResult


def list_tickets(call: Call) -> Result:
    return _shown(call, PASS.at(call.hub).read_or_empty())


def run(call: Call) -> Result:
    found = passes.run(call.hub)
    return _shown(call, found) if found else Result("The pass before this one has not ended.")


def comment(call: Call, id: str, text: str, on_pull: bool) -> Request:
    order = Ledger.read(call.hub).get(id, call.viewer)
    return Request(comments.request(call.hub, call.caller.address, order, text, on_pull))


def retry(call: Call, id: str, note: str) -> Result:
    """Send an order back with all that its pull request still asks, and count its rounds from nothing."""
    hub = call.hub
    owner.require_terminal("have an order tried again")
    order = Ledger.read(hub).get(id, call.viewer)
    require_state(order, "tried again", *UNCLOSED)
    if not (order.labelled or order.pull_request):
        raise HubError(f"{order.id} comes from no labelled issue, and has no pull request")
    why = "; ".join(filter(None, ["the owner asks for another try", issuing.optional("note", note)]))
    items, head = [], ""
    if order.pull_request:
        connection, pull = places.pull_at(hub, order.pull_request["url"])
        if not pull.is_open:
            raise HubError(f"{pull.url} is {pull.state}")
        items, head = feedback.read(hub, connection, order, pull).items, pull.head
    owner.confirm("have an order tried again", f"Have agents work on {order.id} again?")
    order = feedback.send_back(hub, OWNER, order, why, items, head)
    return OrderResult(order, f"{order.id} is open again. The next pass gives it to an agent.")


def _shown(call: Call, found: Pass) -> Result:
    rows = overview.rows(call.viewer, found)
    result = Result(overview.in_words(rows, found.at))
    result.data = {"at": found.at or None, "tickets": rows}
    result.exit_code = UnknownError.exit_code if any(row["unknown"] for row in rows) else 0
    return result
