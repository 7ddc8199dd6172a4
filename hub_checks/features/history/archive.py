"""The archive's files: one for each session, with its summary on the first line and a step on each other.

A file is only ever replaced whole, so a reader needs no lock and a killed writer leaves the old one.
"""

import contextlib
import os
import zlib
from typing import NamedTuple

import msgspec

from hub_checks.adapters.hosts.steps import Step
from hub_checks.base import files, schema, store
from hub_checks.base.hub import Hub
from hub_checks.model.index.sessions import archive_path
from hub_checks.model.sessions import registry

from .summary import Summary

SUFFIX = ".jsonl"
FIRST_STEP_LINE = 2
STEP, ENCODER = msgspec.json.Decoder(Step), msgspec.json.Encoder()


class Archived(NamedTuple):
    """A session with its own steps in order, all masked."""

    summary: Summary
    steps: list[Step]


def file_name(host: str, session_id: str) -> str:
    """A session's file. The checksum parts ids that differ only in case or punctuation."""
    checksum = zlib.crc32(session_id.encode(errors="replace"))
    return f"{registry.file_name(host)}-{registry.file_name(session_id)}-{checksum:08x}{SUFFIX}"


def signatures(hub: Hub) -> dict[str, int]:
    names = [name for name in files.list_names(archive_path(hub)) if name.endswith(SUFFIX)]
    return {name: files.signature(archive_path(hub, name)) for name in names}


def read(hub: Hub, name: str) -> Archived | None:
    """A session, or None if its file is missing or starts with no summary. A damaged step is skipped."""
    try:
        with open(archive_path(hub, name), "rb") as file:
            summary, steps = schema.decode(msgspec.json.decode(file.readline()), Summary), []
            for line in file:
                with contextlib.suppress(ValueError):
                    steps.append(STEP.decode(line))
    except (OSError, ValueError):
        return None
    summary.skipped += max(summary.steps - len(steps), 0)
    summary.steps = len(steps)
    return Archived(summary, steps) if name == file_name(summary.host, summary.session) else None


def write(hub: Hub, session: Archived) -> str:
    """Store a session, and return its file's name. The caller holds the lock."""
    name = file_name(session.summary.host, session.summary.session)
    os.makedirs(archive_path(hub), mode=0o700, exist_ok=True)
    data = f"{store.dumps(session.summary)}\n".encode() + ENCODER.encode_lines(session.steps)
    # A new file that a power cut spoils is read again from its transcript. An old one may hold more.
    path = archive_path(hub, name)
    files.write_atomic(path, data, mode=0o600, durable=os.path.exists(path))
    return name


def remove_leftovers(hub: Hub) -> None:
    """Remove what killed writers left. The caller holds the lock."""
    for name in files.list_names(archive_path(hub)):
        if name.endswith(".tmp"):
            files.remove(archive_path(hub, name))
