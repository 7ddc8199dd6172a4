"""A repo's index as text. A path's version has a line for each stage: mode, id, stage and perhaps a tag."""

import os
import zlib

from hub_checks.base.git_dirs import git_dir

from . import repo_calls
from .store import Store

STAGED = b".git/index/"
# Tags of `git ls-files -v`, in which a small letter means assume-unchanged. Intent-to-add has none there.
USUAL, SKIPPED, INTENDED = ("H", "M"), "S", "I"
# The id of an empty file, and that of an empty tree: with SHA-1, and with SHA-256.
EMPTY = {
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813": (
        "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
    ),
}


def of(store: Store) -> dict[bytes, str]:
    return _by_path(set((store.fact("index") or b"").split(b"\0")))


def scan(store: Store, deadline: float) -> tuple[dict[bytes, str], dict[bytes, str]]:
    """Bring the store up to date. Returns the old and the new versions of the paths that differ."""
    listed = repo_calls.run(store.top, deadline, "ls-files", "-z", "-v", "--stage")
    if (signature := f"{len(listed)} {zlib.crc32(listed)}") == store.fact("index signature"):
        return {}, {}
    before, after = store.fact("index"), _with_intents(store, listed, deadline)
    store.set_fact("index", after)
    store.set_fact("index signature", signature)
    if before is None:
        return {}, {}
    old, new = set(before.split(b"\0")), set(after.split(b"\0"))
    paths = {line.partition(b"\t")[2] for line in old ^ new}
    # A file in conflict has several lines, of which only some may have changed.
    sides = [{line for line in side if line.partition(b"\t")[2] in paths} for side in (old, new)]
    return _by_path(sides[0]), _by_path(sides[1])


def forget(store: Store, blobs: set[str]) -> dict[bytes, str]:
    """Drop the lines of these files from the store's copy, and return their versions."""
    lines = set(filter(None, (store.fact("index") or b"").split(b"\0")))
    gone = {line for line in lines if line.split(b" ")[2].decode() in blobs}
    store.set_fact("index", b"".join(line + b"\0" for line in lines - gone))
    store.set_fact("index signature", "")
    return _by_path(gone)


def restore(store: Store, wanted: dict[bytes, str], empty: str, deadline: float) -> None:
    """`empty` is a folder to stand in for the work tree, whose files git would pass through its filters."""

    def give(lines: list[bytes], *args: str) -> None:
        if lines:
            places = (f"--git-dir={git_dir(store.top)}", f"--work-tree={empty}")
            repo_calls.run(empty, deadline, *places, *args, stdin=b"".join(line + b"\0" for line in lines))

    now = of(store)
    # Mode 0 takes out all of a path's lines, of which a conflict has several.
    rows = [(path, f"0 {now[path].split()[1]} 0") for path in wanted if path in now]
    rows += [(path, line) for path, version in wanted.items() for line in version.splitlines()]
    entries = [(path.removeprefix(STAGED), line.split()) for path, line in rows]
    usual = [(path, " ".join(words[:3])) for path, words in entries if words[-1] != INTENDED]
    give([b"%s\t%s" % (line.encode(), path) for path, line in usual], "update-index", "-z", "--index-info")
    tags = {path: words[3] for path, words in entries if words[3:] and words[2] == "0"}
    skipped = [path for path, tag in tags.items() if tag.upper() == SKIPPED]
    give(skipped, "update-index", "--skip-worktree", "-z", "--stdin")
    give(
        [path for path in tags if tags[path].islower()], "update-index", "--assume-unchanged", "-z", "--stdin"
    )
    intended = {path: int(words[0], 8) for path, words in entries if words[-1] == INTENDED}
    for path, mode in intended.items():
        os.makedirs(os.path.dirname(full := os.path.join(os.fsencode(empty), path)), exist_ok=True)
        os.close(os.open(full, os.O_CREAT, mode & 0o777))
    give(list(intended), "add", "-Nf", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul")


def _with_intents(store: Store, listed: bytes, deadline: float) -> bytes:
    """Tag the files of `git add -N`, which are listed like empty ones."""
    for blob, tree in EMPTY.items():
        if (entry := f" {blob} 0\t".encode()) in listed:
            options = ("--cached", "--ita-invisible-in-index", "-z", "--name-only", f"--find-object={blob}")
            real = set(repo_calls.run(store.top, deadline, "diff-index", *options, tree).split(b"\0"))
            for line in (line for line in listed.split(b"\0") if entry in line):
                if line.partition(b"\t")[2] not in real:
                    listed = listed.replace(line + b"\0", INTENDED.encode() + line[1:] + b"\0")
    return listed


def _by_path(lines: set[bytes]) -> dict[bytes, str]:
    found: dict[bytes, str] = {}
    for line in sorted(filter(None, lines)):
        entry, _, path = line.partition(b"\t")
        tag, _, words = entry.decode().partition(" ")
        words += "" if tag in USUAL else f" {tag}"
        found[STAGED + path] = f"{found.get(STAGED + path, '')}\n{words}".lstrip()
    return found
