"""What a memory cites: a file, some of its lines, or a symbol in it, and where that file is."""

from __future__ import annotations

import os

from hub_checks.base.hub import Hub

from . import access
from .memory import directory


class Citation:
    """`file` is PATH or REPO:PATH. Without `lines` or a `symbol` it cites the whole file."""

    def __init__(self, file: str, lines: tuple[int, int] | None = None, symbol: str = "") -> None:
        self.file, self.lines, self.symbol = file, lines, symbol

    def __str__(self) -> str:
        if self.lines:
            return f"{self.file}:{'-'.join(map(str, dict.fromkeys(self.lines)))}"
        return f"{self.file}#{self.symbol}" if self.symbol else self.file


def dotted(symbol: str) -> str:
    """`Pool.size` for Pool::size, Pool.size() and Go's (*Pool).size."""
    symbol = symbol.replace("::", ".").removesuffix("()")
    return symbol.lstrip("(*").replace(").", ".") if symbol[:1] == "(" else symbol


class Places:
    """Where the files that one folder's memories cite are looked for."""

    def __init__(self, hub: Hub, folder: str | None, checkouts: dict[str, str]) -> None:
        self.hub, self.checkouts = hub, checkouts
        self.in_hub = [hub.path(folder or ""), hub.root, hub.path(directory(folder))]

    def parse(self, typed: str) -> Citation:
        """Read FILE, FILE:10-20, FILE#L10-L20, FILE#symbol, FILE::symbol or FILE:symbol."""
        for mark in ("#", "::", ":"):
            file, _, part = typed.partition(mark) if mark == "::" else typed.rpartition(mark)
            numbers = [end.removeprefix("L") for end in part.split("-")]
            if not (file and part) or "/" in part:
                continue
            if len(numbers) < 3 and all(end.isdecimal() and len(end) < 9 for end in numbers):
                return Citation(file, (int(numbers[0]), int(numbers[-1])))
            is_repo = mark == ":" and (self._in_repo(typed) or "." not in os.path.basename(file))
            if not is_repo and not self.find(typed):
                return Citation(file, symbol=dotted(part))
        return Citation(typed)

    def candidates(self, file: str, only_code: bool = False) -> list[str]:
        """Each path that `file` may mean: in its repo, or else in a checkout, the folder or the hub."""
        if file.startswith(("/", "~/")):
            return [access.relocated(self.hub, os.path.normpath(os.path.expanduser(file)))]
        bases = [*self.checkouts.values(), *(() if only_code else self.in_hub)]
        paths = self._in_repo(file) + [os.path.join(base, os.path.expanduser(file)) for base in bases]
        return list(map(os.path.normpath, paths))

    def find(self, file: str, only_code: bool = False) -> str:
        return next(filter(os.path.exists, self.candidates(file, only_code)), "")

    def name_of(self, path: str) -> str:
        """How to cite the file at an absolute path."""
        for repo, top in self.checkouts.items():
            if path.startswith(f"{top}/"):
                inside = path.removeprefix(f"{top}/")
                return inside if self.find(inside) == path else f"{repo.rpartition('/')[2]}:{inside}"
        return next(
            (path.removeprefix(f"{top.rstrip('/')}/") for top in self.in_hub if path.startswith(top)), path
        )

    def _in_repo(self, file: str) -> list[str]:
        repo, _, inside = file.partition(":")
        return [
            os.path.join(path, inside)
            for full, path in self.checkouts.items()
            if inside and repo in (full, full.rpartition("/")[2])
        ]
