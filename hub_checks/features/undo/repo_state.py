"""What is staged, and where the branches and stashes point, with the objects that only this clone has.

Each is a path under `.git/` in a checkpoint's changes, beside the files.
"""

import marshal
import os
import time

from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import common_dir, git_dir

from . import places, repo_calls, staged, under_way, versions
from .scanning import Change
from .staged import STAGED as STAGED
from .store import Store

IN_GIT, HEAD, STASH, UNDER_WAY = b".git/", b".git/HEAD", b".git/stash", b".git/under way"
BRANCHES, ON_BRANCH = b".git/refs/heads/", "ref: "
MOST_COMMITS, MOST_PACK_BYTES = 200, 200_000_000


def scan(store: Store, deadline: float) -> list[Change]:
    """Bring the store up to date. Git starts only if one of its files has changed."""
    if not (own := git_dir(store.top)):
        return _lost_with_git(store)
    now, shared, changes = time.time_ns(), common_dir(own), []
    index = _stamp([f"{own}/index"], now)
    if not index or index != store.fact("index stamp"):
        changes += _differences(*staged.scan(store, deadline))
        store.set_fact("index stamp", index)
    heads = [folder for folder, _, _ in os.walk(f"{shared}/refs/heads")]
    tables = (f"{shared}/packed-refs", f"{shared}/logs/refs/stash", f"{shared}/reftable", f"{own}/reftable")
    refs = _stamp([f"{own}/HEAD", f"{shared}/refs/stash", *tables, *heads], now)
    if not refs or refs != store.fact("refs stamp"):
        changes += _ref_changes(store, deadline)
        store.set_fact("refs stamp", refs)
    if changes or store.fact("packed") is None:
        store.set_fact("owes a pack", True)
    if (before := store.fact("under way")) != (after := under_way.save(store, own)):
        store.set_fact("under way", after)
        changes += [] if before is None else [(UNDER_WAY, before, after)]
    return changes


def refs_of(store: Store) -> dict[bytes, str]:
    found: dict[bytes, str] = marshal.loads(store.fact("refs") or marshal.dumps({}))
    return found


def objects_in(path: bytes, version: str) -> list[str]:
    """The ids that a version of something under `.git/` names, without submodules' commits."""
    lines = [line.split() for line in version.split("\n") if line and not line.startswith(ON_BRANCH)]
    if path.startswith(STAGED):
        return [words[1] for words in lines if words[0] != "160000"]
    return [] if path == UNDER_WAY else [words[0] for words in lines]


def commit_of(refs: dict[bytes, str]) -> str:
    """The commit that is checked out. Empty before the first."""
    head = refs.get(HEAD, "")
    return (
        refs.get(IN_GIT + head.removeprefix(ON_BRANCH).encode(), "") if head.startswith(ON_BRANCH) else head
    )


def save_objects(store: Store, deadline: float) -> None:
    """Save the commits and staged files that no remote has, so that they outlast a `git gc`."""
    top, packed = store.top, (store.fact("packed") or "").split()
    tips = sorted({tip for path, version in refs_of(store).items() for tip in objects_in(path, version)})
    # A pack builds on those before it, so old ones can go only once there is a newer whole one.
    last_whole = store.one("SELECT max(time) FROM packs WHERE is_whole") or 0
    is_whole = time.time() - last_whole > places.days_kept(store.hub) * DAY
    listed = "".join(f"{tip}\n" for tip in [*tips, *(f"^{tip}" for tip in packed if not is_whole)]).encode()
    options = (
        "--objects",
        "--no-object-names",
        "--ignore-missing",
        "--missing=allow-any",
        f"-{MOST_COMMITS}",
    )
    walk = ("rev-list", *options, "--stdin", "--not", "--remotes")
    wanted = repo_calls.run(top, deadline, *walk, stdin=listed).split()
    blobs = _staged_objects(store, deadline)
    wanted += [blob.encode() for blob in blobs if is_whole or blob not in packed]
    pack = b""
    if wanted:
        names = b"".join(name + b"\n" for name in wanted)
        sizes = repo_calls.run(top, deadline, "cat-file", "--batch-check=%(objectsize:disk)", stdin=names)
        if (size := sum(int(size) for size in sizes.split(b"\n") if size.isdigit())) > MOST_PACK_BYTES:
            raise HubError(f"what no remote has is over {MOST_PACK_BYTES // 1_000_000} MB")
        if not store.has_room(size):
            raise HubError("there is no room")
        pack = repo_calls.run(top, deadline, "pack-objects", "-q", "--stdout", "--window=0", stdin=names)
    if pack or is_whole:
        store.save_pack(pack, is_whole)
    store.set_fact("packed", " ".join([*tips, *blobs]))
    store.set_fact("owes a pack", False)


def _staged_objects(store: Store, deadline: float) -> list[str]:
    """The files in the index that HEAD does not have."""
    options = ("--cached", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=d", "-z", "HEAD", "--")
    result = repo_calls.attempt(store.top, deadline, "diff-index", *options)
    index = staged.of(store) if result.returncode or result.stdout else {}
    # Before the first commit, that is all of them.
    paths = list(index) if result.returncode else [STAGED + path for path in result.stdout.split(b"\0")[1::2]]
    blobs = {blob for path in paths for blob in objects_in(path, index.get(path, ""))}
    return sorted(blobs - staged.EMPTY.keys())


def _lost_with_git(store: Store) -> list[Change]:
    """The branches, stashes and staged work of a repo that is gone, which a new clone of it can get back."""
    refs = refs_of(store)
    if not (gone := {path: version for path, version in refs.items() if path != HEAD}):
        return []
    store.set_fact("refs", marshal.dumps({HEAD: refs[HEAD]}))
    for stamp in ("index stamp", "refs stamp"):
        store.set_fact(stamp, 0)
    return _differences(gone | staged.forget(store, set((store.fact("packed") or "").split())), {})


def _stamp(paths: list[str], now: int) -> int:
    stamps = [versions.stamp(status, now) if (status := places.status(path)) else 1 for path in paths]
    return hash(tuple(stamps)) if all(stamps) else 0


def _ref_changes(store: Store, deadline: float) -> list[Change]:
    def ask(*args: str) -> str:
        return repo_calls.attempt(store.top, deadline, *args).stdout.decode(errors="replace").strip()

    shown = ("--format=%(HEAD)%(objectname) %(refname)", "refs/heads", "refs/stash")
    found = {}
    for line in repo_calls.run(store.top, deadline, "for-each-ref", *shown).splitlines():
        target, _, name = line[1:].partition(b" ")
        found[IN_GIT + name] = target.decode()
        if line.startswith(b"*"):
            found[HEAD] = ON_BRANCH + name.decode(errors="replace")
    if found.pop(IN_GIT + b"refs/stash", None):
        found[STASH] = ask("log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--")
    if HEAD not in found:
        unborn = ask("symbolic-ref", "--quiet", "HEAD")
        found[HEAD] = ON_BRANCH + unborn if unborn else ask("rev-parse", "HEAD")
    before = refs_of(store)
    store.set_fact("refs", marshal.dumps(found))
    return _differences(before, found) if before else []


def _differences(old: dict[bytes, str], new: dict[bytes, str]) -> list[Change]:
    rows = ((path, old.get(path, ""), new.get(path, "")) for path in sorted(old.keys() | new.keys()))
    return [row for row in rows if row[1] != row[2]]
