"""What starts jobs on time: launchd, systemd's user timers or cron. A `key` marks one hub's entries."""

import importlib
from dataclasses import dataclass
from typing import Protocol, cast

from hub_checks.base.errors import HubError

# In order of preference.
NAMES = ("launchd", "systemd", "cron")


@dataclass(frozen=True)
class Entry:
    """One scheduled job.

    It runs at these minutes of every hour or, given an `hour`, from Monday to Friday.
    """

    job: str
    script: str
    arguments: tuple[str, ...]
    error_file: str
    minutes: tuple[int, ...]
    hour: int | None = None


class Scheduler(Protocol):
    def is_available(self) -> bool: ...

    def render(self, key: str, entry: Entry) -> str:
        """The entry as `read` returns it."""

    def read(self, key: str) -> dict[str, str]:
        """The text of each job that is written down."""

    def write(self, key: str, entries: list[Entry]) -> None:
        """Make these the key's only entries."""

    def is_loaded(self, key: str, job: str) -> bool:
        """Whether an entry that is written down is also switched on."""

    def environment(self) -> dict[str, str]:
        """The variables that it gives to a job."""

    def caveat(self) -> str:
        """What on this machine would keep jobs from starting, if anything."""


def named(name: str) -> Scheduler:
    return cast(Scheduler, importlib.import_module(f"{__name__}.{name}"))


def choose(wanted: str | None) -> str:
    for name in [wanted] if wanted else NAMES:
        if named(name).is_available():
            return name
    if wanted:
        raise HubError(
            f"{wanted} does not answer here", next_step="use a login shell, or pick another with --scheduler"
        )
    raise HubError("this machine has no systemd user manager and no crontab", next_step="install cron")
