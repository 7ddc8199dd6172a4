"""Masking for readers. Each answer is kept, so that a hook loads the scanner only for text that is new."""

from __future__ import annotations

from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Record = TypeVar("Record")

CACHE, RECORD_CACHE = "masked", "masked-records"
MOST_ANSWERS = 400
RECORDS_AT_ONCE = 200
PRIME = 2**64 - 59


def masked(hub: Hub, text: str) -> str:
    """The text with each secret replaced, but for those that the owner has allowed."""
    return masked_all(hub, [text])[0]


def masked_all(hub: Hub, texts: list[str]) -> list[str]:
    """Each text masked by itself. A list that was seen before costs one look-up."""
    return _answer(hub, "", texts) if any(texts) else texts


def masked_with_label(hub: Hub, label: str, text: str) -> list[str]:
    """Both of them masked, where the label is a heading or a folder that the text is under."""
    return _answer(hub, label, [label, text])


def note_masked(hub: Hub, label: str, text: str) -> None:
    """Note that a writer has just masked a text, which spares `masked_with_label` a scan."""
    _keep(hub, _fingerprint([label, label, text]), {})


def labels_for(label: str, text: str) -> list[str]:
    """The labels that a text is judged with. A folder holds all sorts, so it labels only a lone line."""
    return [label] if "/" not in label or "\n" not in text else []


def masked_records(hub: Hub, records: list[Record], hashes: list[str]) -> list[Record]:
    """The records of one hash chain, with every text in them masked. A hash stands for all before it."""
    shown: list[Record] = []
    cache = open_cache(hub, RECORD_CACHE)
    for start in range(0, len(records), RECORDS_AT_ONCE):
        block, key = records[start : start + RECORDS_AT_ONCE], f"{hashes[0]} {start}"
        signature = int(hashes[start + len(block) - 1], 16)
        if (changes := cache.get(key, signature)) is None:
            changes = cache.put(key, signature, _record_changes(hub, block))
        shown += [changes.get(at, record) for at, record in enumerate(block)]
    return shown


def without_secrets(hub: Hub, records: list[Record]) -> list[Record]:
    """As `masked_records`, for a caller that keeps the answer itself."""
    changes = {
        start + at: record
        for start in range(0, len(records), RECORDS_AT_ONCE)
        for at, record in _record_changes(hub, records[start : start + RECORDS_AT_ONCE]).items()
    }
    return [changes.get(at, record) for at, record in enumerate(records)]


def _answer(hub: Hub, label: str, texts: list[str]) -> list[str]:
    key = _fingerprint([label, *texts])
    changes = open_cache(hub, CACHE).get(key, 0)
    if changes is None:
        from . import allow_list, scan

        allowed = allow_list.AllowList(hub)
        results = {
            text: scan.mask(text, allowed, labels_for(label, text) if text != label else ())[0]
            for text in set(texts)
        }
        changes = {at: results[text] for at, text in enumerate(texts) if results[text] != text}
        _keep(hub, key, changes)
    return [changes.get(at, text) for at, text in enumerate(texts)]


def _record_changes(hub: Hub, records: list[Record]) -> dict[int, Record]:
    from .records import masked_among

    return masked_among(hub, records)


def _keep(hub: Hub, key: str, changes: dict[int, str]) -> None:
    cache = open_cache(hub, CACHE)
    cache.put(key, 0, changes)
    if len(cache.entries) > MOST_ANSWERS:
        del cache.entries[next(iter(cache.entries))]


def _fingerprint(texts: list[str]) -> str:
    """A 64-bit checksum that needs no import, as hooks ask for it. The text itself is never kept."""
    data = "\0".join(texts).encode(errors="surrogatepass")
    return f"{len(data):x}.{int.from_bytes(data) % PRIME:x}"
