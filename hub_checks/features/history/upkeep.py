"""Bringing the index in step with the archive, and the archive with the owner's retention."""

import copy
import os
import sqlite3

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.index.sessions import archive_path
from hub_checks.scanner.allow_list import AllowList

from . import archive, retention
from .indexer import Indexer
from .masking import Masker
from .parsing import title


def refresh(hub: Hub, db: sqlite3.Connection, is_new_runtime: bool) -> None:
    """Follow the archive, and drop what has expired. A new runtime may mask, cut or stem differently."""
    indexer, can_write = Indexer(hub, db), os.access(archive_path(hub), os.W_OK)
    if is_new_runtime:
        if can_write:
            _mask_again(hub)
        indexer.clear()
    indexer.follow_archive()
    if can_write and (names := retention.expired(hub, db)):
        for name in names:
            files.remove(archive_path(hub, name))
        indexer.follow_archive()


def _mask_again(hub: Hub) -> None:
    allowed = AllowList(hub)
    for name in archive.signatures(hub):
        if session := archive.read(hub, name):
            before = list(map(copy.copy, session.steps))
            if Masker(allowed).masked(session.steps) != before:
                session.summary.title = title(session.steps)
                archive.write(hub, session)
