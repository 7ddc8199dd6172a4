"""Token use as people read it, and the alert. Too slow for a hook."""

import datetime
import time

from hub_checks.adapters.hosts import caller
from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.model import alerts
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer

from . import collecting, spikes, totals
from .totals import Row

ALERT = "usage"


def update(hub: Hub) -> None:
    """Bring the totals up to date, and tell the owner once of a day far above normal."""
    _update(hub)


def _update(hub: Hub) -> str:
    """Update, and return why that failed, if it did. That is an alert too."""
    try:
        with totals.opened(hub) as database:
            collecting.collect(hub, database)
            # Yesterday's too, so that the morning still shows what the evening did.
            found = spikes.find(totals.by_day(database, _ago(spikes.HISTORY_DAYS)), totals.day_of(_ago(1)))
            mark = "INSERT OR IGNORE INTO raised VALUES (?, ?)"
            new = [spike for spike in found if database.execute(mark, spike[:2]).rowcount]
            alerts.replace(hub, ALERT, [_alert(spike) for spike in found])
    except Exception as error:  # Counting must never keep a session's notes from being committed.
        is_expected = isinstance(error, HubError)
        text = str(error) if is_expected else f"token use is unknown: {log_crash(hub.root, 'errors.log')}"
        alerts.replace(hub, ALERT, [alerts.new_alert("usage-unknown", "", text, is_notice=True)])
        return text
    if new:
        values = config.load(hub).values
        title = f"{values.name if values else 'Hub'}: high token use"
        notifier.notify(hub, title, "\n".join(_alert(spike).text for spike in new))
    return ""


def recent(hub: Hub, days: int) -> list[Row]:
    """What the caller may see of today and the days before it."""
    if failure := _update(hub):
        raise UnknownError(failure)
    with totals.opened(hub) as database:
        return _visible(caller.of_command(hub).viewer, totals.by_day(database, _ago(days - 1)))


def lines(hub: Hub, since: float) -> list[str]:
    """One for each folder and host that has used tokens since that moment, as far as the caller may see."""
    if failure := _update(hub):
        return [failure]
    with totals.opened(hub) as database:
        rows = _visible(caller.of_command(hub).viewer, totals.summed(database, since))
    return [f"{row.folder}, {row.host}: {_in_words(row)}" for row in rows]


def table(rows: list[Row]) -> str:
    cells = [["day", "folder", "host", "input", "cached", "output"]]
    cells += [[*row[:3], *("?" if count is None else f"{count:,}" for count in row[3:6])] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([*map(str.ljust, line[:3], widths), *map(str.rjust, line[3:], widths[3:]), note]).rstrip()
        for line, note in zip(cells, ["", *map(_gap, rows)], strict=True)
    )


def _in_words(row: Row) -> str:
    if row.input is None:
        return _gap(row)
    counts = f"{row.input:,} input, {row.cached:,} cached and {row.output:,} output tokens"
    return f"{counts}; {_gap(row)}" if row.unknown else counts


def _gap(row: Row) -> str:
    return (
        f"{'unknown' if row.input is None else 'the rest is unknown'}: {row.unknown}" if row.unknown else ""
    )


def _visible(viewer: Viewer, rows: list[Row]) -> list[Row]:
    seen = set(filter(viewer.sees, {row.folder for row in rows}))
    return [row for row in rows if row.folder in seen]


def _alert(spike: spikes.Spike) -> alerts.Alert:
    normal = f"{spike.weight // spike.normal} times its normal" if spike.normal else "a lot for a new folder"
    text = f"{spike.folder} used {spike.weight / 1e6:.0f} million weighted tokens on {spike.day}, {normal}"
    folder = None if spike.folder == folders.ROOT else spike.folder
    return alerts.new_alert(
        "usage-spike", spike.folder, text, "see bin/hub usage and bin/hub who", folder=folder, is_notice=True
    )


def _ago(days: int) -> float:
    return time.mktime((datetime.date.today() - datetime.timedelta(days)).timetuple())
