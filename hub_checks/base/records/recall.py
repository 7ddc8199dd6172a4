"""What was recalled to this clone's sessions."""

from ..schema import Struct, Timestamp
from ..store import Record


class Recalled(Struct):
    at: Timestamp
    session: str
    session_folder: str | None
    # The folder that the item is of.
    folder: str | None
    # "prompt", "edit" or "failure".
    moment: str
    # As the agent was given it, so masked.
    text: str
    why: str


class Log(Struct):
    items: list[Recalled] = []


RECALLED = Record("recalled.json", Log)
