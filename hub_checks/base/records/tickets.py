"""Where the last pass over tickets and pull requests left each of them."""

from ..schema import Struct, Timestamp
from ..store import REFUSED, REPORTED, Record


class Progress(Struct):
    """Where one order, issue or review stands, in the hub's own words."""

    text: str
    # Set where it goes no further without the owner.
    next_step: str = ""
    folder: str = ""
    url: str = ""
    # Why the last pass could not look at it. The rest is then as it was last seen.
    unknown: str = ""

    def line(self) -> str:
        text = f"{self.text}; {self.next_step}" if self.next_step else self.text
        return f"{text} (unknown now: {self.unknown})" if self.unknown else text


class Pass(Struct):
    at: Timestamp = 0
    # By an order's id, a link, or a repo's name.
    subjects: dict[str, Progress] = {}
    # The links of the pull requests that it follows. The comms desk leaves those to it.
    pulls: list[str] = []


PASS = Record("tickets/pass.json", Pass, REPORTED, "where the tickets stand")
# When each comment began to be posted that has had no answer, by its digest.
COMMENTING = Record(
    "tickets/commenting.json",
    dict[str, float],
    REFUSED,
    "the comments that may have been posted",
    durable=True,
)
