"""Copies of transcripts from before compaction. They stay inside .git, so they are never committed."""

from __future__ import annotations

import os
import time

from hub_checks.base import config, defaults, files
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry

SUFFIX = ".jsonl"


def save(hub: Hub, session_id: str, transcript: str) -> str | None:
    """Copy a transcript, read the copy back, and put its hash beside it in the format of sha256sum."""
    import hashlib

    if not _days(hub) or not os.path.isfile(transcript):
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
    import hashlib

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


def prune(hub: Hub) -> None:
    if config.load(hub).values is None:
        return  # The owner may have asked for longer than the default.
    oldest = time.time() - _days(hub) * DAY
    for name in files.list_names(hub.records("transcripts")):
        try:
            if os.path.getmtime(hub.records("transcripts", name)) < oldest:
                os.unlink(hub.records("transcripts", name))
        except FileNotFoundError:
            pass  # Another session got there first.


def started_at(transcript: str) -> float | None:
    """When a session began whose start hook never ran."""
    from hub_checks.adapters.hosts import long_lines, records

    if not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        return next(filter(None, (records.Line(long_lines.read_line(file)).time() for _ in range(20))), None)


def _days(hub: Hub) -> int:
    values = config.load(hub).values
    return values.transcript_days if values else defaults.TRANSCRIPT_DAYS
