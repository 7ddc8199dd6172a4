"""Git's objects, read and written raw: no attribute, filter or diff setting can change what is seen."""

from __future__ import annotations

import os

from . import git
from .errors import HubError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

# A mode and an object id; None where a tree has no such path.
Entry = tuple[str, str] | None
Changes = dict[str, tuple[Entry, Entry]]

PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
BATCH_BYTES = 16_000_000
SECONDS = 600


def parse_raw(output: str) -> Iterator[tuple[str, Entry, Entry]]:
    """Each path of a raw diff, with its entry in the first parent and in the result."""
    fields = iter(output.split("\0"))
    for field in fields:
        if field.startswith(":"):
            words = field.lstrip(":").split()[:-1]
            entries = list(zip(words[: len(words) // 2], words[len(words) // 2 :], strict=True))
            old, new = (entry if int(entry[0]) else None for entry in (entries[0], entries[-1]))
            yield next(fields), old, new


def diff(repo: str, old: str | None, new: str) -> Changes:
    output = git.run(repo, "diff-tree", "-r", *RAW, old or empty_tree(repo), new)
    return {path: (before, after) for path, before, after in parse_raw(output)}


def staged(repo: str, base: str | None, index: str | None = None) -> Changes:
    """How an index differs from `base`, or with None from HEAD, which need not exist."""
    env = {"GIT_INDEX_FILE": index} if index else {}
    output = git.run(repo, "diff", "--cached", "--no-relative", *RAW, *filter(None, [base]), "--", env=env)
    return {path: (before, after) for path, before, after in parse_raw(output)}


def empty_tree(repo: str) -> str:
    return write(repo, b"", "tree")


def describe(repo: str, names: Iterable[str]) -> dict[str, tuple[str, str, int]]:
    """The id, type and size of each name that exists."""
    wanted = list(dict.fromkeys(names))
    if not wanted:
        return {}
    listing = os.fsencode("".join(f"{name}\n" for name in wanted))
    lines = git.run(repo, "cat-file", "--batch-check", stdin=listing, timeout=SECONDS).split("\n")
    rows = zip(wanted, (line.split() for line in lines), strict=True)
    return {name: (row[0], row[1], int(row[2])) for name, row in rows if row[-1].isdecimal()}


def stream(repo: str, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
    """The content of each object, a bounded batch at a time."""
    for batch in batches(sizes):
        yield from read(repo, batch).items()


def batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    """The names in their order, in groups whose content fits in memory."""
    batch, total = [], 0
    for name, size in sizes.items():
        batch.append(name)
        total += size
        if total > BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def sizes_by_path(repo: str, entries: Mapping[str, Entry]) -> dict[str, int]:
    """The size of each path's content; 0 where it has none."""
    found = describe(repo, (entry[1] for entry in entries.values() if entry))
    return {path: found[entry[1]][2] if entry and entry[1] in found else 0 for path, entry in entries.items()}


def read(repo: str, oids: Iterable[str]) -> dict[str, bytes]:
    wanted = list(dict.fromkeys(oids))
    if not wanted:
        return {}
    output = git.attempt(
        repo, "cat-file", "--batch", stdin="\n".join([*wanted, ""]).encode(), timeout=SECONDS
    ).stdout
    contents, at = {}, 0
    for oid in wanted:
        start = output.find(b"\n", at) + 1
        size = output[at : start - 1].rpartition(b" ")[2]
        if not start or not size.isdigit() or start + int(size) >= len(output):
            raise HubError(f"git cannot read the object {oid[:12]}", next_step="run: git fsck")
        contents[oid] = output[start : start + int(size)]
        at = start + int(size) + 1
    return contents


def write(repo: str, content: bytes, kind: str = "blob") -> str:
    return git.run(repo, "hash-object", "-w", "-t", kind, "--stdin", stdin=content)


def set_entries(repo: str, index: str, entries: Mapping[str, Entry], any_oid: str) -> None:
    """Write entries into an index.

    `any_oid` gives the length of this repo's ids, which a removal has to be written with.
    """
    removal = ("0", "0" * len(any_oid))
    # Removals come first, so that a file can take the place of a directory.
    rows = sorted((entry or removal, path) for path, entry in entries.items())
    listing = os.fsencode("".join(f"{mode} {oid}\t{path}\0" for (mode, oid), path in rows))
    git.run(repo, "update-index", "-z", "--index-info", env={"GIT_INDEX_FILE": index}, stdin=listing)


def edit_tree(repo: str, base: str | None, entries: Mapping[str, Entry]) -> str:
    import tempfile

    base = base or empty_tree(repo)
    with tempfile.TemporaryDirectory() as scratch:
        index = os.path.join(scratch, "index")
        git.run(repo, "read-tree", base, env={"GIT_INDEX_FILE": index})
        set_entries(repo, index, entries, base)
        return git.run(repo, "write-tree", env={"GIT_INDEX_FILE": index})


def scratch_commit(repo: str, tree: str, parent: str) -> str:
    """A commit for a step of a merge, which no branch will hold."""
    return git.run(repo, "commit-tree", tree, "-p", parent, "-m", "Scratch", env=git.identity())


def commits(repo: str, tips: Iterable[str], there: Iterable[str]) -> list[str]:
    """What `tips` reach and `there` does not, children first. A commit that git lacks is passed over."""
    return list(parents(repo, tips, there))


def parents(repo: str, tips: Iterable[str], there: Iterable[str]) -> dict[str, list[str]]:
    """As `commits`, with the parents of each."""
    listing = "\n".join([*tips, *(f"^{oid}" for oid in there), ""]).encode()
    options = ("--ignore-missing", "--topo-order", "--parents", "--stdin")
    rows = git.run(repo, "rev-list", *options, stdin=listing, timeout=SECONDS).splitlines()
    return {commit: rest for commit, *rest in map(str.split, rows)}


def newest(repo: str, tips: Iterable[str], there: Iterable[str]) -> list[str]:
    """The `commits` that are no ancestor of another."""
    history = parents(repo, tips, there)
    older = {parent for several in history.values() for parent in several}
    return [commit for commit in history if commit not in older]


def is_ancestor(repo: str, older: str, newer: str) -> bool:
    return git.ask(repo, "merge-base", "--is-ancestor", older, newer) is not None
