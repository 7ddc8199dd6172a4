"""The scripts that others have written. Each is fetched from its npm package when a page first needs it."""

import base64
import hashlib
import os
import shutil
import tarfile
import tempfile
from typing import NamedTuple

from hub_checks.base import environment, files, processes
from hub_checks.base.errors import HubError

SECONDS = 120


class Package(NamedTuple):
    name: str
    version: str
    # The SHA-512 of its archive, as npm gives it.
    integrity: str
    files: tuple[str, ...]


PACKAGES = (
    Package(
        "@xterm/xterm",
        "6.0.0",
        "TQwDdQGtwwDt+2cgKDLn0IRaSxYu1tSUjgKarSDkUM0ZNiSRXFpjxEsvc/Zgc5kq5omJ+V0a8/kIM2WD3sMOYg==",
        ("lib/xterm.js", "css/xterm.css"),
    ),
    Package(
        "mermaid",
        "13.0.0",
        "0Uk8PJOpT+swi1Pl+tuja0rpeBFNpC8KXNQwFqyBvggxR3ywmM6fA4JJDSJCTjFvPHSjlly7dsuedjHZR4GGIQ==",
        ("dist/mermaid.min.js",),
    ),
)


def path_of(name: str) -> str:
    """Where a file of one of the packages is, in the cache that this machine's hubs share."""
    for package in PACKAGES:
        if name in map(os.path.basename, package.files):
            cache = environment.base_directory("XDG_CACHE_HOME", "~/.cache")
            folder = f"{cache}/agent-hub/board/{os.path.basename(package.name)}-{package.version}"
            if not os.path.isfile(f"{folder}/{name}"):
                _fetch(package, folder)
            return f"{folder}/{name}"
    raise HubError("the board has no such library")


def _fetch(package: Package, folder: str) -> None:
    wanted = f"{package.name}@{package.version}"
    if not shutil.which("npm"):
        raise HubError(f"this needs npm, to fetch {wanted} once", next_step="install Node.js")
    with tempfile.TemporaryDirectory() as scratch:
        result = processes.run(["npm", "pack", "--ignore-scripts", wanted], cwd=scratch, timeout=SECONDS)
        if result.returncode or len(names := os.listdir(scratch)) != 1:
            raise HubError(f"npm could not fetch {wanted}: {processes.complaint(result)}")
        with open(f"{scratch}/{names[0]}", "rb") as archive:
            if (
                base64.b64encode(hashlib.file_digest(archive, "sha512").digest()).decode()
                != package.integrity
            ):
                raise HubError(f"what npm fetched is not the {wanted} that was tested, so it is not used")
        with tarfile.open(f"{scratch}/{names[0]}") as packed:
            for name in package.files:
                member = packed.extractfile(f"package/{name}")
                assert member
                files.write_atomic(f"{folder}/{os.path.basename(name)}", member.read())
