"""A note's text with its secrets masked, before anything cuts or joins the lines that give them away."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.labels import of_file
from hub_checks.scanner.scan import mask

from .markdown import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container


def read_masked(hub: Hub, path: str) -> str:
    """Read a note as `mask_note` shows it. Raises what `files.read_text` does."""
    return mask_note(path, files.read_text(hub.path(path)), AllowList(hub))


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
