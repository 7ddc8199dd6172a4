"""What this clone knows of its documents for the client."""

from ..store import Record

# The ids of the held lines that the owner has released, with when. A line's id changes with its words.
RELEASED = Record("released-lines.json", dict[str, int])
# The checksum of each draft as it was written, by its path. Any other file is taken for edited.
DRAFTS = Record("report-drafts.json", dict[str, str])
