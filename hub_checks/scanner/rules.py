"""Run every family of rules over one reading of the input."""

from __future__ import annotations

from . import commands, fields, labels, logins, names, prose, tables, tokens, unknown_tokens, urls
from .anchors import Anchors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .hits import Hit

_ANCHORS = (*commands.ANCHORS, *logins.ANCHORS, *names.ANCHORS)
_KUBERNETES = (b"Secret", b"secret", b"secretGenerator", b"kubernetes_secret", b"kubernetes_secret_v1")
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
    yield from tables.find(text, found)
    hits = [*_after_names(text, found), *labels.find(text, found, given_labels)]
    if any(name.spelling in _KUBERNETES for name in found) or (hits and b"encryptedData" in text):
        from . import manifests

        hits = [*manifests.find(text, found), *manifests.without_sealed(text, hits)]
    yield from hits


def _after_names(text: bytes, found: list[names.Name]) -> Iterator[Hit]:
    done = 0
    for name in found:
        if name.start >= done:
            for hit in _values_of(text, name):
                # A name inside a value is no name. One that stands before the value may have its own.
                done = hit.end if 0 <= hit.start - name.end < 8 else done
                yield hit


def _may_hold_key(run: bytes) -> bool:
    return run.rstrip(b"=").rpartition(b"=")[2].startswith(_KEY_BODY_STARTS)


def _values_of(text: bytes, name: names.Name) -> list[Hit]:
    if names.announces_codes(text, name):
        from . import codes

        if found := list(codes.after(text, name)):
            return found
    operator, at = fields.operator_after(text, name)
    if hit := fields.value_of(text, name, operator, at) or fields.fallback_of(text, name):
        return [hit]
    takes_pair = name.kind == names.LOGIN or name.spelling.lower().endswith(b"credential")
    if takes_pair and (
        hit := logins.pair_after(text, name.end if operator == b"(" else at)
        or prose.sole_value(text, name, at)
    ):
        return [hit]
    return list(prose.values_of(text, name, operator, at))
