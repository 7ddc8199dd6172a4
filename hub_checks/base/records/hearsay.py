"""Which folders other clones keep private. This clone may hear of it before it has synced their settings."""

from ..schema import Struct
from ..store import REPORTED, Record


class Private(Struct):
    names: list[str]


PRIVATE = Record("peers/private.json", Private, REPORTED, "the folders that other clones keep private")
