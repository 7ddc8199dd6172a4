"""Placing a session whose directory is gone. A worktree leaves its commits in the checkout."""

import zlib

from hub_checks.adapters.hosts import history
from hub_checks.adapters.hosts.steps import PastSession
from hub_checks.base import git
from hub_checks.base.cache import open_cache

from .places import Places

MOST_COMMITS = 1000


def checkout_of(places: Places, past: PastSession) -> str:
    """The checkout that has a commit which the session made. Empty if none has, or several."""
    cache, key = open_cache(places.hub, "forgotten-sessions"), f"{past.host} {past.id}"
    signature = zlib.crc32(repr((past.signature, sorted(places.checkouts))).encode(errors="replace"))
    if (known := cache.get(key, signature)) is None:
        made = [commit for step in history.steps(past) for commit in step.commits][-MOST_COMMITS:]
        holders = [checkout for checkout in places.checkouts if made and _has_any(checkout, made)]
        known = cache.put(key, signature, holders[0] if len(holders) == 1 else "")
    return str(known)


def _has_any(checkout: str, commits: list[str]) -> bool:
    """Each is "HASH SUBJECT". A short hash alone may be that of another repo's commit."""
    subjects = {name: subject for name, _, subject in (commit.partition(" ") for commit in commits)}
    options = ("--no-walk", "--ignore-missing", "--stdin", "--format=%H %s")
    log = git.attempt(checkout, "log", *options, stdin="\n".join([*subjects, ""]).encode(), env=git.OFFLINE)
    found = (line.partition(" ") for line in log.stdout.decode(errors="replace").split("\n"))
    return any(
        full.startswith(name) and subject and written.startswith(subject)
        for full, _, written in found
        for name, subject in subjects.items()
    )
