"""One folder, archived or not, or the hub's root: its state, memories and files, and what could be tidied."""

from hub_checks.base.errors import HubError
from hub_checks.model.notes import folders, memory, state, state_sections

from .. import note_files
from ..visit import Visit
from .folders import counts


def values(visit: Visit) -> dict[str, object]:
    name, viewer = visit.field("name"), visit.viewer
    archived = name.removeprefix(f"{folders.ARCHIVE}/")
    if name == folders.ROOT:
        folder, directory = None, "docs"
    elif name in viewer.list_folders():
        folder = directory = name
    elif archived in viewer.list_folders(folders.ARCHIVE):
        folder, directory = archived, f"{folders.ARCHIVE}/{archived}"
    else:
        raise HubError("There is no such folder in this hub.")
    is_archived = directory.startswith(folders.ARCHIVE)
    # An archived folder's notes are only listed, and the others' have sections and pages of their own.
    apart = () if is_archived else tuple(f"{directory}/{inner}/" for inner in ("memory", "orders"))
    paths = note_files.inside(visit, directory, apart)
    return {
        "name": folder or folders.ROOT,
        "folder": folder,
        "is_archived": is_archived,
        "state": None
        if is_archived
        else next(iter(state.read_states(viewer, [folder] if folder else [])), None),
        "sections": state_sections.SECTIONS,
        "counts": counts(visit),
        "memories": [] if is_archived else memory.read_memories(viewer, folder),
        "files": [
            (path, path.removeprefix(f"{directory}/"), note_files.page_for(visit, path)) for path in paths
        ],
        "most_files": note_files.MOST_LISTED,
        "findings": _findings(visit, folder) if visit.field("tidy") and not is_archived else None,
    }


def _findings(visit: Visit, folder: str | None) -> list[object]:
    from hub_checks.model.notes import tidying

    from .. import diffs

    return [(finding, diffs.parse(finding.diff)) for finding in tidying.findings(visit.viewer, folder)]
