"""What the ledger says about the teams that started by themselves, on every clone. A run is a shift."""

import contextlib
import time

from hub_checks.base import schema
from hub_checks.base.hub import Hub
from hub_checks.features.orders.ledger import Editing, Ledger

BEGAN, ENDED = "team_start", "team_end"
BY = "standing-word"


class Shift(schema.Struct):
    team: str
    clone: str
    folder: str
    trigger: str
    # Its orders, or what else it is about. No two teams have the same at once.
    subjects: list[str]
    occasion: str
    # When its caps end it at the latest. After that, other clones need not wait to hear of its end.
    until: int
    at: int = 0
    has_ended: bool = False

    def is_on(self) -> bool:
        return not self.has_ended and time.time() < self.until


def read(ledger: Ledger) -> list[Shift]:
    """Every shift, oldest first."""
    records, found = ledger.of_kinds(BEGAN, ENDED), []
    ended = [record.get("team") for record in records if record["kind"] == ENDED]
    for record in records:
        if record["kind"] == BEGAN:
            # Another version, or a hand, may have written it.
            with contextlib.suppress(ValueError):
                found.append(schema.decode({**record, "has_ended": record.get("team") in ended}, Shift))
    return found


def begin(hub: Hub, shift: Shift) -> None:
    names = ("team", "clone", "folder", "trigger", "subjects", "occasion", "until")
    with Editing(hub) as ledger:
        ledger.add(BEGAN, BY, **{name: getattr(shift, name) for name in names})


def end(hub: Hub, shift: Shift, why: str) -> None:
    with Editing(hub) as ledger:
        ledger.add(ENDED, BY, team=shift.team, folder=shift.folder, why=why)
