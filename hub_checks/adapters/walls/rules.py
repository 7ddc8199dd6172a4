"""What a walled process may do at each path, whichever mechanism enforces it."""

import os
from collections.abc import Iterable, Iterator

# SCRATCH is a folder that starts empty, takes writes, and is gone afterwards.
WRITE, READ, HIDDEN, SCRATCH = "write", "read", "hidden", "scratch"
# Each entry of a frozen folder costs a mount at every start.
MOST_FROZEN = 300
# A hidden folder costs two, unless it lies in a frozen one.
FEWEST_HIDDEN = 5


class Walls:
    """The nearest rule at or above a path decides. With none, the path can only be read.

    A `frozen` folder that can only be read shows what it held at the start, and nothing that comes later.
    """

    def __init__(self) -> None:
        self.rules: dict[str, str] = {}
        self.frozen: set[str] = set()
        # The links by which open places were named, with where they lead. A hidden folder still shows them.
        self.links: dict[str, str] = {}

    def put(self, access: str, paths: Iterable[str]) -> None:
        """Give these paths a rule, in place of any that they had.

        A link stands for where it leads. One that could have been made inside opens nothing.
        """
        for path in paths:
            real = os.path.realpath(path)
            if real == path or access in (HIDDEN, SCRATCH):
                self.rules[real] = access
            elif not any(self.access(os.path.dirname(link)) == WRITE for link in _links_in(path)):
                self.rules[real] = access
                self.links |= dict.fromkeys(filter(os.path.islink, [path]), real)

    def freeze(self, folders: Iterable[str]) -> None:
        self.frozen.update(map(os.path.realpath, folders))

    def access(self, path: str) -> str:
        return nearest(self.rules, os.path.realpath(path)) or READ

    def in_force(self) -> dict[str, str]:
        """The rules that change something, for paths that exist, each after those above it."""
        kept: dict[str, str] = {}
        for path in sorted(filter(os.path.exists, self.rules)):
            if self.rules[path] != (nearest(kept, path) or READ):
                kept[path] = self.rules[path]
        return kept

    def frozen_entries(self) -> dict[str, list[os.DirEntry[str]]]:
        """The entries of each frozen folder, and of each that is mostly hidden and so is cheaper frozen."""
        found, hidden = {}, dict[str, int]()
        for parent in (os.path.dirname(path) for path, rule in self.rules.items() if rule == HIDDEN):
            hidden[parent] = hidden.get(parent, 0) + 1
        crowded = {folder for folder, count in hidden.items() if count >= FEWEST_HIDDEN} - {*self.rules}
        for folder in (self.frozen | crowded) - {"/"}:
            try:
                entries = list(os.scandir(folder))
            except OSError:
                continue
            access, shown = (
                self.access(folder),
                sum(self.rules.get(entry.path) != HIDDEN for entry in entries),
            )
            if access == READ:
                is_frozen = shown <= (MOST_FROZEN if folder in self.frozen else hidden[folder])
            else:
                # Nothing can be added to it then, so it must hold only other work.
                is_frozen = access == WRITE and folder in crowded and not shown
            if is_frozen:
                found[folder] = entries
        return found


def _links_in(path: str) -> Iterator[str]:
    while path != (parent := os.path.dirname(path)):
        if os.path.islink(path):
            yield path
        path = parent


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def nearest(rules: dict[str, str], path: str) -> str | None:
    while path and path not in rules:
        path = path.rpartition("/")[0]
    return rules.get(path or "/")


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
