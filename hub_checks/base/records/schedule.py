"""The jobs that this clone has installed, and their last runs."""

import time

from ..schema import Struct, Timestamp
from ..store import REPORTED, Record

RUNNING = "running"


class Clocks(Struct):
    """One instant, by the calendar and by the machine's time awake."""

    wall: Timestamp
    # It stands still while the machine sleeps, and starts again at boot.
    awake: Timestamp

    @classmethod
    def now(cls) -> "Clocks":
        return cls(time.time(), time.monotonic())

    def seconds_awake_since(self) -> float:
        """How long the machine has been awake since then.

        Never more than the truth, even when the machine has been restarted meanwhile.
        """
        now = self.now()
        return min(now.wall - self.wall, now.awake - self.awake if now.awake >= self.awake else now.awake)


class Installation(Struct):
    key: str
    scheduler: str
    root: str
    clone: str
    machine: str
    variables: dict[str, str]
    # For each job, the scheduler's text and when it was added.
    written: dict[str, str] = {}
    added: dict[str, Clocks] = {}


class Run(Struct):
    started: Timestamp
    awake: Timestamp
    pid: int
    ended: Timestamp | None = None
    result: str = RUNNING
    summary: str = ""
    # How many runs in a row, up to this one, did not work.
    failures: int = 0


class Checked(Struct):
    """When the jobs were last looked at, and where the hub was then."""

    root: str
    at: Timestamp


LAST_RUN = Record("schedule/*.json", Run, REPORTED, "the job's last run and its result")
INSTALLED = Record("schedule/installed.json", Installation, REPORTED, "the installed jobs", lock="schedule")
CHECKED = Record("schedule/checked.json", Checked, REPORTED, "the jobs' last signs of life")
# Its keys are the ids of the due reminders that the owner has been notified of.
REMINDED = Record("reminders-told.json", dict[str, bool], lock="reminders-told")
