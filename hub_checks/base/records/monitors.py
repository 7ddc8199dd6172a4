"""What only this clone knows of its monitors. Their results are committed, in monitors/."""

from ..schema import Struct, Timestamp
from ..store import REPORTED, SET_ASIDE, Record

# Runs in a row that found one state: the seconds of the first and of the last, and the state.
Span = tuple[int, int, str]


class Failures(Struct):
    # How many runs in a row each monitor has failed.
    failures: dict[str, int]
    # Those whose last run found this machine offline.
    offline: list[str]


class Unaccepted(Struct):
    """The monitors' files that another clone has changed, and that the owner has not yet accepted here."""

    paths: list[str]
    # This machine's name, if it is the one that runs the monitors.
    runner: str


FAILURES = Record("monitors.json", Failures, REPORTED, "the monitors' failures", lock="monitors")
WAITING = Record("monitors-waiting.json", Unaccepted, REPORTED, "the monitors that wait for the owner")
# The time and state of each monitor's latest runs, oldest first.
HISTORY = Record("monitor-history.json", dict[str, list[tuple[Timestamp, str]]], lock="monitors")
# The runs that are not yet in uptime/. Without them, their time is unknown.
UNPUBLISHED = Record("monitor-spans.json", dict[str, list[Span]], lock="monitors")
# The line of each alert, from when it is raised until the notifier has had it.
UNTOLD = Record(
    "monitors-untold.json", dict[str, str], SET_ASIDE, "the monitors' unsent notifications", lock="monitors"
)
# The signs of a network that this machine has ever shown.
NETWORK_SIGNS = Record("network.json", dict[str, bool])
