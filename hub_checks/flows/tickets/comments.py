"""A comment on an order's ticket or pull request: a draft through the gate, on the owner's word, and once."""

import contextlib
import re
import time
from hashlib import sha256
from typing import TypedDict

from hub_checks.adapters.forges import marks
from hub_checks.adapters.forges.gaps import Blocked, NotPosted
from hub_checks.adapters.forges.protocol import Connection
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft
from hub_checks.base.records.tickets import COMMENTING
from hub_checks.features.comms import gate
from hub_checks.features.comms.reviews.publishing import DOUBT_SECONDS
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order
from hub_checks.model.approvals import Approval

from . import places

KIND = "comment"
# GitLab takes such a line for a command, as many bots on the others do: /close, /merge, /approve.
COMMAND = re.compile(r"(?m)^\s*/[A-Za-z]")


class Action(TypedDict):
    order: str
    # The link of the issue or the pull request.
    on: str
    account: str
    text: str


def request(
    hub: Hub, by: str, order: Order, text: str, on_pull: bool = False, may_be_there: bool = False
) -> Approval:
    """With `may_be_there`, one that the forge has is no error: carrying that out only records it."""
    if not (url := order.pull_request.get("url", "") if on_pull else order.ticket):
        raise UsageError(f"{order.id} has no {'pull request' if on_pull else 'ticket'}")
    text = text.replace("\r\n", "\n").strip()
    _pass_gate(hub, text)
    action = Action(order=order.id, on=url, account="", text=text)
    connection, found = _look(hub, action)
    if found and not may_be_there:
        raise HubError(f"that is posted already: {found}")
    action["account"] = connection.me
    return Approval(KIND, dict(action), f"comment on {url}", order.folder, by)


def describe(hub: Hub, action: Action) -> str:
    text = "\n".join(f"    {line}" for line in action["text"].split("\n"))
    parts = [f"Post this as {action['account']} on {action['on']}:", text]
    with contextlib.suppress(HubError):
        parts.append(_pass_gate(hub, action["text"]))
    return "\n\n".join(filter(None, parts))


def check(hub: Hub, action: Action) -> None:
    _checked(hub, action)


def carry_out(hub: Hub, action: Action) -> dict[str, str]:
    with hub.lock("ticket-comment"):
        url = _checked(hub, action) or _post(hub, action)
        _settle(hub, action)
    return {"order": action["order"], "url": url, "digest": _key(action)}


def digest(url: str, text: str) -> str:
    return sha256(" ".join([url, *text.split()]).encode(errors="replace")).hexdigest()[:16]


def was_posted(order: Order, url: str, text: str) -> bool:
    """Whether the ledger has it, even if somebody has edited or deleted it since."""
    return any(event["kind"] == KIND and event.get("digest") == digest(url, text) for event in order.history)


def _key(action: Action) -> str:
    return digest(action["on"], action["text"])


def _pass_gate(hub: Hub, text: str) -> str:
    """Raise unless it passes. Returns what the gate cannot tell, and leaves to the owner."""
    if not text:
        raise UsageError("the comment is empty")
    verdict = gate.check(hub, Draft("", "", text))
    problems = list(verdict.problems)
    if COMMAND.search(text):
        problems.append("a line starts with /, as a command does")
    if problems:
        raise HubError(f"the comment does not pass: {'; '.join(problems)}")
    if verdict.unknown and not verdict.needs_owner:
        raise UnknownError(f"the comment could not be checked: {verdict.unknown}")
    return verdict.unknown


def _look(hub: Hub, action: Action) -> tuple[Connection, str]:
    """A connection, and the link of the comment if the forge has it."""
    connection, ref, is_pull = places.connect(hub, action["on"])
    found = marks.find(connection, ref, _key(action), is_pull=is_pull)
    return connection, found.url if found else ""


def _checked(hub: Hub, action: Action) -> str:
    """The comment's link if it is there. Otherwise this raises unless it may be posted now."""
    connection, url = _look(hub, action)
    if url:
        return url
    if was_posted(Ledger.read(hub).order(action["order"]), action["on"], action["text"]):
        raise HubError("it was posted before")
    if connection.me != action["account"]:
        raise HubError(f"it was to be posted as {action['account']}, and {connection.me} is signed in")
    _pass_gate(hub, action["text"])
    began = COMMENTING.at(hub).read_or_empty().get(_key(action), 0)
    if 0 < (wait := began + DOUBT_SECONDS - time.time()) <= DOUBT_SECONDS:
        raise Blocked(f"an earlier post of it may yet appear; try again in {wait // 60 + 1:.0f} min")
    return ""


def _post(hub: Hub, action: Action) -> str:
    connection, ref, is_pull = places.connect(hub, action["on"])
    with COMMENTING.at(hub).edit() as begun:
        begun[_key(action)] = time.time()
    try:
        return marks.comment_once(connection, ref, action["text"], _key(action), is_pull=is_pull)
    except NotPosted as error:
        _settle(hub, action)
        if error.may_pass:
            raise Blocked(str(error)) from None
        raise
    except Blocked as error:
        with contextlib.suppress(HubError):
            if url := _look(hub, action)[1]:
                return url
        raise Blocked(
            f"the comment may be posted, and another try looks for it first ({error.why})"
        ) from None


def _settle(hub: Hub, action: Action) -> None:
    with COMMENTING.at(hub).edit() as begun:
        begun.pop(_key(action), None)
