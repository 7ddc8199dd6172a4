"""Naming the notes that are only in a linked worktree of the hub, where sync does not reach."""

import os

from hub_checks.base import files, git
from hub_checks.base.hub import Hub
from hub_checks.model import alerts
from hub_checks.model.notes import folders

from . import kinds


def record(hub: Hub) -> None:
    found = []
    for tree in _linked(hub):
        by_folder: dict[str | None, list[str]] = {}
        for path in _unmerged_notes(hub, tree):
            by_folder.setdefault(folders.owning(path), []).append(path)
        for folder, paths in by_folder.items():
            more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
            problem = f"{paths[0]}{more} changed only in the worktree {tree}"
            step = "commit there, and merge it here"
            found.append(
                alerts.new_alert(
                    "unmerged-worktree", tree, problem, step, folder=folder, is_notice=True, path=tree
                )
            )
    alerts.replace(hub, "worktrees", found)


def _linked(hub: Hub) -> list[str]:
    if not files.list_names(hub.path(".git", "worktrees")):
        return []
    fields = git.run(hub.root, "worktree", "list", "--porcelain", "-z").split("\0")
    trees = [field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")]
    # One whose clone has moved is no repo until `git worktree repair`.
    return [tree for tree in trees[1:] if os.path.exists(f"{tree}/.git") and git.head(tree)]


def _unmerged_notes(hub: Hub, tree: str) -> list[str]:
    base = git.ask(tree, "merge-base", "HEAD", git.head(hub.root) or "HEAD")
    if base is None:
        return []
    changed = git.paths(tree, "diff", "--name-only", "--diff-filter=d", base, "--")
    new = git.paths(tree, "ls-files", "--others", "--exclude-standard")
    return [path for path in sorted(changed + new) if kinds.is_note(path) and not _is_copied(hub, tree, path)]


def _is_copied(hub: Hub, tree: str, path: str) -> bool:
    try:
        return files.read_bytes(f"{tree}/{path}") == files.read_bytes(hub.path(path))
    except (FileNotFoundError, files.Unreadable):
        return False
