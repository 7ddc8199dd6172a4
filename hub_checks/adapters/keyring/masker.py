"""Taking known values out of a stream of bytes, wherever its chunks happen to end."""

import base64
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

# A part or an encoding of a value that is shorter than this would match too much else.
SHORTEST_PART = 8


class Masker:
    def __init__(self, values: dict[str, str]) -> None:
        self.masks = {
            form: f"[masked: {name}]".encode() for name, value in values.items() for form in _forms(value)
        }
        self.pattern = re.compile(b"|".join(map(re.escape, sorted(self.masks, key=len, reverse=True))))
        self.held = b""

    def feed(self, chunk: bytes) -> bytes:
        """What can be shown now. An ending that may be the start of a value is held back."""
        data, shown, done = self.held + chunk, [], 0
        hold = self._unfinished(data, 0)
        for match in self.pattern.finditer(data):
            if match.start() >= hold:
                break
            shown += [data[done : match.start()], self.masks[match[0]]]
            done = match.end()
            if done > hold:
                hold = self._unfinished(data, done)
        self.held = data[hold:]
        return b"".join([*shown, data[done:hold]])

    def finish(self) -> bytes:
        rest, self.held = self.held, b""
        return self.pattern.sub(lambda match: self.masks[match[0]], rest)

    def _unfinished(self, data: bytes, start: int) -> int:
        earliest = len(data)
        for form in self.masks:
            at = data.find(form[0], max(start, len(data) - len(form) + 1), earliest)
            while at >= 0 and not form.startswith(data[at:]):
                at = data.find(form[0], at + 1, earliest)
            if at >= 0:
                earliest = at
        return earliest


def _forms(value: str) -> Iterator[bytes]:
    """The value, and how programs commonly print one: in JSON, in a URL, in base64, line by line."""
    whole = (value, value.strip(), json.dumps(value)[1:-1], quote(value, safe=""), quote_plus(value))
    yield from (form.encode() for form in whole if form)
    parts = [line.strip().encode() for line in value.splitlines()]
    for offset in range(3):
        # Inside longer text, as in a Basic header, the letters at both ends depend on the neighbours.
        data = b"\0" * offset + value.encode()
        parts.append(base64.b64encode(data)[(offset * 4 + 2) // 3 : len(data) * 4 // 3])
    yield from (part for part in parts if len(part) >= SHORTEST_PART)
