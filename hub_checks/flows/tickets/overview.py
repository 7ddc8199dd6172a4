"""Where the tickets stand, from the last pass: in words, and as alerts for what needs the owner."""

import time
from collections import defaultdict
from typing import TypedDict

from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.base.records.tickets import Pass
from hub_checks.base.text import age, first, named
from hub_checks.model import alerts
from hub_checks.model.alerts import Alert, new_alert
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import safe

MORE = "bin/hub tickets list has more"


class Row(TypedDict):
    subject: str
    folder: str
    url: str
    text: str
    next_step: str
    unknown: str


def rows(viewer: Viewer, found: Pass) -> list[Row]:
    """What the viewer is shown, with what needs the owner first."""
    shown = [
        Row(
            subject=safe(name),
            folder=progress.folder,
            url=safe(progress.url),
            text=safe(progress.text),
            next_step=safe(progress.next_step),
            unknown=safe(progress.unknown),
        )
        for name, progress in found.subjects.items()
        if viewer.sees(progress.folder) or not (progress.folder or viewer.is_limited())
    ]
    return sorted(shown, key=lambda row: not row["next_step"])


def in_words(shown: list[Row], at: float) -> str:
    if not at:
        return "No pass has been made on this clone; bin/hub tickets run makes one."
    lines = []
    for row in shown:
        link = "" if row["url"] in row["subject"] else f" {row['url']}"
        lines.append(f"{row['subject']}{link}: {row['text']}")
        if row["next_step"]:
            lines.append(f"  Needs you: {row['next_step']}")
        if row["unknown"]:
            lines.append(f"  Unknown now: {row['unknown']}")
    needy = sum(bool(row["next_step"]) for row in shown)
    unknown = sum(bool(row["unknown"]) for row in shown)
    counts = {"followed": len(shown), "need you": needy, "unknown": unknown}
    summary = ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "Nothing to follow"
    return "\n".join([*lines, f"{summary}, as of {age(time.time() - at)}."])


def announce(hub: Hub, before: Pass, now: Pass) -> None:
    """Replace the alerts, and notify the owner of each decision that is new."""
    found = _decisions(now)
    old = {alert.text for alert in _decisions(before)}
    if new := [alert.text for alert in found if alert.text not in old]:
        title = f"{config.require(hub).name}: {len(new)} ticket(s) need you"
        notifier.notify(hub, title, "\n".join(first(new, 5)))
    if unknown := [progress.unknown for progress in now.subjects.values() if progress.unknown]:
        # The reason may name a private folder's repo.
        problem = f"The state of {len(unknown)} ticket(s) or repo(s) is unknown, not quiet"
        found.append(new_alert("tickets-unknown", "", problem, MORE, is_notice=True))
    alerts.replace(hub, "tickets", found)


def _decisions(found: Pass) -> list[Alert]:
    """A notice for each decision. Ten orders that wait for the same thing are one."""
    alike = defaultdict(list)
    for name, progress in found.subjects.items():
        if progress.next_step:
            alike[progress.folder, progress.text, progress.next_step].append(name)
    return [
        new_alert(
            "ticket", names[0], f"{named(names, 3)}: {text}", step, folder=folder or None, is_notice=True
        )
        for (folder, text, step), names in alike.items()
    ]
