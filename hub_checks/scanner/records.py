"""Scanning the hub's own JSON, where one field's last word must not be read as the next field's label."""

from __future__ import annotations

import json
from hashlib import sha256

from .allow_list import AllowList
from .file_labels import of_file
from .scan import Finding, mask, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator
    from typing import Any, TypeVar

    from hub_checks.base.hub import Hub

    Record = TypeVar("Record")


def scan_json(data: bytes, allowed: Container[str] = ()) -> list[Finding]:
    """What `scan` finds, unless each text is clean beside its own key alone."""
    findings = scan(data, allowed)
    try:
        pairs = set(_pairs("", json.loads(data, object_pairs_hook=tuple))) if findings else set()
    except (ValueError, RecursionError):
        return findings
    return findings if any(scan(pair, allowed) for pair in pairs) else []


def scan_file(data: bytes, allowed: Container[str] = (), path: str = "") -> list[Finding]:
    """As `scan`, with the path as a label. A line of a hash chain is a record, and is scanned as one."""
    if not (findings := scan(data, allowed, of_file(path, data))) or data[64:66] != b"\t{":
        return findings
    lines = data.split(b"\n")

    def is_real(finding: Finding) -> bool:
        digest, _, body = lines[finding.line - 1].rstrip().partition(b"\t")
        return sha256(body).hexdigest().encode() != digest or bool(scan_json(body, allowed))

    return list(filter(is_real, findings))


def masked_among(hub: Hub, records: list[Record]) -> dict[int, Record]:
    """The records that hold a secret, by their place in the list, with every text in them masked."""
    allowed = AllowList(hub)

    def without_secrets(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_secrets(item) for key, item in value.items()}
        if isinstance(value, list):
            return [without_secrets(item) for item in value]
        return mask(value, allowed)[0] if isinstance(value, str) else value

    lines = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    flagged = {finding.line - 1 for finding in scan(lines.encode(errors="replace"), allowed)}
    return {at: without_secrets(records[at]) for at in flagged}


def _pairs(key: str, value: object) -> Iterator[bytes]:
    if isinstance(value, (tuple, list)):
        for name, item in value if isinstance(value, tuple) else ((key, item) for item in value):
            yield from _pairs(name, item)
    else:
        yield json.dumps({key: value}, ensure_ascii=False).encode(errors="replace")
