"""One monitor, and what a run of it found."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hub_checks.base.errors import HubError
from hub_checks.base.text import printable
from hub_checks.model import monitor_files

LARGEST = {"failures": 100, "timeout": 3600}
# By default sshd starts to drop connections when ten have not yet logged in.
MOST_WITH_SSH = 8


@dataclass
class Monitor:
    # From the hub's root.
    path: str
    source: str = ""
    # In a Python file: the function, with any class and parameters.
    test: str = ""
    # Why it cannot run.
    problem: str = ""
    failures: int = 1
    timeout: int = 0
    needs_network: bool = False
    uses_ssh: bool = False

    @property
    def name(self) -> str:
        return printable(f"{self.path}::{self.test}" if self.test else self.path)

    @property
    def folder(self) -> str:
        return self.path.partition(f"/{monitor_files.DIRECTORY}/")[0]

    @property
    def is_python(self) -> bool:
        return monitor_files.is_python(self.path)

    def set_options(self, options: Mapping[str, object]) -> None:
        for key, given in options.items():
            value = str(given).lower()
            if key == "network" and value in ("yes", "no", "true", "false"):
                self.needs_network = value in ("yes", "true")
            elif key in LARGEST and value.isdecimal() and 1 <= int(value[:9]) <= LARGEST[key]:
                setattr(self, key, int(value))
            else:
                raise HubError(
                    f"its option {key} is wrong",
                    next_step=f"use failures=1 to {LARGEST['failures']}, "
                    f"timeout=1 to {LARGEST['timeout']} (seconds) or network=yes or no",
                )


@dataclass
class Reading:
    monitor: Monitor
    state: str
    # What is compared with the last run's.
    status: str
    # Why it is an alert, or unknown.
    reason: str = ""
    output: list[str] = field(default_factory=list)
    # False where a lost network cannot be the cause.
    may_be_offline: bool = True
    is_offline: bool = False
    # Set once it is recorded: which failure in a row it is, while more are needed; when a snooze ends.
    early_failure: int = 0
    snoozed_until: int = 0
