"""The titles of the sections of a STATE.md."""

BROKEN, LIVE, STAGED, OPEN = "Broken", "Live", "Staged", "Open"
WAITING, NEXT = "Waiting on", "Next session starts with"
SECTIONS = (BROKEN, LIVE, STAGED, OPEN, WAITING, NEXT)
# What stands under no heading.
UNTITLED = "Notes"
