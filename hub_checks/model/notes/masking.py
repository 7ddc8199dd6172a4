"""A note's text with its secrets masked, before anything cuts or joins the lines that give them away."""

from __future__ import annotations

import errno
import os

from hub_checks.base import files
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.file_labels import of_file
from hub_checks.scanner.scan import mask

from . import folders
from .journal_parser import entry_starts
from .markdown import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from .privacy import Viewer


def read_note(viewer: Viewer, path: str) -> str:
    """A note's text as `mask_note` shows it.

    Raises what `files.read_text` does. A note in a folder that the viewer is not shown is not found, and
    such a folder's journal entries become empty lines, so that the others keep their numbers.
    """
    if not viewer.sees(folders.owning(path)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    text = mask_note(path, files.read_text(viewer.hub.path(path)), AllowList(viewer.hub))
    return _without_hidden_entries(viewer, text) if path.startswith("journal/") else text


def mask_note(path: str, text: str, allowed: Container[str] = (), mark: str = "[masked: {rule}]") -> str:
    """Mask a note's text with its path as a label, as the gate judges it. Every line keeps its number."""
    # Colour codes inside a token would hide it here, and be dropped later.
    text = plain(text)
    findings = mask(text, allowed, of_file(path, text))[1]
    if not findings:
        return text
    data, pieces, at = text.encode(), [], 0
    for finding in findings:
        line_ends = b"\n" * data.count(b"\n", finding.start, finding.end)
        pieces += [data[at : finding.start], mark.format(rule=finding.rule).encode(), line_ends]
        at = finding.end
    return b"".join([*pieces, data[at:]]).decode()


def _without_hidden_entries(viewer: Viewer, text: str) -> str:
    lines = text.split("\n")
    end = len(lines)
    for at, _, folder in reversed(entry_starts(lines)):
        if not viewer.sees(folder):
            lines[at:end] = [""] * (end - at)
        end = at
    return "\n".join(lines)
