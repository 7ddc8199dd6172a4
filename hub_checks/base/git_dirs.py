"""Finding a repo's git directories without starting git."""

import os


def git_dir(top: str) -> str | None:
    path = os.path.join(top, ".git")
    if os.path.isdir(path):
        return path
    return _follow(path, top)


def work_tree(path: str, not_above: tuple[str, ...] = ()) -> str | None:
    """The top of the repo that holds `path`."""
    while not git_dir(path):
        path = os.path.dirname(path)
        if path in ("/", "", *not_above):
            return None
    return path


def common_dir(directory: str) -> str:
    """What a linked worktree shares with the main one."""
    return _follow(os.path.join(directory, "commondir"), directory) or directory


def in_main_tree(path: str) -> str:
    """The same place in the main work tree, for a path in a linked one. Any other path stays as it is."""
    top = work_tree(path)
    own = git_dir(top) if top else None
    if top is None or own is None or (shared := common_dir(own)) == own:
        return path
    main, name = os.path.split(os.path.realpath(shared))
    return main + path.removeprefix(top) if name == ".git" else path


def _follow(pointer: str, base: str) -> str | None:
    try:
        with open(pointer, "rb") as file:
            target = os.fsdecode(file.read()).removeprefix("gitdir:").strip()
    except OSError:
        return None
    return os.path.normpath(os.path.join(base, target))
