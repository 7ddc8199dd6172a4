"""What was brought into the hub from elsewhere. It is not brought again, which would undo later edits."""

from ..store import REFUSED, SET_ASIDE, Record

# The digest of each file, by its path.
COPIED_MEMORY = Record(
    "copied-memory.json",
    dict[str, str],
    SET_ASIDE,
    "the memories that were copied before",
    lock="auto-memory",
)
# The same for each old hub, by its root.
IMPORTED = Record("imported.json", dict[str, dict[str, str]], REFUSED, "the files that were imported before")
