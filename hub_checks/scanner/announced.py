"""Run the rules that start from a name, such as "password". A text with no name never loads them."""

from __future__ import annotations

from . import codes, fields, labels, logins, names, prose, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .hits import Hit

_KUBERNETES = (b"Secret", b"secret", b"secretGenerator", b"kubernetes_secret", b"kubernetes_secret_v1")


def find(text: bytes, found: list[names.Name], in_labels: list[names.Name]) -> Iterator[Hit]:
    """Find the values that names announce.

    `found` are the names in the text, and `in_labels` those that label it from outside.
    """
    yield from tables.find(text, found)
    hits = [*_after_names(text, found), *labels.find(text, found, in_labels)]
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


def _values_of(text: bytes, name: names.Name) -> list[Hit]:
    if names.announces_codes(text, name) and (found := list(codes.after(text, name))):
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
