"""Finding the runtime's modules by their path, which spares every run Python's search of each folder."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec, SourceFileLoader
else:
    # Importing importlib would cost half of what this saves.
    ModuleSpec, SourceFileLoader = type(__spec__), type(__spec__.loader)

NAME = __name__.partition(".")[0]


class Finder:
    def __init__(self, directory: str) -> None:
        self.directory = directory

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != NAME:
            return None
        stem = f"{self.directory}/{name.replace('.', '/')}"
        for file, inner in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            if os.access(file, os.F_OK):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.has_location, spec.submodule_search_locations = True, inner
                spec.cached = ""  # Only for show: the loader works the path out again.
                return spec
        return None


def install(directory: str) -> None:
    """`directory` is the one that holds the package."""
    sys.meta_path.insert(0, Finder(directory))
