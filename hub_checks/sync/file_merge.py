"""Merging two versions of any file, and where the second goes when they cannot share one."""

import hashlib
import os
import tempfile
from pathlib import Path

from ..core import git
from . import kinds, text_merge

COPY_MARK = ".clash-"


def merge(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """None when both must be kept apart. A config or script cannot hold two versions of a line."""
    if kinds.is_note(path):
        return text_merge.merge(path, base, ours, theirs) if path.lower().endswith(kinds.TEXT) else None
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in (("ours", ours), ("base", base or b""), ("theirs", theirs)):
            Path(scratch, name).write_bytes(data)
        result = git.attempt(scratch, "merge-file", "--stdout", "ours", "base", "theirs")
    return None if result.returncode else result.stdout


def copy_path(path: str, content: bytes, beside: bool = True) -> str:
    """The copy is always a note, so that it reaches every clone and nothing runs it."""
    mark = COPY_MARK + hashlib.sha256(content).hexdigest()[:8]
    if beside and kinds.is_note(path):
        stem, suffix = os.path.splitext(path)
        return stem + mark + suffix
    return f"clashes/{path.replace('/', '--').lstrip('.')[-180:]}{mark}.txt"
