"""The addresses of team members, which outlast their sessions."""

from ..schema import Struct
from ..store import REFUSED, Record


class Seat(Struct):
    folder: str
    # The team's repo, and the branches there that only a landing may move.
    repo: str
    branches: list[str]


SEATS = Record("seats/*", Seat, REFUSED, "the branches that a team's agent may not move")
