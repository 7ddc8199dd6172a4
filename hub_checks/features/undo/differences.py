"""What a checkpoint changed in the files, as a diff."""

import difflib
import os

from hub_checks.model.notes.masking import mask_note
from hub_checks.model.notes.privacy import Viewer

from . import checkpoints, finding, versions
from .repo_state import IN_GIT
from .rows import Checkpoint
from .store import Store

MOST_FILES, MOST_BYTES = 100, 200_000


def of(viewer: Viewer, store: Store, checkpoint: Checkpoint) -> str:
    """A unified diff. Each side is masked whole, since a hunk may lack the lines that give a secret away."""
    changes = [
        (os.fsdecode(path), before, after)
        for path, before, after in checkpoints.changes_of(store, checkpoint)
        if not path.startswith(IN_GIT) and finding.sees_path(viewer, store.top, path)
        if versions.content(before) or versions.content(after)
    ]
    lines = []
    for path, *sides in changes[:MOST_FILES]:
        name = " ".join(path.splitlines())
        old, new = (_lines(store, name, version) for version in sides)
        lines.append(f"diff {name}")
        if old is None or new is None:
            lines.append("It is not text, is too large to show, or was not saved.")
        else:
            lines += list(difflib.unified_diff(old, new, lineterm=""))[2:]
    if len(changes) > MOST_FILES:
        lines.append(f"diff of {len(changes) - MOST_FILES} more files left out")
    return "\n".join(lines)


def _lines(store: Store, path: str, version: str) -> list[str] | None:
    if not versions.content(version):
        return []
    if not versions.is_saved(version):
        return None
    data = store.load(versions.content(version))
    if len(data) > MOST_BYTES or b"\0" in data:
        return None
    return mask_note(path, data.decode(errors="replace")).removesuffix("\n").split("\n")
