"""Finding and loading the runtime's modules by their path, in half of the system calls that Python makes."""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from importlib.util import MAGIC_NUMBER
    from types import CodeType
else:
    # Importing importlib would cost half of what this saves.
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

NAME = __name__.partition(".")[0]
MOST_BYTES = 100_000


class Loader(SourceFileLoader):
    """Reads a module's .pyc file if that is current, and leaves every other case to Python."""

    def __init__(self, name: str, path: str, source: os.stat_result) -> None:
        self.name, self.path = name, path
        directory, _, file = path.rpartition("/")
        self.compiled = f"{directory}/__pycache__/{file[:-3]}.{sys.implementation.cache_tag}.pyc"
        # As PEP 552 lays it out: no flags, then the source's time and size in 32 bits each.
        stamp = int(source.st_mtime) % 2**32 + (source.st_size << 32)
        self.header = MAGIC_NUMBER + bytes(4) + stamp.to_bytes(8, "little")

    def get_code(self, name: str) -> CodeType | None:
        try:
            data = _read(self.compiled)
        except OSError:
            data = b""
        if data.startswith(self.header) and len(data) < MOST_BYTES:
            code: CodeType = marshal.loads(data[len(self.header) :])
            # After a move of the hub, Python corrects the path that tracebacks show.
            if code.co_filename == self.path:
                return code
        return super().get_code(name)


class Finder:
    def __init__(self, directory: str) -> None:
        self.directory = directory

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != NAME:
            return None
        stem = f"{self.directory}/{name.replace('.', '/')}"
        for file, inner in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            try:
                loader = Loader(name, file, os.stat(file))
            except OSError:
                continue
            spec = ModuleSpec(name, loader, origin=file)
            spec.has_location, spec.submodule_search_locations, spec.cached = True, inner, loader.compiled
            return spec
        return None


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, MOST_BYTES)
    finally:
        os.close(descriptor)


def install(directory: str) -> None:
    """`directory` is the one that holds the package."""
    sys.meta_path.insert(0, Finder(directory))
