"""Python loads this at start-up in an order's checks. It may be any Python, so it stands alone.

An editable install, or an installed copy, would have the tests import some other checkout's code. Such
an import goes to the scratch copy instead. It also has pytest and unittest report their tests.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
SCRATCH = os.environ.get("HUB_SCRATCH", "")
# The module of this folder that changes each of these, once it is loaded.
REPORTERS = {"unittest": "hub_unittest", "_pytest.config": "hub_pytest", "_pytest.main": "hub_pytest"}
INSTALLED = ("site-packages", "dist-packages")


class OwnCodeOnly:
    def __init__(self) -> None:
        self.is_same_repo: dict[str, bool] = {}
        self.projects: dict[str, list[str]] = {}

    def find_spec(self, name: str, path: list[str] | None = None, target: None = None) -> ModuleSpec | None:
        if name == "pip._internal.commands.install" and self.in_scratch(sys.prefix) != sys.prefix:
            sys.stderr.write("pip would change the checkout's own venv; install in a prepare command\n")
            raise SystemExit(126)
        finders = (one for one in sys.meta_path if hasattr(one, "find_spec") and id(one) != id(self))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        if name in REPORTERS and spec.loader:
            _once_loaded(spec.loader, lambda module: _ours(REPORTERS[name]).install(module))
        return self.own_version(name, spec, os.path.realpath(spec.origin))

    def own_version(self, name: str, spec: ModuleSpec, origin: str) -> ModuleSpec:
        """The scratch copy's module in place of the one that was found."""
        if origin.startswith(SCRATCH + os.sep):
            return spec
        if any(part in INSTALLED for part in origin.split(os.sep)):
            own = self.source_of(origin, name) or origin
        else:
            own = self.in_scratch(origin)
        if own == origin:
            return spec
        if not os.path.isfile(own):
            raise ModuleNotFoundError(f"No module named {name!r} in this commit, only in {origin}", name=name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, own) or spec

    def source_of(self, origin: str, name: str) -> str | None:
        """The scratch copy's file that an installed one is a copy of."""
        parts = origin.split(os.sep)
        depth = 1 + max(at for at, part in enumerate(parts) if part in INSTALLED)
        is_top_package = parts[depth:] == [name, "__init__.py"]
        projects = list(self.installed_from_here(os.sep.join(parts[:depth])))
        if is_top_package:
            projects.append(SCRATCH)
        sources = (os.path.join(top, sub, *parts[depth:]) for top in projects for sub in ("src", ""))
        return next(filter(os.path.isfile, sources), None)

    def installed_from_here(self, site: str) -> list[str]:
        """Installers note the directory that a package came from (PEP 610)."""
        if site not in self.projects:
            self.projects[site] = []
            for name in os.listdir(site):
                note = os.path.join(site, name, "direct_url.json")
                if name.endswith(".dist-info") and os.path.isfile(note):
                    project = _project_in(note)
                    if self.in_scratch(project) != project:
                        self.projects[site].append(self.in_scratch(project))
        return self.projects[site]

    def in_scratch(self, path: str) -> str:
        """The same path in the scratch copy, if it is in another checkout of the repo."""
        if any(part in INSTALLED for part in path.split(os.sep)) or path.startswith(sys.base_prefix + "/lib"):
            return path
        top = path
        while not os.path.exists(os.path.join(top, ".git")):
            if top == os.path.dirname(top):
                return path
            top = os.path.dirname(top)
        if top not in self.is_same_repo:
            self.is_same_repo[top] = False
            self.is_same_repo[top] = top != SCRATCH and _has_first_commit(top)
        return SCRATCH + path[len(top) :] if self.is_same_repo[top] else path


def _project_in(note: str) -> str:
    """The folder that a direct_url.json names. It is read by hand, so that the tests' Python stays bare."""
    with open(note, "rb") as file:
        first, *escaped = file.read().partition(b'"file://')[2].partition(b'"')[0].split(b"%")
    path = first + b"".join(bytes.fromhex(part[:2].decode()) + part[2:] for part in escaped)
    return os.path.realpath(os.fsdecode(path) or os.sep)


def _has_first_commit(top: str) -> bool:
    import subprocess

    argv = ["git", "-C", top, "cat-file", "-e", os.environ["HUB_FIRST_COMMIT"]]
    return subprocess.call(argv, stderr=subprocess.DEVNULL) == 0


def _once_loaded(loader: Any, change: Any) -> None:
    load = loader.exec_module

    def load_and_change(module: Any) -> None:
        load(module)
        change(module)

    loader.exec_module = load_and_change


def _load(name: str, places: list[str]) -> Any:
    spec = PathFinder.find_spec(name, places)
    if not (spec and spec.loader):
        return None
    from importlib.util import module_from_spec

    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _ours(name: str) -> Any:
    """A module of this folder, which a check may have taken off the search path."""
    if name not in sys.modules:
        sys.path.append(HERE)
        try:
            __import__(name)
        finally:
            sys.path.pop()
    return sys.modules[name]


if SCRATCH and __name__ == "sitecustomize":
    guard = OwnCodeOnly()
    for at, entry in enumerate(sys.path):
        if os.path.isabs(entry) and guard.in_scratch(os.path.realpath(entry)) != os.path.realpath(entry):
            sys.path[at] = guard.in_scratch(os.path.realpath(entry))
    sys.meta_path.insert(0, guard)  # type: ignore[arg-type]
    if "HUB_WATCHED" in os.environ and sys.version_info >= (3, 8):
        _ours("hub_lines").start()
    _load("sitecustomize", [entry for entry in sys.path if entry != HERE])
