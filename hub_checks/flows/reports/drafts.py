"""Writing a document to its file, without ever replacing what the owner has edited."""

import itertools
import os
from hashlib import sha256

from hub_checks.adapters.walls import reach
from hub_checks.base import files
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.reports import DRAFTS

from . import comments, writing

DIRECTORY = "reports"


def save(hub: Hub, stem: str, texts: dict[str, str], force: bool) -> str:
    """Write a text for each suffix. If one of the files was edited, all get a number. Returns their stem."""
    with DRAFTS.at(hub).edit() as written:
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        stem = next(one for one in stems if force or all(_is_free(one + suffix, written) for suffix in texts))
        for suffix, text in texts.items():
            files.write_atomic(stem + suffix, text)
            written[stem + suffix] = _checksum(text.encode())
    return stem


def require_place(hub: Hub, path: str, force: bool) -> None:
    """Raise unless a document may be written to a file that the user has named."""
    reach.require_writable(path)
    real = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"{path} is not a regular file", next_step="name one, or - for standard output")
    is_draft = real.startswith(f"{os.path.realpath(hub.path(DIRECTORY))}/")
    if os.path.lexists(path) and is_in_hub(hub, path) and not is_draft:
        raise HubError(f"{path} is one of the hub's own files", next_step="name another")
    if os.path.lexists(path) and not force:
        raise HubError(
            f"{path} exists", next_step="pass --force to replace it, or name another with --output"
        )


def is_in_hub(hub: Hub, path: str) -> bool:
    return os.path.realpath(path).startswith(f"{os.path.realpath(hub.root)}/")


def read(hub: Hub, path: str) -> tuple[str, list[str]]:
    """An edited draft without its comments and secrets, and what to tell the owner of that."""
    reach.require_readable(path)
    try:
        text, is_unclosed = comments.without_comments(files.read_text(path))
    except FileNotFoundError:
        raise UsageError(f"there is no file {path}") from None
    shown, notices = writing.masked(hub, "draft", text), []
    if is_unclosed:
        notices.append("A comment is never closed, so the rest of the draft is left out.")
    if shown.count("[masked: ") > text.count("[masked: "):
        notices.append("Masked what looks like a secret. The draft itself still holds it.")
    return shown, notices


def _is_free(path: str, written: dict[str, str]) -> bool:
    if not os.path.lexists(path):
        return True
    try:
        return not os.path.islink(path) and written.get(path) == _checksum(files.read_bytes(path))
    except files.Unreadable:
        return False


def _checksum(data: bytes) -> str:
    return sha256(data).hexdigest()
