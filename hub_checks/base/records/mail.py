"""The messages on this clone's disk."""

from ..schema import NotRequired, Struct, Timestamp, TypedDict
from ..store import REPORTED, Record


class Mail(TypedDict):
    id: str
    # Nanoseconds, and rising on each clone.
    order: int
    sender: str
    sender_folder: str | None
    # A session. It may be empty, or have ended; then any session in `folder` takes the message.
    to: str
    folder: str
    clone: str
    text: str
    reply_to: str
    is_from_person: bool
    # Text from Slack or GitHub. `sender` then names the service.
    is_outside: NotRequired[bool]
    # The hub's own word, such as an approval's outcome. No other clone can send one.
    is_from_hub: NotRequired[bool]
    # The clone that it was sent from.
    origin: str
    # A queued one has none of these.
    state: NotRequired[str]
    delivered: NotRequired[Timestamp]
    delivered_to: NotRequired[str]


class LastOrder(Struct):
    last: int = 0


# Named by order, id, addressee, clone and a mark of the folder, so that a hook reads only its own.
QUEUED = Record(
    "mail/queued/*.*.*.*.*",
    Mail,
    REPORTED,
    "the sender and text of a message that waits",
    lock="mail",
    durable=True,
)
DELIVERED = Record("mail/delivered/*", Mail, lock="mail")
LAST_ORDER = Record("mail/order.json", LastOrder, lock="mail")
