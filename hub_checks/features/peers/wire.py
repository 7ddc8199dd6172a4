"""What clones tell each other. Names are checked, since they become parts of file names."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]{0,120}\Z")]
Line = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f]{0,5000}\Z")]
Moment = Annotated[int, Meta(ge=0, lt=10**11)]
# What decoding another clone's bytes may raise.
DAMAGED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Peer(Struct):
    address: Name
    host: Line
    folder: Line | None
    state: Name
    # On this clone, the start of its prompt. Always empty in a report.
    task: Line
    active: Moment
    clone: Name = ""
    # Who and where; empty on this clone.
    machine: Line = ""
    # The id of the order that it has taken.
    order: Name = ""


class Claim(Struct):
    holder: Name
    clone: Name
    folder: Line | None
    # The repo, a colon and the path. A directory's ends with a slash.
    subject: Line
    since: Moment
    until: Moment
    why: Line
    is_exclusive: bool


class Message(Struct):
    id: Name
    # Nanoseconds, and rising on each clone.
    order: Annotated[int, Meta(ge=0)]
    sender: Name
    sender_folder: Line | None
    # A session. It may be empty, or have ended; then any session in `folder` takes the message.
    to: Name
    folder: Line
    clone: Name
    text: Annotated[str, Meta(max_length=20_000)]
    reply_to: Name = ""
    is_from_person: bool = False
    # Text from Slack or GitHub. `sender` then names the service.
    is_outside: bool = False


class Report(Struct):
    """The whole of refs/hub/clones/<clone>."""

    at: Moment
    machine: Line
    sessions: list[Peer] = []
    intents: list[Claim] = []
    messages: list[Message] = []
    # The ids of other clones' messages that were delivered here.
    receipts: list[Name] = []
    # Which of the folders named here are private. Other clones may not have synced that yet.
    private: list[Line] = []
    # The id in the writer's hub.yml. The oldest release leaves it out.
    hub: Line | None = None


def peers(records: list[dict[str, Any]]) -> list[Peer]:
    return msgspec.convert(records, list[Peer])
