"""The owner's grant of away mode and their standing word, each in a file that only root can write."""

from ..schema import Struct
from ..store import Record


class Granted(Struct):
    hub: str
    until: int
    servers: list[str]
    # The signature of the file in .git/hub/away whose removal ends it.
    switch: int
    bypass: bool = False


class Standing(Struct):
    hub: str
    since: int
    until: int
    # The signature of the file in .git/hub/standing whose removal ends it.
    switch: int
    # The fingerprint of each trigger's terms, by its name.
    triggers: dict[str, str]
    at_once: int
    per_day: int
    # The caps of hub.yml when it was given.
    most_hours: float
    most_turns: int
    bypass: bool = False


GRANT = Record("", Granted)
STANDING = Record("", Standing)
