"""What walls were open to when they went up, so that nothing inside can widen the next ones."""

from ..schema import Struct
from ..store import REFUSED, Record


class Opened(Struct):
    # The checkouts and git directories of each folder whose Code table could be edited inside.
    places: dict[str, list[str]]


OPENED = Record("walls/*.json", Opened, REFUSED, "the checkouts that walls may open")
