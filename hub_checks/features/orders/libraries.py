"""What a clean copy takes from the checkout because git does not have it: libraries, and named files."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from hub_checks.base import files, git
from hub_checks.base.errors import UnknownError

from . import venvs

INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "composer.lock": "composer install --no-interaction",
    # Where there is no lock file, if it names any library.
    "package.json": "npm install --no-package-lock",
}
# What each kind of project keeps beside its manifest, out of git.
BESIDE = {
    "pyproject.toml": venvs.NAMES,
    "setup.py": venvs.NAMES,
    "requirements.txt": venvs.NAMES,
    "package.json": ("node_modules",),
    "composer.json": ("vendor",),
    "Gemfile": (".bundle", "vendor/bundle", "Gemfile.lock"),
    "Cargo.toml": ("Cargo.lock",),
    ".terraform.lock.hcl": (".terraform",),
}
MANIFEST = re.compile(
    r"(.*/)?(package(-lock)?\.json|pnpm-.*\.yaml|.*\.lock|pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt"
    r"|composer\.json|Gemfile|go\.(mod|sum)|Cargo\.toml)"
)
# An install script that may build something, unlike one that sets up git hooks.
BUILDS_AT_INSTALL = re.compile(r'"(postinstall|prepare)"\s*:\s*"(?![^"]*(husky|git-hooks|lefthook))')
SETTINGS_FILE = re.compile(r"(?i)(^|[/.])env[^/]*$|(secret|credential)s?\b|\.(ini|properties|tfvars|npmrc)$")
SETTING = re.compile(r"""^[ \t]*(?:export +)?"?[\w.:/-]+"? *[=:] *["']?([^\s"']{8,})""", re.MULTILINE)
CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
# What a checkout has that no test needs.
LITTER = re.compile(
    r"(.*/)?(__pycache__|\.\w+_cache|\.hypothesis|\.coverage.*|htmlcov|coverage|\.tox|\.nox|target|\.gradle|\.turbo"
    r"|\.idea|\.vscode|\.claude|\.DS_Store|.*\.(egg-info|pyc|log|swp))"
)


def install_command(top: str) -> str:
    """The command that installs what a lock file at the top names."""
    return INSTALLS.get(_lock_file(top), "")


def installed(checkout: str, tracked: Sequence[str]) -> list[str]:
    """The paths at which the checkout has libraries."""
    beside = (
        os.path.join(os.path.dirname(path), name)
        for path in tracked
        for name in BESIDE.get(os.path.basename(path), ())
    )
    paths = {*venvs.NAMES, "node_modules", *beside} - set(tracked)
    return sorted(path for path in paths if os.path.exists(f"{checkout}/{path}"))


def can_stand_in(checkout: str, top: str) -> bool:
    """Whether the checkout's libraries are what the install command would give the copy."""
    lock = _lock_file(top)
    folder = "vendor" if lock == "composer.lock" else "node_modules"
    if not os.path.isdir(f"{checkout}/{folder}"):
        return False
    if not shutil.which(INSTALLS[lock].split()[0]):
        return True
    manifest = f"{top}/package.json"
    if os.path.isfile(manifest) and BUILDS_AT_INSTALL.search(files.read_text(manifest)):
        return False
    return _locked(checkout, lock) == _locked(top, lock)


def lend(checkout: str, top: str, path: str) -> None:
    """Give the copy its own version of the checkout's libraries at this path."""
    theirs, ours = os.path.realpath(f"{checkout}/{path}"), f"{top}/{path}"
    if os.path.lexists(ours) or not _stays_inside(top, ours):
        return
    if os.path.basename(path) in venvs.NAMES:
        venvs.lend(theirs, ours)
    else:
        _copy(theirs, ours, checkout, top)


def named(checkout: str, patterns: Sequence[str]) -> list[str]:
    """The checkout's files that git does not track and that match a name, a folder or a pattern."""
    if any(pattern.startswith(("/", "~", ":")) or ".." in pattern.split("/") for pattern in patterns):
        raise UnknownError(
            "Bring names a file outside the repo; in its Code row, give paths from the repo's top"
        )
    if not patterns:
        return []
    return git.paths(checkout, "ls-files", "--others", "--", *patterns, env={"GIT_LITERAL_PATHSPECS": "0"})


def values_in(checkout: str, patterns: Sequence[str]) -> set[str]:
    """The longer values of the settings in named files. A secret among them may look like any word."""
    found: set[str] = set()
    with contextlib.suppress(UnknownError):
        for path in filter(SETTINGS_FILE.search, named(checkout, patterns)):
            with contextlib.suppress(OSError, files.Unreadable):
                found.update(SETTING.findall(files.read_text(os.path.realpath(f"{checkout}/{path}"))))
    return found


def bring(checkout: str, top: str, paths: Sequence[str]) -> None:
    """Copy files from the checkout. The commit's own version of one stays."""
    for path in paths:
        theirs, ours = os.path.realpath(f"{checkout}/{path}"), f"{top}/{path}"
        if not os.path.lexists(ours) and _stays_inside(top, ours):
            _copy(theirs, ours, checkout, top)


def left_behind(checkout: str, taken: Sequence[str]) -> list[str]:
    """What the checkout has out of git but for caches and what a copy takes. Settings files come first."""
    listing = ("ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
    paths = {
        path.rstrip("/") for more in ((), ("--ignored",)) for path in git.paths(checkout, *listing, *more)
    }
    reached = {str(part) for path in map(PurePath, taken) for part in (path, *path.parents)}
    lacking = (path for path in paths if not LITTER.fullmatch(path) and path not in reached)
    return sorted(lacking, key=lambda path: (".env" not in path, path))


def marks(checkout: str, paths: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Signatures that change when something is installed at these paths."""
    for path in paths:
        full = f"{checkout}/{path}"
        if os.path.basename(path) in venvs.NAMES:
            names = (name for site in venvs.sites(full) for name in sorted(files.list_names(site)))
            yield from ((name, 0) for name in names if name != "__pycache__")
        elif os.path.isdir(full):
            names = (name for name in sorted(files.list_names(full)) if name not in CACHES)
            yield from ((name, files.signature(f"{full}/{name}")) for name in names)
        else:
            yield path, files.signature(full)


def _lock_file(top: str) -> str:
    return next((name for name in INSTALLS if _locked(top, name)), "")


def _locked(top: str, name: str) -> list[bytes]:
    """What a file says of the libraries; nothing if it is not there."""
    if not os.path.isfile(path := f"{top}/{name}"):
        return []
    content = Path(path).read_bytes()
    return re.findall(rb'ependencies"\s*:\s*\{\s*"[^}]*', content) if name == "package.json" else [content]


def _stays_inside(top: str, path: str) -> bool:
    """A link of the commit could lead a write out of the copy."""
    return f"{os.path.realpath(os.path.dirname(path))}/".startswith(f"{top}/")


def _copy(source: str, target: str, checkout: str, top: str) -> None:
    """Copy a file or a tree. Whatever leads into the checkout then leads into the copy, as in a workspace."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.isfile(source):
        shutil.copy(source, target)
    elif os.path.isdir(source):
        _copy_tree(source, target, checkout, top)


def _copy_tree(source: str, target: str, checkout: str, top: str) -> None:
    os.mkdir(target)
    with os.scandir(source) as entries:
        for entry in entries:
            path = f"{target}/{entry.name}"
            if entry.is_symlink():
                real = os.path.normpath(os.path.join(source, os.readlink(entry)))
                is_inside = f"{real}/".startswith(f"{checkout}/")
                os.symlink(top + real[len(checkout) :] if is_inside else real, path)
            elif entry.is_dir():
                if entry.name not in CACHES or not source.endswith("/node_modules"):
                    _copy_tree(entry.path, path, checkout, top)
            elif entry.is_file() and source.endswith("/.bin") and entry.stat().st_size < 100_000:
                # pnpm's launchers hold full paths.
                script = files.read_bytes(entry.path)
                files.write_atomic(
                    path, script.replace(os.fsencode(f"{checkout}/"), os.fsencode(f"{top}/")), 0o777
                )
            elif entry.is_file():
                _copy_file(entry, path)


def _copy_file(entry: os.DirEntry[str], path: str) -> None:
    """Copy a file. One that is shared with a store, as pnpm's are, never changes, so it is linked."""
    try:
        if entry.stat().st_nlink > 1:
            os.link(entry, path)
            return
    except OSError:
        pass  # Another disk.
    shutil.copy(entry, path)
