"""Which of the hub's files the board may show."""

import os

from hub_checks.base.errors import HubError
from hub_checks.features.search import sources
from hub_checks.model.notes import folders

from .visit import Visit

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")
MOST_LISTED = 500


def real(visit: Visit, path: str) -> str:
    return os.path.relpath(os.path.realpath(visit.hub.path(path)), visit.hub.root)


def is_note(visit: Visit, path: str) -> bool:
    return _is_shown(visit, path, sources.SUFFIXES)


def picture(visit: Visit, path: str) -> str:
    """The absolute path of a picture in the hub."""
    if "\0" in path or not _is_shown(visit, path, PICTURES):
        raise HubError("there is no such picture in this hub")
    return visit.hub.path(real(visit, path))


def page_for(visit: Visit, path: str) -> str:
    """The page that shows a file. Empty if none does."""
    return "note" if is_note(visit, path) else "picture" if _is_shown(visit, path, PICTURES) else ""


def inside(visit: Visit, directory: str, without: tuple[str, ...]) -> list[str]:
    """The first files in and under a directory, but for hidden ones and those under `without`."""
    found: list[str] = []
    for parent, inner, names in os.walk(visit.hub.path(directory)):
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in sources.NEVER_NOTES)
        place = os.path.relpath(parent, visit.hub.root)
        if not f"{place}/".startswith(without):
            found += [f"{place}/{name}" for name in sorted(names) if name[0] != "."]
        if len(found) > MOST_LISTED:
            break
    return found[:MOST_LISTED]


def _is_shown(visit: Visit, path: str, suffixes: tuple[str, ...]) -> bool:
    """A link may lead out of the hub or into .git, and the hub may hold clones of the client's code."""
    place = real(visit, path)
    parts = place.split("/")
    is_own = not any(part.startswith(".") or part in sources.NEVER_NOTES for part in parts)
    return (
        is_own
        and parts[0] not in sources.SKIPPED
        and place.lower().endswith(suffixes)
        and os.path.isfile(visit.hub.path(place))
        and visit.viewer.sees(folders.owning(place))
    )
