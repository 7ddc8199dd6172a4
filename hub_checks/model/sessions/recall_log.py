"""What was recalled to this clone's sessions and why, for the owner to read. A line of JSON for each item."""

from hub_checks.base import files, logs, quick_json, schema, store
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct, Timestamp
from hub_checks.model.notes.privacy import Viewer

FILE = "recalled.log"


class Recalled(Struct):
    at: Timestamp
    session: str
    session_folder: str | None
    # The folder that the item is of.
    folder: str | None
    # "prompt", "edit" or "failure".
    moment: str
    # As the agent was given it, so masked.
    text: str
    why: str


def add(hub: Hub, rows: list[Recalled]) -> None:
    try:
        logs.append(hub.records(FILE), "".join(f"{store.dumps(row)}\n" for row in rows))
    except OSError:
        return  # On a full disk, the note matters more than its record.


def read(viewer: Viewer) -> list[Recalled]:
    """The rows that the viewer may see, newest first."""
    rows = [row for name in (f"{FILE}.1", FILE) for row in _rows(viewer.hub.records(name))]
    if viewer.is_limited():
        # Another session, and above all the main one, may have been shown more than this viewer is.
        rows = [row for row in rows if row.session_folder == viewer.folder and viewer.sees(row.folder)]
    return rows[::-1]


def _rows(path: str) -> list[Recalled]:
    try:
        lines = files.read_bytes(path, limit=2 * logs.MAX_BYTES).splitlines()
    except FileNotFoundError:
        return []
    rows = []
    for line in lines:
        try:
            rows.append(schema.decode(quick_json.loads(line), Recalled))
        except (ValueError, RecursionError):
            continue  # Torn by a power cut.
    return rows
