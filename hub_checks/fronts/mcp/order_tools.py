"""The tools for orders and goals."""

import contextlib
import copy
import functools
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.features.peers import messaging
from hub_checks.flows import approving
from hub_checks.flows.operations import goals, order_checks, orders
from hub_checks.flows.operations.call import Call, Result
from hub_checks.model.sessions.caller import Caller

from .table import Tool

Operation = Callable[..., Result]
# Codex gives up on a tool after a minute.
WAIT_SECONDS = 45


def _queuing(operation: Operation) -> Operation:
    """The operation, with any request that it makes put before the owner."""

    @functools.wraps(operation)
    def run(call: Call, **arguments: object) -> Result:
        result = operation(call, **arguments)
        if isinstance(result, order_checks.Request):
            return Result(approving.ask(call.hub, result.approval))
        return result

    return run


def _in_time(operation: Operation) -> Operation:
    """The operation, going on in a thread if it is slow. Its result then comes as a message."""

    @functools.wraps(operation)
    def run(call: Call, **arguments: object) -> Result:
        outcome: Future[Result] = Future()
        own = copy.copy(call)
        own.hub = Hub(call.hub.root)
        work = functools.partial(operation, own, **arguments)
        threading.Thread(target=_finish, args=(own, work, outcome), daemon=True).start()
        wait([outcome], WAIT_SECONDS)
        # Cancelling fails if the result is there, and otherwise tells the thread to send it as a message.
        if outcome.cancel():
            subject = arguments.get("id") or "The work"
            return Result(f"{subject} is still being checked. The result will come as a message.")
        return outcome.result()

    return run


def _finish(call: Call, work: Callable[[], Result], outcome: Future[Result]) -> None:
    failure = None
    try:
        result = work()
    except Exception as error:
        is_expected = isinstance(error, (HubError, OSError))
        result = Result(str(error) if is_expected else log_crash(call.hub.root, "tools.log"))
        failure = HubError(result.text)
    if not outcome.set_running_or_notify_cancel():
        text = result.text[: messaging.MAX_CHARACTERS // 2]
        with contextlib.suppress(HubError):  # The session has gone; the ledger has the result.
            if call.session:
                messaging.send(call.hub, Caller(call.hub, None, None), call.caller.address, text)
    elif failure:
        outcome.set_exception(failure)
    else:
        outcome.set_result(result)


# Those that ask first set or run shell commands, which would get round the client's own prompt.
TOOLS = (
    Tool(_queuing(order_checks.order_new), asks_first=True),
    Tool(orders.order),
    Tool(orders.receipt),
    Tool(_in_time(_queuing(order_checks.order_run)), asks_first=True),
    Tool(_queuing(order_checks.ask_owner)),
    Tool(goals.goal),
)
