"""A night's work on this clone: who worked when, and what became of the orders."""

import datetime
from collections import defaultdict
from typing import NamedTuple

from hub_checks.base.clock import HOUR
from hub_checks.base.errors import HubError, UsageError
from hub_checks.features.orders import events
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import FOR_OLD_CLONES
from hub_checks.features.usage import report, rows, totals
from hub_checks.features.usage.totals import Use

from .visit import Visit

FIRST_HOUR, HOURS, MOST_EVENTS = 18, 16, 200
ONE_DAY = datetime.timedelta(1)
OUTCOMES = {
    "issue": "issued",
    "land": "landed",
    "drop": "dropped",
    "pull_request": "proposed",
    "send_back": "sent back",
}


class Lane(NamedTuple):
    """A team or a session. Each quarter of an hour in which it worked is a place from 0 to 100."""

    name: str
    folder: str
    cost: str
    quarters: list[float]


class Event(NamedTuple):
    place: float
    clock: str
    order: str
    title: str
    outcome: str


class Night(NamedTuple):
    evening: datetime.date
    hours: list[int]
    quarter_width: float
    lanes: list[Lane]
    events: list[Event]


def of(visit: Visit, typed: str) -> Night:
    """The night that starts on a day. Without one, the latest that has begun."""
    try:
        latest = (datetime.datetime.now() - datetime.timedelta(hours=FIRST_HOUR)).date()
        evening = datetime.date.fromisoformat(typed) if typed else latest
        start, morning = (
            datetime.datetime.combine(evening, datetime.time(FIRST_HOUR)).timestamp(),
            evening + ONE_DAY,
        )
    except (ValueError, OverflowError):
        raise UsageError("give the night as the day of its evening, such as 2027-01-04") from None

    def place(moment: float) -> float:
        return 100 * (moment - start) / (HOURS * HOUR)

    try:
        uses = report.visible(visit.viewer, report.of_days(visit.hub, str(evening), str(morning)))
    except HubError:
        uses = []  # The page says why, for the weeks.
    workers = defaultdict[tuple[str, str], list[Use]](list)
    for use in sorted((use for use in uses if 0 <= place(use.at) < 100), key=lambda use: use.at):
        workers[f"team {use.team}" if use.team else f"{use.host} {use.session[:8]}", use.folder].append(use)
    lanes = [
        Lane(*who, rows.summed(own).dollars(), sorted({place(use.at) for use in own}))
        for who, own in workers.items()
    ]
    ledger, found = Ledger.read(visit.hub), list[Event]()
    for event in filter(events.is_event, ledger.records(visit.viewer, start)):
        outcome, moment = _outcome(event), event["at"] / 1000
        if (
            outcome
            and place(moment) < 100
            and len(found) < MOST_EVENTS
            and (order := ledger.find(event["order"]))
        ):
            clock = f"{datetime.datetime.fromtimestamp(moment):%H:%M}"
            found.append(Event(place(moment), clock, order.id, order.title, outcome))
    hours = [(FIRST_HOUR + hour) % 24 for hour in range(0, HOURS, 2)]
    return Night(evening, hours, place(start + totals.QUARTER), lanes, found)


def _outcome(event: events.Event) -> str:
    if events.is_verdict(event):
        if event["checks"] == events.UNKNOWN:
            return "unknown"
        return "verified" if event["checks"] == events.PASS and not event["findings"] else "refused"
    if event["kind"] == "receipt" and event["status"] != events.PASS:
        return "failed" if event["status"] == events.FAIL else event["status"]
    return "" if event.get(FOR_OLD_CLONES) else OUTCOMES.get(event["kind"], "")
