"""When a note was written. A clone, a pull or a move resets a file's time, so that alone does not say."""

from __future__ import annotations

import os

from hub_checks.base import git
from hub_checks.base.cache import open_cache
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.last_change import changed_at, edited_paths

from . import state_sections, stated_dates

# For a version of a file: when it was committed, and whether it is the file's first.
Versions = dict[str, tuple[int, bool]]
FEW = 50


def written_at(hub: Hub, paths: list[str]) -> dict[str, float]:
    """The time of each of `paths` that exists. They start at the hub's root, or are absolute.

    It is the time of the commit that last changed a note's text, or the file's own while that is not
    committed. A note that came with an earlier date in its front matter has that date until it is edited.
    Give all paths in one call: answers are cached, and the rest take one pass over the history.
    """
    absolute = {path: hub.path(path) for path in paths}
    inside = [path for path in absolute.values() if path.startswith(f"{hub.root}/")]
    times: dict[str, float] = {}
    # States change all day, and a hook must not read and write every note's age for each edit.
    for cache_name, are_states in (("state-ages", True), ("note-ages", False)):
        if group := [path for path in inside if path.endswith(f"/{state_sections.FILE}") == are_states]:
            times |= changed_at(hub, group, cache_name, _look_up)
    if outside := [path for path in absolute.values() if not path.startswith(f"{hub.root}/")]:
        times |= changed_at(hub, outside)
    return {name: times[path] for name, path in absolute.items() if path in times}


def _look_up(hub: Hub, paths: list[str]) -> dict[str, float]:
    names = [path.removeprefix(f"{hub.root}/") for path in paths]
    # A note that was just written needs no look at the history.
    are_all_new = len(names) < FEW and hub.git_dir and git.glean(hub.root, "ls-files", "--", *names) == ""
    committed = {} if are_all_new else _committed(hub)
    times: dict[str, float] = {}
    for path, name in zip(paths, names, strict=True):
        if name in committed and committed[name] is None:
            continue
        when, is_first = committed.get(name) or (os.path.getmtime(path), True)
        stated = stated_dates.of_file(path) if is_first else None
        # A bare day says less than a time on that day, in whichever zone it was meant.
        times[path] = stated if stated and stated < when - 1.5 * DAY else when
    return times


def _committed(hub: Hub) -> dict[str, tuple[int, bool] | None]:
    """The version of each file in the last commit; None for one that has been edited since."""
    head = hub.git_dir and git.glean(hub.root, "rev-parse", "--verify", "--quiet", "HEAD")
    if not head:
        return {}
    tree = git.glean(hub.root, "ls-tree", "-r", "-z", head) or ""
    blobs = {row.partition("\t")[2]: row.split(None, 3)[2] for row in tree.split("\0") if row}
    edited = edited_paths(hub.root)
    cache = open_cache(hub, "note-versions")
    known: tuple[str, Versions] = cache.earlier("versions") or ("", {})
    known_head, versions = known
    if known_head != head:
        if not (known_head and _replay(hub, versions, head, f"^{known_head}")) or any(
            blob not in versions for blob in blobs.values()
        ):
            versions = {}
            _replay(hub, versions, head)
        versions = {blob: versions[blob] for blob in blobs.values() if blob in versions}
        cache.put("versions", 0, (head, versions))
    return {name: None if name in edited else versions.get(blob) for name, blob in blobs.items()}


def _replay(hub: Hub, versions: Versions, *revisions: str) -> bool:
    """Add what these commits wrote. Text is followed rather than names, so a note that moved is as old."""
    layout = ("--format=%x01%at %p", "--raw", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
    log = git.glean(hub.root, "log", "--reverse", "--date-order", "--root", *layout, *revisions, "--")
    for commit in (log or "").split("\x01")[1:]:
        title, *changes = commit.split("\n")
        when, *parents = title.split()
        for change in filter(None, changes):
            blob, status = change.split(None, 5)[3:5]
            if blob not in versions or (status == "M" and len(parents) < 2):
                versions[blob] = int(when), status == "A"
    return log is not None
