"""The owner's grant of away mode, in a file that only root can write."""

from ..schema import Struct
from ..store import Record


class Granted(Struct):
    hub: str
    until: int
    servers: list[str]
    # The signature of the file in .git/hub/away whose removal ends it.
    switch: int
    bypass: bool = False


GRANT = Record("", Granted)
