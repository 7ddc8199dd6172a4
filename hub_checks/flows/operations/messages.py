"""Sending and reading messages."""

from typing import Annotated, Literal

from hub_checks.base.records.mail import Mail
from hub_checks.features.peers import messaging
from hub_checks.features.peers.exchange import rounds
from hub_checks.features.peers.presence import roster

from .call import About, Call, Result
from .inputs import Name

MAX_CHARACTERS = messaging.MAX_CHARACTERS


class Queued(Result):
    def __init__(self, message_id: str, outlook: str) -> None:
        super().__init__(f"Queued {message_id}. {outlook}")
        self.data: dict[str, str] = {"id": message_id, "state": "queued", "outlook": outlook}


class Messages(Result):
    def __init__(self, text: str, messages: list[Mail], caveat: str) -> None:
        super().__init__(text)
        self.data: list[Mail] = messages
        self.caveat = caveat


def send(
    call: Call,
    to: Annotated[Name, About('Session address, folder, "main", or a message id to reply to', least=1)],
    text: Annotated[str, About(most=MAX_CHARACTERS)],
    *,
    is_from_person: bool = False,
) -> Queued:
    """Message another session."""
    return Queued(*messaging.send(call.hub, call.caller, to, text, is_from_person))


def inbox(call: Call, show: Literal["new", "earlier", "sent"] = "new", *, last: int = 5) -> Messages:
    """Read your messages, or the state of those you sent."""
    rounds.refresh(call.hub)
    caveat = roster.caveat(call.hub)
    if show != "new":
        found = messaging.history(call.hub, call.caller, sent=show == "sent")[-max(last, 1) :]
        return Messages("\n".join(map(messaging.describe, found)) or "No messages.", found, caveat)
    call.delivery = messaging.delivery_for(call.hub, call.caller)
    text = call.delivery.take(messaging.INBOX_CHARACTERS)
    return Messages(text or "No new messages.", call.delivery.taken, caveat)
