"""A folder where cargo keeps its builds between clean copies. Go's own cache is safe to share as it is."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from hashlib import sha256

from hub_checks.base import files, watchdog

SLOTS = 3
UNUSED_SECONDS = 30 * 86400


@contextlib.contextmanager
def held(cache: str, repo: str) -> Iterator[str]:
    """A folder that no other copy uses meanwhile; empty if none is free.

    Cargo trusts a build that is newer than its sources. So hold the folder before the copy's files are made.
    """
    with contextlib.ExitStack() as stack:
        yield _take(stack, cache, sha256(os.fsencode(repo)).hexdigest()[:12]) if cache else ""


def lend_to_cargo(folder: str, top: str, tracked: Sequence[str]) -> dict[str, str]:
    """Link the copy's target folder to the held one. Returns the variables that keep cargo's builds there."""
    manifests = [path for path in tracked if os.path.basename(path) == "Cargo.toml"]
    if not manifests:
        return {}
    target = os.path.join(top, os.path.dirname(min(manifests, key=len)), "target")
    if folder and not os.path.lexists(target):
        os.makedirs(folder, exist_ok=True)
        os.symlink(folder, target)
    for profile in ("debug", "release"):
        # A script must not find a program that was built from other code. Cargo puts these back at once.
        for name in files.list_names(f"{target}/{profile}"):
            if os.path.isfile(path := f"{target}/{profile}/{name}"):
                files.remove(path)
    # The user's own setting would share builds with the checkout.
    return {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target}


def _take(stack: contextlib.ExitStack, cache: str, key: str) -> str:
    _remove_unused(cache)
    for number in range(SLOTS):
        folder = f"{cache}/{key}-{number}"
        with contextlib.suppress(OSError):
            stack.enter_context(files.Lock(f"{folder}.lock", wait=False))
            os.utime(f"{folder}.lock")
            return folder
    return ""


def _remove_unused(cache: str) -> None:
    for lock in (f"{cache}/{name}" for name in files.list_names(cache) if name.endswith(".lock")):
        with contextlib.suppress(OSError):
            if time.time() - os.path.getmtime(lock) > UNUSED_SECONDS:
                with files.Lock(lock, wait=False):
                    watchdog.remove_tree(lock.removesuffix(".lock"))
