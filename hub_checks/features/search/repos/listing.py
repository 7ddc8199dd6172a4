"""What search covers in the checkouts, and the folders that each piece belongs to.

This runs before every search, so git is asked only once a repo has moved.
"""

from __future__ import annotations

import os
import zlib

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access, folders, repo_activity
from hub_checks.model.notes.privacy import Viewer

from . import commits, documents

# Between the folders of a source that belongs to several.
SEPARATOR = "\n"
SYMBOLIC_LINK = 0o12
CACHE, FAILED = "repo-sources", "failed"


class Group:
    """The sources of the repo at `top` that belong to the same folders, by their absolute paths."""

    def __init__(self, top: str, owners: str, documents: list[str], commits: list[str]) -> None:
        self.top, self.owners, self.documents, self.commits = top, owners, documents, commits


def list_sources(hub: Hub) -> dict[str, int]:
    """Each source's signature, which also changes with its folders."""
    found: dict[str, int] = {}
    for group in groups(hub):
        owners = zlib.crc32(os.fsencode(group.owners))
        found.update(dict.fromkeys(group.commits, owners))
        for path in group.documents:
            try:
                status = os.lstat(path)
            except OSError:
                continue  # Deleted, or outside a sparse checkout.
            if status.st_mode >> 12 != SYMBOLIC_LINK:
                found[path] = files.signature_of(status) ^ owners
    return found


def groups(hub: Hub, may_ask_git: bool = True) -> list[Group]:
    """Without `may_ask_git`, a repo that has moved is listed as it was last seen."""
    found, cache, failed = [], open_cache(hub, CACHE), {}
    for top, parts in _repos(hub).items():
        owners = _owners(hub, parts)
        layout = zlib.crc32(repr(owners).encode(errors="replace"))
        index, refs = [f"{git_dir(top)}/index"], repo_activity.ref_files(hub, top)
        lists = []
        for witnesses, module in ((index, documents), (refs, commits)):
            key, signature = f"{module.__name__} {top} {layout}", hash(tuple(map(files.signature, witnesses)))
            listed = cache.get(key, signature) if may_ask_git else cache.earlier(key) or {}
            if listed is None:
                try:
                    listed = cache.put(key, signature, module.by_part(top, list(parts)))
                except HubError:
                    listed = cache.earlier(key) or {}  # The notes are searched all the same.
                    failed[top] = owners[documents.SHARED]
            lists.append(listed)
        for place in {**lists[0], **lists[1]}:
            joined = SEPARATOR.join(owners[part] for part in place.split(commits.BETWEEN_PARTS))
            found.append(Group(top, joined, lists[0].get(place, []), lists[1].get(place, [])))
    if may_ask_git and failed != (cache.earlier(FAILED) or {}):
        cache.put(FAILED, 0, failed)
    return found


def unreadable(viewer: Viewer) -> list[str]:
    """The viewer's checkouts that git could not list the last time that it was asked."""
    failed = open_cache(viewer.hub, CACHE).earlier(FAILED) or {}
    return [top for top, owners in failed.items() if any(map(viewer.sees, owners.split(SEPARATOR)))]


def _repos(hub: Hub) -> dict[str, dict[str, list[str]]]:
    """For each repo's top: the parts of it that Code tables list, deepest first, with their folders.

    A part is a directory with its closing slash, as in a monorepo, or empty for the whole.
    """
    repos: dict[str, dict[str, list[str]]] = {}
    listed = [
        (os.path.realpath(path), folder)
        for folder in folders.list_folders(hub)
        for path in access.checkouts(hub, folder).values()
    ]
    for path, folder in sorted(set(listed), key=lambda pair: (-len(pair[0]), pair)):
        if top := work_tree(path, (hub.root, os.path.expanduser("~"))):
            repos.setdefault(top, {}).setdefault(f"{path}/"[len(top) + 1 :], []).append(folder)
    repos.pop(hub.root, None)
    return repos


def _owners(hub: Hub, parts: dict[str, list[str]]) -> dict[str, str]:
    """A part also belongs to the folders of the parts around it, unless its own are all private."""
    outsider, owners = Viewer(hub, folders.ROOT), {}
    for part, own in parts.items():
        around = [folder for other in parts if part.startswith(other) for folder in parts[other]]
        is_shared = around != own and any(map(outsider.sees, own))
        owners[part] = SEPARATOR.join(around if is_shared else own)
    owners[documents.SHARED] = SEPARATOR.join(folder for own in parts.values() for folder in own)
    return owners
