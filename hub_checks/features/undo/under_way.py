"""A merge, rebase or cherry-pick that has stopped halfway, which git keeps in a few small files.

Without them, an undone merge would leave the next commit to be taken for it, and an undone abort could
not be continued.
"""

import marshal
import os

from hub_checks.base import files
from hub_checks.base.git_dirs import git_dir

from . import versions
from .store import Store

NAMES = frozenset(
    """MERGE_HEAD MERGE_MSG MERGE_MODE MERGE_AUTOSTASH SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD
    rebase-merge rebase-apply sequencer""".split()  # noqa: SIM905
)
# Later versions write equal values in different ways.
MARSHAL_VERSION = 2


def save(store: Store, own: str) -> str:
    """The version of all those files of a git directory together."""
    found = [
        (os.path.relpath(path, own), files.read_bytes(path)) for path in _paths(own) if os.path.isfile(path)
    ]
    return f"100644 {store.save(marshal.dumps(sorted(found), MARSHAL_VERSION))}" if found else ""


def restore(store: Store, version: str) -> None:
    own = git_dir(store.top)
    assert own
    wanted = marshal.loads(store.load(versions.content(version))) if version else []
    for path in _paths(own):
        (os.rmdir if os.path.isdir(path) else os.unlink)(path)
    for name, content in wanted:
        files.write_atomic(os.path.join(own, name), content, 0o666)


def _paths(own: str) -> list[str]:
    """Each folder comes after what it holds."""
    found = []
    for path in (f"{own}/{name}" for name in NAMES.intersection(files.list_names(own))):
        for folder, folders, names in os.walk(path, topdown=False):
            found += [f"{folder}/{name}" for name in (*names, *folders)]
        found.append(path)
    return found
