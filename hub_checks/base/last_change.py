"""When a file's content last changed. A clone or checkout resets mtimes, so they alone do not say."""

from __future__ import annotations

import os
import zlib

from . import files, git
from .cache import open_cache
from .git_dirs import git_dir, work_tree
from .hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    LookUp = Callable[[Hub, list[str]], dict[str, float]]

HASHED_BYTES = 4_000_000
PATHS_PER_CALL = 200


def changed_at(
    hub: Hub, paths: list[str], cache_name: str = "last-change", look_up: LookUp | None = None
) -> dict[str, float]:
    """Times for those of the absolute `paths` that exist.

    `look_up`, by default git's log, is asked about a file on its first sighting, and once git has changed it.
    """
    cache = open_cache(hub, cache_name)
    times: dict[str, float] = {}
    doubtful, learned = [], {}
    for path in paths:
        signature = files.signature(path)
        if known := cache.get(path, signature):
            times[path] = known[0]
        elif signature:
            learned[path] = signature, _checksum(path)
            earlier = cache.earlier(path)
            is_same = earlier and earlier[1] == learned[path][1]
            times[path] = earlier[0] if is_same else os.path.getmtime(path)
            if not earlier or (not is_same and _is_older_than_index(path)):
                doubtful.append(path)
    for path, committed in (look_up or _commit_times)(hub, doubtful).items() if doubtful else ():
        # Commit times are cut to the second.
        times[path] = times[path] if times[path] < committed + 1 else committed
    for path, (signature, checksum) in learned.items():
        cache.put(path, signature, [times[path], checksum])
    return times


def edited_paths(repo: str, *among: str, env: dict[str, str] | None = None) -> set[str]:
    """The tracked files that differ from the last commit. Unlike `git diff`, this never writes the index."""
    status = git.attempt(repo, "status", "--porcelain", "-z", "-uno", "--no-renames", "--", *among, env=env)
    return {row[3:] for row in os.fsdecode(status.stdout).split("\0") if row}


def _is_older_than_index(path: str) -> bool:
    """Whether a pull may have written the file: git writes its index last."""
    top = work_tree(os.path.dirname(path))
    index = f"{top and git_dir(top)}/index"
    return bool(top) and os.path.exists(index) and os.path.getmtime(path) <= os.path.getmtime(index)


def _checksum(path: str) -> int:
    if not os.path.isfile(path) or os.path.getsize(path) > HASHED_BYTES or not os.access(path, os.R_OK):
        return files.signature(path)
    with open(path, "rb") as file:
        return zlib.crc32(file.read())


def _commit_times(hub: Hub, paths: list[str]) -> dict[str, float]:
    by_repo: dict[str, list[str]] = {}
    for path in paths:
        if repo := work_tree(os.path.dirname(path)):
            by_repo.setdefault(repo, []).append(path)
    times: dict[str, float] = {}
    for repo, group in by_repo.items():
        for start in range(0, len(group), PATHS_PER_CALL):
            times |= _last_commits(repo, group[start : start + PATHS_PER_CALL])
    return times


def _last_commits(repo: str, paths: list[str]) -> dict[str, int]:
    """The time of each path's last commit, leaving out those that differ from it."""
    names = {os.path.relpath(path, repo): path for path in paths}
    log = git.glean(repo, "log", "--format=%x01%ct", "--name-only", "--no-renames", "-z", "--", *names)
    if log is None:
        return {}
    times: dict[str, int] = {}
    for commit in log.split("\x01")[1:]:
        time, *changed = (field.lstrip("\n") for field in commit.split("\0"))
        for name in changed:
            times.setdefault(name, int(time))
    clean = names.keys() - edited_paths(repo, *names)
    return {names[name]: time for name, time in times.items() if name in clean}
