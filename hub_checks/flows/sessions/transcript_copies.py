"""Making a copy of a transcript, and checking one against its hash."""

import hashlib
import os
import time

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry

from .transcripts import SUFFIX, days_kept


def save(hub: Hub, session_id: str, transcript: str) -> str | None:
    """Copy a transcript, read the copy back, and put its hash beside it in the format of sha256sum."""
    if not days_kept(hub) or not os.path.isfile(transcript):
        return None
    directory = hub.records("transcripts")
    os.makedirs(directory, mode=0o700, exist_ok=True)
    name = f"{registry.file_name(session_id)}.{time.time_ns()}{SUFFIX}"
    path, digest = os.path.join(directory, name), hashlib.sha256()
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        with open(descriptor, "wb") as copy, open(transcript, "rb") as source:
            while block := source.read(1 << 20):
                digest.update(block)
                copy.write(block)
        files.write_atomic(f"{path}.sha256", f"{digest.hexdigest()}  {name}\n")
    except OSError:
        files.remove(path)  # Half a copy would keep the disk full.
        raise
    if not is_intact(path):
        raise HubError(f"the transcript copy {path} does not match its source")
    return path


def is_intact(path: str) -> bool:
    try:
        with open(path, "rb") as copy:
            return files.read_text(f"{path}.sha256")[:64] == hashlib.file_digest(copy, "sha256").hexdigest()
    except (OSError, files.Unreadable):
        return False


def latest(hub: Hub, session_id: str) -> str | None:
    """The session's newest copy, if it still matches its hash."""
    prefix = f"{registry.file_name(session_id)}."
    names = [name for name in files.list_names(hub.records("transcripts")) if name.startswith(prefix)]
    paths = [hub.records("transcripts", name) for name in names if name.endswith(SUFFIX)]
    return paths[-1] if paths and is_intact(paths[-1]) else None
