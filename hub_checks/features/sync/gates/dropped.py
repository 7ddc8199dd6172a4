"""Finding what a push would bring back after the remote dropped it, as when the owner purges a leak.

A purged commit looks like any other that is not pushed yet. So this clone keeps the tips that the remote has
had. Sync and `git pull` record them, and the tracking ref's reflog adds those of any other fetch or push.
"""

import contextlib
import re
from collections.abc import Iterator, Mapping

from hub_checks.base import git, objects
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import REMOTE_TIPS, RESTORING
from hub_checks.base.schema import Struct

BRANCHES = "refs/heads/"
# Sync's commit of some notes from the remote names their source, since that is not its parent.
TAKEN = "Take notes from other clones\n\nAs of "
# Of the reflog, only what came since the last sync or pull is new.
MOST_LOGGED = 1000
Tips = dict[str, list[str]]


class Dropped(Struct):
    """Both lists have the newest first."""

    commits: list[str] = []
    # Other commits with the same changes, as a rebase makes them.
    copies: list[str] = []

    def ids(self) -> set[str]:
        return {*self.commits, *self.copies}


def recorded(hub: Hub, url: str) -> Tips:
    """The tips that each branch of the remote at `url` is known to have had."""
    prefix = _key(url, "")
    return {key.removeprefix(prefix): tips for key, tips in _read(hub).items() if key.startswith(prefix)}


def tracked(hub: Hub, name: str, url: str, branch: str) -> list[str]:
    """What the tracking ref holds and has held, apart from what came from an earlier URL."""
    ref = f"refs/remotes/{name}/{branch}"
    logged = (git.glean(hub.root, "rev-list", "--walk-reflogs", f"-{MOST_LOGGED}", ref, "--") or "").split()
    # A clone does not log the first value. It shows as the one before the oldest entry.
    names = [ref, f"{ref}@{{{len(logged)}}}"] if logged else [ref]
    ends = git.attempt(hub.root, "rev-parse", "--revs-only", *names).stdout.decode()
    tips = [*ends.split(), *logged]
    elsewhere = [tip for key, old in _read(hub).items() if not key.startswith(_key(url, "")) for tip in old]
    return objects.newest(hub.root, tips, elsewhere) if elsewhere else tips


def keep_reflogs(hub: Hub) -> None:
    """Have git log each value of a tracking ref, and keep that log through its own clean-ups."""
    wanted = {
        "core.logallrefupdates": "true",
        "gc.refs/remotes/*.reflogexpire": "never",
        "gc.refs/remotes/*.reflogexpireunreachable": "never",
    }
    present = dict(git.settings(hub.root, r"^(core\.logallrefupdates|gc\..*)$"))
    for key, value in wanted.items():
        if present.get(key) not in (value, "always"):
            git.run(hub.root, "config", key, value)


def remember(hub: Hub, url: str, branch: str, now: str | None, earlier: list[str]) -> None:
    """Record the branch's tip, and those of the `earlier` tips that it no longer reaches."""
    with REMOTE_TIPS.at(hub).lock():
        record, key, tips = _read(hub), _key(url, branch), [now] if now else []
        known = record.get(key, [])
        if now and key not in record:
            earlier = [*earlier, *_at_earlier_addresses(hub, record, branch, now)]
        if lost := objects.newest(hub.root, [*known, *earlier], tips):
            # Git may prune a lost tip that was only fetched, but not the part that this clone has merged.
            merged = git.decide(hub.root, "merge-base", "--all", "HEAD", *lost) or ""
            tips = sorted({*tips, *lost, *merged.split()})
        if tips != known:
            record[key] = tips
            REMOTE_TIPS.at(hub).write({key: " ".join(tips) for key, tips in record.items()})


def _at_earlier_addresses(hub: Hub, record: Tips, branch: str, now: str) -> list[str]:
    """The tips that still count at a new address, since a repo that was purged may be renamed or replaced.

    None do where it is only behind the old one, as a backup is.
    """
    return [
        tip
        for key, tips in record.items()
        if key.endswith(f" {branch}") and (len(tips) > 1 or objects.commits(hub.root, [now], tips))
        for tip in tips
    ]


def find(hub: Hub, tip: str, branch: str, seen: Tips, now: Mapping[str, str]) -> Dropped:
    """What pushing `tip` to `branch` would bring back. `now` has the remote's branches."""
    dropped = Dropped()
    for name, tips in seen.items():
        if name in now:
            there = [now[name], now.get(branch, now[name])]
        elif name == branch:
            there = list(now.values())
        else:
            continue  # Deleting another branch is how work on it ends.
        if lost := set(objects.commits(hub.root, tips, there)):
            leaving = objects.commits(hub.root, [tip], there)
            dropped.commits += [commit for commit in leaving if commit in lost]
            copies = _same_changes(hub, tip, lost.intersection(tips), there)
            copies |= {commit for commit, source in taken_notes(hub, tip, there) if source in lost}
            dropped.copies += [commit for commit in leaving if commit in copies - lost]
    if dropped.ids() and dropped.ids() <= set(RESTORING.at(hub).read_or_empty()):
        return Dropped()
    return dropped


@contextlib.contextmanager
def restoring(hub: Hub, dropped: Dropped) -> Iterator[None]:
    """Let these commits through sync and the pre-push gate. The caller has passed the owner check."""
    RESTORING.at(hub).write(dict.fromkeys(dropped.ids()))
    try:
        yield
    finally:
        RESTORING.at(hub).remove()


def refs_holding(
    hub: Hub, url: str, pushed: Mapping[str, str], refs: Mapping[str, str], is_complete: bool
) -> list[str]:
    """The refs of a push by hand that would bring something back. `refs` are some or all of the remote's."""
    if all(ref in refs and _has_all_ever_seen(hub, refs[ref]) for ref in pushed):
        return []
    rows = [row.partition("\t") for row in git.run(hub.root, "remote", "--verbose").splitlines()]
    name = next((name for name, _, rest in rows if rest.startswith(f"{url} (")), None)
    if name is None:
        return []
    address = next(
        given for remote, given in git.remote_urls(hub.root, with_push_urls=True) if remote == name
    )
    now, seen = _branches(hub, name, refs, is_complete), recorded(hub, address)
    for branch in now:
        if branch in seen or BRANCHES + branch in pushed:
            seen[branch] = [*seen.get(branch, []), *tracked(hub, name, address, branch)]
    return [ref for ref, tip in pushed.items() if find(hub, tip, ref.removeprefix(BRANCHES), seen, now).ids()]


def _has_all_ever_seen(hub: Hub, tip: str) -> bool:
    """The usual case, which takes few calls: `tip` reaches whatever any remote is known to have had."""
    logged = git.glean(hub.root, "rev-list", "--walk-reflogs", f"-{MOST_LOGGED}", "--remotes") or ""
    seen = [oid for tips in _read(hub).values() for oid in tips]
    listing = "\n".join([*seen, *logged.split(), f"^{tip}", ""]).encode()
    return not git.run(hub.root, "rev-list", "--ignore-missing", "-1", "--remotes", "--stdin", stdin=listing)


def _branches(hub: Hub, name: str, refs: Mapping[str, str], is_complete: bool) -> dict[str, str]:
    """The tip of each of the remote's branches. Where that is not fetched yet, the last one that was."""
    prefix = f"refs/remotes/{name}/"
    rows = git.run(hub.root, "for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
    fetched = {ref.removeprefix(prefix): oid for ref, oid in map(str.split, rows)}
    told = {ref.removeprefix(BRANCHES): oid for ref, oid in refs.items() if ref.startswith(BRANCHES)}
    here = objects.describe(hub.root, set(told.values()) - set(fetched.values())).keys() | fetched.values()
    tips = {branch: oid for branch, oid in fetched.items() if branch in told or not is_complete}
    return tips | {branch: oid for branch, oid in told.items() if oid in here}


def taken_notes(hub: Hub, tip: str, there: list[str]) -> list[tuple[str, str]]:
    """Each unpushed commit in which sync took notes, with their source. The oldest comes first."""
    log = git.run(
        hub.root, "rev-list", "--reverse", "--topo-order", "--format=%B", tip, "--not", *there, "--"
    )
    return re.findall(rf"^commit (\w+)\n{TAKEN}([0-9a-f]+)$", log, re.MULTILINE)


def _same_changes(hub: Hub, tip: str, lost_tips: set[str], there: list[str]) -> set[str]:
    # The path leaves out empty commits, which are all alike.
    options = ("--cherry-mark", "--right-only", "--no-merges", "--full-history")
    marked = [
        row
        for lost in lost_tips
        for row in git.run(
            hub.root, "rev-list", *options, f"{lost}...{tip}", "--not", *there, "--", "."
        ).split()
    ]
    return {row[1:] for row in marked if row.startswith("=")}


def _read(hub: Hub) -> Tips:
    record = REMOTE_TIPS.at(hub).read_or_empty()
    return {key: re.findall("[0-9a-f]{40,64}", tips) for key, tips in record.items()}


def _key(url: str, branch: str) -> str:
    """A branch's key in the record: by address, since the tracking ref survives a change of remote."""
    return f"{host_and_path(url)} {branch}"
