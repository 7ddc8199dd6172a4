"""When a file's content last changed. A clone or checkout resets mtimes, so they alone do not say."""

import os
import zlib

from . import files, git
from .cache import open_cache
from .git_dirs import work_tree
from .hub import Hub

HASHED_BYTES = 4_000_000
PATHS_PER_CALL = 200


def changed_at(hub: Hub, paths: list[str]) -> dict[str, float]:
    """Times for those of the absolute `paths` that exist. Git is asked only on a file's first sighting."""
    cache = open_cache(hub, "last-change")
    times: dict[str, float] = {}
    unseen: dict[str, list[str]] = {}
    learned = {}
    for path in paths:
        signature = files.signature(path)
        if known := cache.get(path, signature):
            times[path] = known[0]
        elif signature:
            learned[path] = signature, _checksum(path)
            earlier = cache.earlier(path)
            times[path] = earlier[0] if earlier and earlier[1] == learned[path][1] else os.path.getmtime(path)
            if not earlier and (repo := work_tree(os.path.dirname(path))):
                unseen.setdefault(repo, []).append(path)
    for repo, group in unseen.items():
        for start in range(0, len(group), PATHS_PER_CALL):
            for path, committed in _commit_times(repo, group[start : start + PATHS_PER_CALL]).items():
                # Commit times are cut to the second.
                times[path] = times[path] if times[path] < committed + 1 else committed
    for path, (signature, checksum) in learned.items():
        cache.put(path, signature, [times[path], checksum])
    return times


def _checksum(path: str) -> int:
    if not os.path.isfile(path) or os.path.getsize(path) > HASHED_BYTES or not os.access(path, os.R_OK):
        return files.signature(path)
    with open(path, "rb") as file:
        return zlib.crc32(file.read())


def _commit_times(repo: str, paths: list[str]) -> dict[str, int]:
    """The time of each path's last commit, leaving out those that differ from it."""
    names = {os.path.relpath(path, repo): path for path in paths}
    edited = git.glean(repo, "diff", "--name-only", "-z", "HEAD", "--", *names)
    log = git.glean(repo, "log", "--format=%x01%ct", "--name-only", "--no-renames", "-z", "--", *names)
    if edited is None or log is None:
        return {}
    times: dict[str, int] = {}
    for commit in log.split("\x01")[1:]:
        time, *changed = (field.lstrip("\n") for field in commit.split("\0"))
        for name in changed:
            times.setdefault(name, int(time))
    clean = names.keys() - set(edited.split("\0"))
    return {names[name]: time for name, time in times.items() if name in clean}
