"""The routines in each folder's ROUTINES.md."""

from hub_checks.base import files

from . import folders, routine_parser
from .masking import read_note
from .privacy import Viewer
from .routine_parser import Routine

FILE = "ROUTINES.md"
# The list of alerts for the routines that could not run at the last look.
UNABLE = "routines-unable"


def read(viewer: Viewer) -> list[tuple[str, Routine]]:
    """Each routine with its folder. A file that cannot be read gives one routine, which says so."""
    found = []
    for folder in filter(viewer.sees, folders.list_folders(viewer.hub)):
        for name in files.list_names(viewer.hub.path(folder)):
            if name.casefold() == FILE.casefold():
                found += [(folder, routine) for routine in _read_file(viewer, f"{folder}/{name}")]
    return found


def _read_file(viewer: Viewer, path: str) -> list[Routine]:
    try:
        return routine_parser.parse(read_note(viewer, path))
    except FileNotFoundError:
        return []
    except files.Unreadable as error:
        return [Routine(1, problem=f"the file {error.cause}")]
