"""Run every family of rules over one reading of the input."""

from __future__ import annotations

from . import commands, logins, names, tokens, unknown_tokens, urls
from .anchors import Anchors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .hits import Hit

_ANCHORS = (*commands.ANCHORS, *logins.ANCHORS, *names.ANCHORS)
_KEY_MARKS = (b"PRIVATE KEY", b"Private-Lines", b'"kty"')
_KEY_BODY_STARTS = (b"MII", b"MIG", b"MHc", b"MC4", b"b3Bl")


def find(text: bytes, runs: list[tuple[int, bytes]], given_labels: Sequence[str]) -> Iterator[Hit]:
    if any(mark in text for mark in _KEY_MARKS) or any(
        _may_hold_key(run) for _, run in runs if len(run) >= 60
    ):
        from . import private_keys

        yield from private_keys.find(text)
    yield from tokens.find(text, runs)
    yield from unknown_tokens.find(text, runs)
    yield from urls.find(text)
    anchors = Anchors(text, _ANCHORS)
    yield from commands.find(text, anchors)
    yield from logins.find(text, anchors)
    found = names.find(text, anchors)
    in_labels = [name for label in given_labels for name in names.in_label(label)]
    if found or in_labels:
        from . import announced

        yield from announced.find(text, found, in_labels)


def _may_hold_key(run: bytes) -> bool:
    return run.rstrip(b"=").rpartition(b"=")[2].startswith(_KEY_BODY_STARTS)
