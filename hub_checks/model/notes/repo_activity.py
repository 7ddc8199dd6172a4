"""What has been committed in a client's checkout. It is only ever read."""

from __future__ import annotations

import os

from hub_checks.base import files, git
from hub_checks.base.cache import open_cache
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked

from . import access

RECENT = 20
MADE_HERE = ("commit", "cherry-pick", "revert", "am:")


class Activity:
    """The newest commit on any local branch, and the times of the most recent ones."""

    def __init__(self, newest: str, subject: str, times: list[float]) -> None:
        self.newest = newest
        self._subject = subject
        self.times = times

    def subject(self, hub: Hub) -> str:
        """The newest commit's first line, masked. Most hooks never ask for it, and so scan nothing."""
        return masked(hub, self._subject)

    def count_after(self, since: float) -> int:
        return sum(time > since for time in self.times)


def read_activity(hub: Hub, checkout: str) -> Activity | None:
    """A checkout's latest commits. Git is started only once a file that a commit touches has changed."""
    witnesses = _witnesses(hub, checkout)
    if not witnesses:
        return None
    cache, signature = open_cache(hub, "activity"), hash(tuple(map(files.signature, witnesses)))
    record = cache.get(checkout, signature)
    if record is None:
        record = cache.put(checkout, signature, _read_log(checkout, witnesses))
    return Activity(*record) if record else None


def newer_commits(hub: Hub, folder: str, since: float) -> list[str]:
    """For each of a folder's repos that has moved on since a time, by how much."""
    ahead = []
    for name, path in access.checkouts(hub, folder).items():
        activity = read_activity(hub, path)
        if count := activity.count_after(since) if activity else 0:
            amount = f"{count}+" if count == RECENT else str(count)
            ahead.append(f"{name} has {amount} newer commit{'s' if count > 1 else ''}")
    return ahead


def made_between(
    hub: Hub, checkout: str, start: float, end: float, tips: list[str], refs: str = "--all"
) -> tuple[dict[str, str], list[str]]:
    """The subjects of commits made in this checkout, and the branches pushed. Pulled commits are neither.

    Git keeps whole seconds, so `tips` name the newest commits from before the start.
    """
    fields = "--format=%H%x00%gd%x00%gs%x00%at %s"
    log = git.glean(checkout, "log", "-g", refs, "-n5000", "--date=unix", fields, "--")
    older = git.glean(checkout, "rev-list", f"-{RECENT}", "--ignore-missing", *tips, "--") if tips else ""
    commits: dict[str, str] = {}
    pushed: dict[str, None] = {}
    heads: dict[str, str] = {}
    for line in reversed(log.split("\n") if log else []):
        commit, selector, action, subject = line.split("\0")
        ref, _, time = selector.removesuffix("}").rpartition("@{")
        if int(start) <= int(time) <= end:
            if action.startswith("commit (amend)"):
                commits.pop(heads.get(ref, ""), None)
            if action.startswith(MADE_HERE) or ": Merge made by" in action:
                commits[commit] = subject
            elif action == "update by push":
                pushed[ref.removeprefix("refs/remotes/")] = None
        heads[ref] = commit
    commits = {commit: subject for commit, subject in commits.items() if commit not in (older or "")}
    subjects = {
        commit: masked(hub, text) for commit, text in _as_they_are_now(checkout, commits, start).items()
    }
    return subjects, [masked(hub, branch) for branch in pushed]


def _as_they_are_now(checkout: str, commits: dict[str, str], start: float) -> dict[str, str]:
    """Each commit's subject by its present id. A rebase keeps the author time and subject that find it."""
    since = f"--since=@{int(start)} +0000"
    log = git.glean(
        checkout, "log", "--branches", "--remotes", "--tags", "HEAD", since, "--format=%H %at %s", "--"
    )
    reachable = dict(line.split(" ", 1) for line in log.split("\n")) if log else {}
    successors = {label: commit for commit, label in reachable.items() if commit not in commits}
    current = {}
    for commit, label in commits.items():
        now = commit if commit in reachable else successors.get(label)
        current[now or commit] = ("" if now else "(on no branch now) ") + label.partition(" ")[2]
    return current


def remotes(hub: Hub, checkout: str) -> list[str] | None:
    """The URLs of its remotes; None when it is no git checkout."""
    own = _git_dir(hub, checkout)
    if own is None:
        return None
    cache, signature = open_cache(hub, "remotes"), files.signature(f"{common_dir(own)}/config")
    urls: list[str] | None = cache.get(checkout, signature)
    if urls is None:
        urls = cache.put(checkout, signature, [url for _, url in git.remote_urls(checkout)])
    return urls


def ref_files(hub: Hub, checkout: str) -> list[str]:
    """Files of which one changes with each commit, switch or fetch."""
    own = _git_dir(hub, checkout)
    fetched = [f"{own}/FETCH_HEAD", f"{common_dir(own)}/packed-refs"] if own else []
    return [*_witnesses(hub, checkout), *fetched]


def _git_dir(hub: Hub, checkout: str) -> str | None:
    """The git directory of a checkout or of the repo around it, which is never the hub or a home."""
    return git_dir(checkout) or (
        (top := work_tree(checkout, (hub.root, os.path.expanduser("~")))) and git_dir(top)
    )


def _witnesses(hub: Hub, checkout: str) -> list[str]:
    own = _git_dir(hub, checkout)
    if own is None:
        return []
    shared = common_dir(own)
    return [
        *(f"{own}/{name}" for name in ("HEAD", "logs/HEAD", "COMMIT_EDITMSG")),
        *(f"{shared}/{name}" for name in ("refs/heads", "reftable")),
        *(f"{shared}/worktrees/{name}/logs/HEAD" for name in files.list_names(f"{shared}/worktrees")),
    ]


def _read_log(checkout: str, witnesses: list[str]) -> list[object]:
    log = git.glean(checkout, "log", f"-{RECENT}", "--format=%H%x00%ct%x00%s", "--branches", "HEAD", "--")
    if not log:
        return []
    commits = [line.split("\0") for line in log.split("\n")]
    times = [float(commit[1]) for commit in commits]
    # Git keeps whole seconds, which cannot order a commit and a STATE.md written in the same one.
    touched = max(os.path.getmtime(path) for path in witnesses if os.path.exists(path))
    if times[0] <= touched < times[0] + 2:
        times[0] = touched
    return [commits[0][0], commits[0][2][:2000], times]
