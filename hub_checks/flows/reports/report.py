"""The report for the client: the values that its template is filled with."""

import datetime
import re
import time
from collections import Counter
from typing import NamedTuple

from hub_checks.base.text import clip
from hub_checks.features.orders import listing
from hub_checks.features.usage import silent_clones
from hub_checks.features.usage.hours import sheets, timesheet
from hub_checks.flows import totals
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.state_sections import BROKEN, OPEN, STAGED, WAITING

from . import charts, entries, orders, progress, template, uptime_lines, writing
from .document import Document
from .period import Period, in_full
from .progress import Item
from .uptime import Uptime

# In the order in which the report lists them.
LABELS = {
    BROKEN: "Known problem",
    listing.BLOCKED: "Blocked",
    listing.VERIFIED: "Verified, not merged yet",
    STAGED: "Ready to go live",
    listing.SUBMITTED: "Being checked",
    listing.TAKEN: "In progress",
    WAITING: "Waiting on",
    OPEN: "Open",
    listing.OPEN: "Planned",
}


class Hours(NamedTuple):
    total: str
    areas: list[tuple[str, str]]
    chart: str
    method: str


class Report(Document):
    def __init__(self, viewer: Viewer, period: Period, with_hours: bool) -> None:
        super().__init__(viewer, "report")
        self.period, self.folders = period, viewer.list_folders()
        self.entries = entries.between(self.screen, period.start, period.end)
        self.delivered: list[Item] = []
        self.done: list[Item] = []
        self.decisions: list[Item] = []
        self.under_way: list[Item] = []
        self.waiting: list[Item] = []
        self._finished_on: list[tuple[datetime.date, float]] = []
        self._areas: dict[str, str] = {}
        self._add_landed()
        self._add_journal()
        self._add_unlanded()
        self._add_states()
        self.under_way.sort(key=lambda item: list(LABELS.values()).index(item.label))
        is_past = period.end < time.time()
        values = {
            "client": self.client,
            "owner": self.owner,
            "period": str(period),
            "zone": str(period.zone),
            # A state has no history, so these two lists are always today's.
            "as_of": writing.Markdown(f", as of {in_full(period.day_of(time.time()))}" if is_past else ""),
            "delivered": self.delivered,
            "done": self.done,
            "delivered_chart": charts.bars(f"Delivered by {period.step}", period.totals(self._finished_on)),
            "under_way": self.under_way,
            "decisions": self.decisions,
            "waiting": self.waiting,
            "hours": self._hours() if with_hours else None,
            **uptime_lines.values(self.screen, Uptime(self.screen, period, self.entries), period),
        }
        self.text = writing.masked(self.hub, "report", template.fill(self.hub, values))

    def _area(self, folder: str) -> str:
        if folder not in self._areas:
            is_named = "/" in folder and len(self.folders) > 1 and self.screen.shows(folder, folder)
            self._areas[folder] = folder.partition("/")[2] if is_named else ""
        return self._areas[folder]

    def _add_landed(self) -> None:
        for one in orders.delivered(self.screen, self.ledger, self.period.start, self.period.end):
            doubt = clip(writing.plain(one.uncertain), progress.ITEM_CHARACTERS)
            self.delivered.append(
                Item(
                    one.title,
                    self._area(one.folder),
                    day=self.period.day_name(one.at),
                    links=[writing.link(*link) for link in one.links],
                    proof=one.proof,
                    uncertain=doubt if not doubt or doubt[-1] in ".!?…" else f"{doubt}.",
                    commit=one.commit,
                )
            )
            self._finished_on.append((self.period.day_of(one.at), 1))

    def _add_journal(self) -> None:
        # An entry that tells of a landed order would count its work twice.
        told = {item.text.casefold().rstrip(".") for item in self.delivered}
        for entry in self.entries:
            done, decided = progress.news_in(self.screen, entry)
            if (text := done or decided) and text.casefold().rstrip(".") not in told:
                told.add(text.casefold().rstrip("."))
                item = Item(text, self._area(entry.folder), day=self.period.day_name(entry.at))
                if decided:
                    self.decisions.append(item)
                elif not re.search(r"\bo-[0-9a-f]{6}", text):
                    self.done.append(item)
                    self._finished_on.append((self.period.day_of(entry.at), 1))

    def _add_unlanded(self) -> None:
        for row in reversed(self.ledger.rows(self.viewer)):
            if row["folder"] in self.folders and (title := self.screen.passed(row["title"], row["id"])):
                links = self._links(row["id"])
                if row["state"] == listing.PROPOSED:
                    self.waiting.append(
                        Item(f"Review and merge: {title}", self._area(row["folder"]), links=links)
                    )
                else:
                    self.under_way.append(
                        Item(title, self._area(row["folder"]), LABELS[row["state"]], links=links)
                    )

    def _links(self, order_id: str) -> list[str]:
        return [writing.link(*link) for link in orders.links(self.screen, self.ledger.order(order_id))]

    def _add_states(self) -> None:
        for folder in self.folders:
            for section, text in progress.state_items(self.screen, folder):
                if section != WAITING or progress.THIRD_PARTY.match(text):
                    self.under_way.append(Item(text, self._area(folder), LABELS[section]))
                elif not progress.is_on_owner(text, self.owner):
                    self.waiting.append(Item(text, self._area(folder)))

    def _hours(self) -> Hours:
        self.screen.problems += totals.catch_up(self.hub, with_other_hubs=True)
        days = str(self.period.first), str(self.period.last)
        self.screen.problems += silent_clones.warnings(self.hub, *days)
        # The total is the invoice's, so time in a folder that is not shown counts without its name.
        rows = timesheet.between(Viewer.of_owner(self.hub), *days)
        shown = {
            folder for folder in {row.folder for row in rows} - {folders.ROOT} if self.viewer.sees(folder)
        }
        by_area = Counter[str]()
        for row in rows:
            is_named = row.folder in shown and self.screen.shows(row.folder, row.folder)
            by_area[row.folder.partition("/")[2] if is_named else "General"] += row.minutes
        by_step = self.period.totals([(datetime.date.fromisoformat(row.day), row.minutes) for row in rows])
        return Hours(
            sheets.as_clock(by_area.total()),
            [(name, sheets.as_clock(minutes)) for name, minutes in by_area.most_common() if minutes],
            charts.bars(f"Hours by {self.period.step}", by_step, sheets.as_clock),
            timesheet.METHOD,
        )
