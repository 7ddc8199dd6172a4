"""Find and mask secrets. Nothing here touches the network or hands a value back."""

from __future__ import annotations

from . import payloads, rules
from .decoding import Edited, WithoutNuls, canonical, percent_decoded_words, unescaped
from .hits import RANK_GUESS, RANK_PAYLOAD, RANK_VENDOR, Hit
from .runs import long_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

_MOST_LAYERS = 3


class Finding:
    """Where a secret is: `start` and `end` are byte offsets, and `digest` is the SHA-256 of its value."""

    __slots__ = ("digest", "end", "line", "rule", "start")

    def __init__(self, rule: str, line: int, start: int, end: int, digest: str) -> None:
        self.rule = rule
        self.line = line
        self.start = start
        self.end = end
        self.digest = digest

    def __repr__(self) -> str:
        return f"Finding({self.rule!r}, line={self.line}, start={self.start}, end={self.end})"


def scan(data: bytes, allowed: Container[str] = (), labels: Sequence[str] = ()) -> list[Finding]:
    """The secrets in any bytes, in order and without overlaps, but for those whose digest is allowed.

    `labels` say from outside what the bytes are, as a fact's name or description does.
    """
    return _findings(data, _secrets(data, allowed, _MOST_LAYERS, labels))


def mask(text: str, allowed: Container[str] = (), labels: Sequence[str] = ()) -> tuple[str, list[Finding]]:
    """Replace each secret by `[masked: <rule>]`. The findings' offsets are those of the text in UTF-8."""
    data = text.encode(errors="surrogatepass")
    hits: list[Hit] = []
    masked = Edited(data, [])
    # Masking one value can bring another within reach of the word that announces it.
    while found := _secrets(masked.text, allowed, _MOST_LAYERS, labels):
        covered = sum(hit.end - hit.start for hit in hits)
        hits = _merged([*hits, *(_whole_characters(data, _moved(hit, masked)) for hit in found)])
        if sum(hit.end - hit.start for hit in hits) == covered:
            raise RuntimeError(f"the rule {found[0].rule} takes a mask for a secret")
        masked = Edited(data, [(hit.start, hit.end, f"[masked: {hit.rule}]".encode()) for hit in hits])
    return masked.text.decode(errors="surrogatepass"), _findings(data, hits)


def _secrets(data: bytes, allowed: Container[str], layers: int, labels: Sequence[str] = ()) -> list[Hit]:
    if b"\0" in data:
        joined = WithoutNuls(data)
        hits = [_moved(hit, joined) for hit in _hits(joined.text, allowed, layers, labels)]
        # In binary data a NUL ends a string, and dropping it glues a token to its neighbour.
        for hit in _hits(data.replace(b"\0", b" "), allowed, layers):
            hit.rank += 1 if hit.rank <= RANK_VENDOR else RANK_GUESS
            hits.append(hit)
    else:
        hits = _hits(data, allowed, layers, labels)
    return [hit for hit in _without_overlaps(hits, len(data)) if _digest(hit) not in allowed]


def _hits(data: bytes, allowed: Container[str], layers: int, labels: Sequence[str] = ()) -> list[Hit]:
    plain = unescaped(data)
    runs = long_runs(plain.text)
    hits = list(rules.find(plain.text, runs, labels))
    if layers:
        hits += _percent_encoded(plain.text, allowed, layers - 1)
        for start, end, decoded in payloads.find(plain.text, runs):
            for inner in _secrets(decoded, allowed, layers - 1)[:1]:
                hits.append(Hit(inner.rule, RANK_PAYLOAD, start, end, inner.value))
    return [_moved(hit, plain) for hit in hits]


def _percent_encoded(text: bytes, allowed: Container[str], layers: int) -> Iterator[Hit]:
    """Rescan the words that hold percent escapes, decoded. Raw, they were read too: URLs need that."""
    decoded = percent_decoded_words(text)
    if not decoded:
        return
    for hit in _hits(decoded.text, allowed, layers):
        # Decoded separators can cut a value short, so what the raw text shows comes first.
        hit.rank += RANK_GUESS * (hit.rank > RANK_PAYLOAD)
        yield _moved(hit, decoded)


def _moved(hit: Hit, reading: Edited | WithoutNuls) -> Hit:
    hit.start, hit.end = reading.source_span(hit.start, hit.end)
    return hit


def _without_overlaps(hits: list[Hit], size: int) -> list[Hit]:
    taken = bytearray(size if hits else 0)
    kept = []
    for hit in sorted(hits, key=lambda hit: (hit.rank, hit.start - hit.end)):
        if taken.find(1, hit.start, hit.end) < 0:
            taken[hit.start : hit.end] = b"\1" * (hit.end - hit.start)
            kept.append(hit)
    return sorted(kept, key=lambda hit: hit.start)


def _merged(hits: list[Hit]) -> list[Hit]:
    merged: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: hit.start):
        if merged and hit.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, hit.end)
        else:
            merged.append(hit)
    return merged


def _whole_characters(data: bytes, hit: Hit) -> Hit:
    while data[hit.start] & 0xC0 == 0x80:
        hit.start -= 1
    while hit.end < len(data) and data[hit.end] & 0xC0 == 0x80:
        hit.end += 1
    return hit


def _digest(hit: Hit) -> str:
    from hashlib import sha256  # Slow to import, and clean text never needs it.

    return sha256(canonical(hit.value)).hexdigest()


def _findings(data: bytes, hits: list[Hit]) -> list[Finding]:
    findings = []
    line, counted = 1, 0
    for hit in hits:
        line += data.count(b"\n", counted, hit.start)
        counted = hit.start
        findings.append(Finding(hit.rule, line, hit.start, hit.end, _digest(hit)))
    return findings
