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

from . import collecting, rows, spikes, synced, totals, uses, warning
from .prices import Prices
from .totals import Use

ALERT = "usage"
BY_DAY = "SELECT day, folder, sum(input), sum(cached), sum(output) FROM quarters WHERE at >= ? GROUP BY 1, 2"


def update(hub: Hub) -> None:
    """Bring the totals up to date, and tell the owner once of a day far above normal, or of a budget."""
    _update(hub)


def _update(hub: Hub) -> str:
    """Update, and return why that failed, if it did. That is an alert too."""
    try:
        with totals.opened(hub) as database:
            collecting.collect(hub, database)
            # Yesterday's too, so that the morning still shows what the evening did.
            found = spikes.find(database.execute(BY_DAY, [_ago(spikes.HISTORY_DAYS)]), totals.day_of(_ago(1)))
            mark = "INSERT OR IGNORE INTO raised VALUES (?, ?)"
            new = [spike for spike in found if database.execute(mark, spike[:2]).rowcount]
            alerts.replace(hub, ALERT, [_alert(spike) for spike in found])
        warning.review(hub)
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


def own_uses(hub: Hub, since: float) -> list[Use]:
    """What this clone has used in any folder, from the start of the day that `since` is in."""
    return of_days(hub, totals.day_of(since))


def of_days(hub: Hub, first: str, last: str = "9999") -> list[Use]:
    """What this clone has used in any folder on those days and between them. Raises UnknownError."""
    if failure := _update(hub):
        raise UnknownError(failure)
    with totals.opened(hub) as database:
        where = "at >= strftime('%s', ?1) - 86400 AND day BETWEEN ?1 AND ?2"
        return uses.select(database, Prices(hub), where, first, last)


def of_all_clones(hub: Hub, first: str, last: str) -> list[Use]:
    """The same for every clone, as daily totals."""
    earlier = datetime.date.fromisoformat(max(first, "1970-01-03")) - datetime.timedelta(2)
    later = datetime.date.fromisoformat(min(last, "9999-01-01")) + datetime.timedelta(2)
    return synced.with_other_clones(hub, of_days(hub, str(earlier), str(later)), first, last)


def lines(hub: Hub, since: float) -> list[str]:
    """One for each folder and host that has used tokens since that moment, as far as the caller may see."""
    if failure := _update(hub):
        return [failure]
    with totals.opened(hub) as database:
        found = uses.select(database, Prices(hub), "at >= ?", since, is_exact=True)
    summed = rows.grouped(visible(caller.of_command(hub).viewer, found), ("folder", "host"))
    return [f"{', '.join(row.group.values())}: {row.in_words()}" for row in summed]


def visible(viewer: Viewer, found: list[Use]) -> list[Use]:
    seen = set(filter(viewer.sees, {use.folder for use in found}))
    return [use for use in found if use.folder in seen]


def _alert(spike: spikes.Spike) -> alerts.Alert:
    normal = f"{spike.weight // spike.normal} times its normal" if spike.normal else "a lot for a new folder"
    text = f"{spike.folder} used {spike.weight / 1e6:.0f} million weighted tokens on {spike.day}, {normal}"
    folder = None if spike.folder == folders.ROOT else spike.folder
    return alerts.new_alert(
        "usage-spike", spike.folder, text, "see bin/hub usage and bin/hub who", folder=folder, is_notice=True
    )


def _ago(days: int) -> float:
    return time.mktime((datetime.date.today() - datetime.timedelta(days)).timetuple())
