"""Finding a repo's git directories without starting git."""

import os


def git_dir(work_tree: str) -> str | None:
    path = os.path.join(work_tree, ".git")
    if os.path.isdir(path):
        return path
    return _follow(path, work_tree)


def common_dir(directory: str) -> str:
    """What a linked worktree shares with the main one."""
    return _follow(os.path.join(directory, "commondir"), directory) or directory


def _follow(pointer: str, base: str) -> str | None:
    try:
        with open(pointer, "rb") as file:
            target = os.fsdecode(file.read()).removeprefix("gitdir:").strip()
    except OSError:
        return None
    return os.path.normpath(os.path.join(base, target))
