"""The words that begin a briefing's journal entry, by which every clone tells it from other entries.

They are part of the journal's format, since clones on other versions look for them too.
"""

import re
import time

from hub_checks.model.notes import folders, journal

OPENING = "Morning briefing, "


def of_today() -> str:
    return OPENING + time.strftime("%A %Y-%m-%d")


def is_briefing(entry: journal.Entry) -> bool:
    has_title = re.match(rf"{OPENING}\S+ \d{{4}}-\d\d-\d\d", entry.text)
    return entry.folder == folders.ROOT and has_title is not None
