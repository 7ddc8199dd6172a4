"""Writing a template's runtime without Copier, which would spend nine tenths of its time on those files.

The template holds the runtime as one link. Where git makes no links, Copier sees a small file in its place,
and renders that. The real files, which need no rendering, then come straight from the commit.
"""

import re
import shutil
from pathlib import Path

from hub_checks.base import files, objects

PLACE = ".hub/hub_checks"
PACKAGE = "hub_checks/"
LINK_TEXT = b"../../hub_checks"
# Names that Copier would render or leave out.
SPECIAL = re.compile(r"\{[{%#]|\.jinja$|__pycache__|\.DS_Store")


def can_be_spared(clone: str, version: str) -> bool:
    """Whether Copier would only copy the runtime of this version, and needs no other link."""
    entries = _entries(clone, version)
    links = {path: oid for path, (mode, oid) in entries.items() if mode == objects.LINK}
    return (
        list(links) == [f"template/{PLACE}"]
        and list(objects.read(clone, links.values()).values()) == [LINK_TEXT]
        and not any(SPECIAL.search(path) for path in entries if path.startswith(PACKAGE))
    )


def write(clone: str, version: str, root: Path) -> None:
    """Put the runtime in the place of the file that Copier made of its link."""
    entries = {path: entry for path, entry in _entries(clone, version).items() if path.startswith(PACKAGE)}
    contents = objects.read(clone, (oid for _, oid in entries.values()))
    (root / PLACE).unlink()
    for path, (mode, oid) in entries.items():
        permissions = 0o777 if mode == objects.EXECUTABLE else 0o666
        files.write_atomic(str(root / PLACE / path.removeprefix(PACKAGE)), contents[oid], permissions)


def take_out(root: Path) -> None:
    """Undo `write`."""
    shutil.rmtree(root / PLACE)
    (root / PLACE).write_bytes(LINK_TEXT)


def _entries(clone: str, version: str) -> dict[str, tuple[str, str]]:
    return {path: entry for path, (_, entry) in objects.diff(clone, None, version).items() if entry}
