"""A file's name for claims, REPO:PATH, which is the same in every worktree and clone."""

from __future__ import annotations

import os

from hub_checks.base import files, git
from hub_checks.base.cache import open_cache
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub

LONGEST = 1000


def subject_of(hub: Hub, path: str) -> str | None:
    """A path's name in claims, as REPO:PATH.

    None outside any repo. A directory's ends with a slash, and a whole repo's with the colon.
    """
    if len(path) > LONGEST or not path.isprintable():
        return None
    real = os.path.realpath(path)
    top = work_tree(real)
    if top is None:
        return None
    is_directory = path.endswith("/") or os.path.isdir(real)
    inside = (f"{real}/" if is_directory else real)[len(top) + 1 :]
    return f"{repo_name(hub, top)}:{inside}"


def with_parents(subject: str) -> list[str]:
    """Every subject whose claim covers this one."""
    repo, _, inside = subject.partition(":")
    ends = [0, *(at + 1 for at, letter in enumerate(inside[:-1]) if letter == "/"), len(inside)]
    return [f"{repo}:{inside[:end]}" for end in dict.fromkeys(ends)]


def overlap(one: str, other: str) -> bool:
    return one in with_parents(other) or other in with_parents(one)


def repo_name(hub: Hub, top: str) -> str:
    directory = common_dir(str(git_dir(top)))
    if hub.git_dir and directory == common_dir(hub.git_dir):
        return "hub"
    cache, signature = open_cache(hub, "repo-names"), files.signature(f"{directory}/config")
    name: str | None = cache.get(directory, signature)
    return name or str(cache.put(directory, signature, _ask_git(directory).replace(":", "-")))


def _ask_git(directory: str, depth: int = 0) -> str:
    """A repo's name without the host, which an ssh alias would change. A fork has its upstream's."""
    from hub_checks.base.git_urls import host_and_path

    urls = dict(git.remote_urls(directory))
    url = next((urls[name] for name in ("upstream", "origin", *urls) if name in urls), "")
    host, path = host_and_path(url)
    if host:
        return path.casefold()
    source = os.path.join(os.path.dirname(directory), url.removeprefix("file://"))
    if url and os.path.isdir(source) and depth < 5:
        return _ask_git(os.path.realpath(common_dir(git_dir(source) or source)), depth + 1)
    # With no remote, its first commit is what all its copies share.
    roots = git.glean(directory, "rev-list", "--max-parents=0", "HEAD") or git.glean(
        directory, "rev-list", "--max-parents=0", "--all"
    )
    return f"repo-{roots.split()[-1][:8]}" if roots else directory
