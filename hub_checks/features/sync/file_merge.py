"""Merging two versions of any file, and where the second goes when they cannot share one."""

import hashlib
import os
import tempfile
from pathlib import Path

from hub_checks.base import git
from hub_checks.scanner import allow_list

from . import kinds, text_merge
from .gates import content

COPY_MARK = ".clash-"
LISTS = (allow_list.FILE, content.BIG_FILES, ".gitignore")
LONGEST_NAME = 200


def merge(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """Merge two versions of a file.

    None when both must be kept apart. A config or script cannot hold two versions of a line.
    """
    if path in LISTS:
        return text_merge.merge(path, base, ours, theirs)
    if kinds.is_note(path):
        return text_merge.merge(path, base, ours, theirs) if path.lower().endswith(kinds.TEXT) else None
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in (("ours", ours), ("base", base or b""), ("theirs", theirs)):
            Path(scratch, name).write_bytes(data)
        result = git.attempt(scratch, "merge-file", "--stdout", "ours", "base", "theirs")
    return None if result.returncode else result.stdout


def copy_path(path: str, data: bytes, beside: bool = True) -> str:
    """The copy is always a note, so that it reaches every clone and nothing runs it."""
    directory, name = os.path.split(path)
    stem, suffix = os.path.splitext(name)
    if not (beside and kinds.is_note(path)):
        directory, stem, suffix = "clashes", path.replace("/", "--").lstrip("."), ".txt"
    # File systems limit a name in bytes.
    stem = os.fsencode(stem)[:LONGEST_NAME].decode(errors="ignore")
    return os.path.join(directory, stem + COPY_MARK + hashlib.sha256(data).hexdigest()[:8] + suffix)
