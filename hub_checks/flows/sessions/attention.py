"""What is broken, and what waits on the owner, across every folder that a session is shown."""

from __future__ import annotations

from hub_checks.base import config, files
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.model.notes import access, state_sections
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.state import State
from hub_checks.model.open_alerts import open_alerts

# Only at the start: "the vendor to call me" waits on the vendor.
PRONOUNS = ("owner", "you", "your", "me", "my")
ALARMS = ("BROKEN", "ALERT", "DOWN", "FAILING", "OUTAGE")
PUNCTUATION = dict.fromkeys(map(ord, "*_`@:;,.()[]|/'’\"!?—–"), " ")
# Upkeep that only the owner can do, and that changes nothing for an agent's work.
CHORES = ("no-remote", "usage-unknown", "jobs-orphaned", "job-misdated", "notifications-wait")


def hub_problems(viewer: Viewer, with_chores: bool = True) -> tuple[list[str], list[str]]:
    """What is broken, and notices."""
    found = [
        alert
        for alert in open_alerts(viewer)
        if with_chores or not (alert.is_notice and alert.kind in CHORES)
    ]
    return [alert.text for alert in found if not alert.is_notice], [
        alert.text for alert in found if alert.is_notice
    ]


def note_problems(hub: Hub, note: State) -> list[str]:
    problems = [note.problem] if note.problem else []
    try:
        access.read_repos(hub, note.folder)
    except files.Unreadable as error:
        problems.append(f"{note.folder}/{access.FILE} {error.cause}")
    return problems


def broken_items(note: State) -> list[str]:
    """The Broken section, and items elsewhere that raise an alarm: in capitals, by a label or by a tag."""
    items = [
        item
        for title in (state_sections.LIVE, state_sections.OPEN, *note.unranked())
        for item in note.items(title)
        if not item.startswith(state_sections.DRAFT)  # It only quotes a commit.
    ]
    text = " ".join(items)
    if not (any(alarm in text for alarm in ALARMS) or "roken" in text):
        return note.items(state_sections.BROKEN)
    return note.items(state_sections.BROKEN) + [item for item in items if _is_alarm(item)]


def not_understood(states: list[State]) -> list[str]:
    """The sections that keep "nothing is broken" from being known, by folder."""
    found = {
        note.folder: note.unranked() if note.sections else ["no sections"]
        for note in states
        if not note.problem
    }
    return [f"{folder} ({named(titles, 3)})" for folder, titles in found.items() if titles]


def nothing_but(unknown: list[str]) -> str:
    """What to say of a part that has no items, given what `not_understood` found."""
    return f"none listed; not understood: {named(unknown)}" if unknown else "nothing"


def _is_alarm(item: str) -> bool:
    if any(alarm in item for alarm in ALARMS) and not set(ALARMS).isdisjoint(_words(item)):
        return True
    lowered = item.lower()
    if "broken" not in lowered:
        return False
    label = lowered[:60].partition(":")[0].partition("(")[0]
    return "".join(filter(str.isalpha, label)) == "broken" or "#broken" in _words(lowered)


def owner_words(hub: Hub) -> set[str]:
    return {word for word in _words(config.load(hub).answers.get("owner", "")) if len(word) > 1}


def awaits_owner(item: str, names: set[str]) -> bool:
    """Whether an item waits on the owner.

    In "Vendor: ..." the party before the colon decides. Elsewhere a name counts only as it is spelt.
    """
    party, colon, _ = item[:60].partition(": ")
    text = party if colon and party.count(" ") < 4 else item
    start, called = text[:40].casefold().removeprefix("the "), (*PRONOUNS, *map(str.casefold, names))
    # Splitting into words is slow, and most items start with a letter that rules them out.
    if (start.startswith(called) or not start[:1].isalpha()) and next(iter(_words(start)), "") in called:
        return True
    # Names in scripts that use no spaces are found inside a word.
    return any(name > "\u2e7f" or name in _words(text) for name in names if name in text)


def _words(text: str) -> list[str]:
    return text.translate(PUNCTUATION).split()
