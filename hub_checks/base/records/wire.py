"""What clones tell each other in refs/hub/*. Whoever can push may have written it, so each value is checked.

Older clones read it too: a field keeps its name and its type, and a new one needs a default.
"""

from .. import quick_json, schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Value = TypeVar("Value")
    Name = str
    Line = str
    Text = str
    Seconds = int
    Nanoseconds = int
else:

    class Name:
        """Letters, digits and dashes only, since it becomes part of a file's name."""

        def accepts(value):
            is_short = type(value) is str and len(value) <= 120 and value.isascii()
            return is_short and f"a{value}".replace("-", "").isalnum()

    class Line:
        def accepts(value):
            if type(value) is not str or len(value) > 5000:
                return False
            return value.isprintable() or (Text.accepts(value) and min(value) >= " " and "\x7f" not in value)

    class Text:
        def accepts(value):
            is_short = type(value) is str and len(value) <= 20_000
            return is_short and (value.isascii() or value.encode(errors="replace").decode() == value)

    class Seconds:
        def accepts(value):
            return type(value) is int and 0 <= value < schema.LATEST_TIMESTAMP

    class Nanoseconds:
        def accepts(value):
            return type(value) is int and value >= 0


# What decoding another clone's bytes may raise.
DAMAGED = (ValueError, RecursionError)


class Shared(schema.Struct):
    keeps_unknown_fields = False


class Peer(Shared):
    address: Name
    host: Line
    folder: Line | None
    state: Name
    # On this clone, the start of its prompt. Always empty in a report.
    task: Line
    active: Seconds
    clone: Name = ""
    # Who and where; empty on this clone.
    machine: Line = ""
    # The id of the order that it has taken.
    order: Name = ""


class Claim(Shared):
    """refs/hub/claims is a list of the exclusive ones."""

    holder: Name
    clone: Name
    folder: Line | None
    # The repo, a colon and the path. A directory's ends with a slash.
    subject: Line
    since: Seconds
    until: Seconds
    why: Line
    is_exclusive: bool


class Message(Shared):
    """A `mail.Mail` on its way to another clone."""

    id: Name
    order: Nanoseconds
    sender: Name
    sender_folder: Line | None
    to: Name
    folder: Line
    clone: Name
    text: Text
    reply_to: Name = ""
    is_from_person: bool = False
    is_outside: bool = False


class Report(Shared):
    """The whole of refs/hub/clones/<clone>."""

    at: Seconds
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


# refs/hub/orders has, for each order, its last take: the round, the clone, the holder and the time.
Takes = dict[str, tuple[int, Name, Name, int]]


def encode(value: object) -> bytes:
    """Compact JSON in UTF-8. Letters are not escaped, so that the secret gate sees them as they are."""
    text = quick_json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=schema.encode)
    return text.encode(errors="replace")


def decode(data: bytes, shape: "type[Value]") -> "Value":
    """Check another clone's bytes against a schema. Raises one of DAMAGED."""
    return schema.decode(quick_json.loads(data.decode()), shape)
