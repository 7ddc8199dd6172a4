"""What the hub's ACCESS.md files name as production."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

from . import access, folders


class Name:
    """A context, host or such that `folder` lists. Its `kind` is empty where the file does not say."""

    def __init__(self, text: str, kind: str, is_production: bool, folder: str) -> None:
        self.text, self.kind, self.is_production, self.folder = text, kind, is_production, folder

    @property
    def file(self) -> str:
        return access.FILE if self.folder == folders.ROOT else f"{self.folder}/{access.FILE}"


def names(hub: Hub) -> list[Name]:
    """The names of every environment, from every folder. The caller must not show a private folder's.

    Archived folders count, since retiring the notes on a system does not retire the system.
    """
    cache, found = open_cache(hub, "production"), []
    archived = [f"{folders.ARCHIVE}/{folder}" for folder in folders.list_folders(hub, folders.ARCHIVE)]
    for folder in (folders.ROOT, *folders.list_folders(hub), *archived):
        path = f"{hub.root}/{access.FILE}" if folder == folders.ROOT else f"{hub.root}/{folder}/{access.FILE}"
        signature = files.signature(path)
        rows = cache.get(folder, signature) if signature else []
        if rows is None:
            try:
                rows = cache.put(folder, signature, listed_in(hub, text_of(path)))
            except (FileNotFoundError, files.Unreadable):
                rows = cache.earlier(folder) or []
        found += [Name(text, kind, is_production, folder) for text, kind, is_production in rows]
    return found


def listed_in(hub: Hub, text: str) -> list[tuple[str, str, bool]]:
    """Each name in the text of an ACCESS.md, with its kind and whether it is production."""
    if not any(word in text.lower() for word in ("prod", "prd", "live")):
        return []
    from .production_parser import parse

    rows = parse(text)
    shown = masked_all(hub, [row[0] for row in rows])
    return [(row[0].lower(), row[1], row[2]) for row, safe in zip(rows, shown, strict=True) if row[0] == safe]


def text_of(path: str) -> str:
    """The file in whatever encoding it was saved. A wrong one must not leave production unguarded."""
    return files.loosely_decoded(files.read_bytes(path)).replace("\0", "")
