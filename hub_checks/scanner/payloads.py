"""Text hidden in base64 or hex, decoded so that it can be scanned in its turn."""

from __future__ import annotations

from binascii import a2b_base64

from hub_checks.base import quick_re as re

from .alphabets import ALNUM, HEX, UPPER, keeping, only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SHORTEST = 24
_ONLY_BASE64 = keeping(ALNUM + b"+/_-")
_STARTS_TEXT = UPPER + HEX  # Each group of four in base64 begins with one of these if it encodes ASCII.
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n\0"


def find(text: bytes, runs: list[tuple[int, bytes]]) -> Iterator[tuple[int, int, bytes]]:
    """The span and the decoded text of each payload."""
    done = 0
    for start, run in runs:
        if len(run) < _SHORTEST:
            continue
        for piece in run.translate(_ONLY_BASE64).split(b" "):
            may_be_text = len(piece) >= _SHORTEST and not piece[:_SHORTEST:4].translate(None, _STARTS_TEXT)
            if may_be_text and start >= done and _is_text(_decode(piece[:_SHORTEST])):
                encoded, done = _with_wrapped_lines(text, piece, start + len(piece))
                padding = text[done : done + 2]
                yield start, done + len(padding) - len(padding.lstrip(b"=")), _decode(encoded)
            start += len(piece) + 1


def base64_text(value: bytes) -> bytes:
    """What the value decodes to, or nothing if that is not text."""
    decoded = _decode(value.rstrip(b"=")) if only(value.rstrip(b"="), ALNUM + b"+/_-") else b""
    return decoded if _is_text(decoded) else b""


def _with_wrapped_lines(text: bytes, first: bytes, end: int) -> tuple[bytes, int]:
    lines = [first]
    while len(first) >= 60 and len(lines[-1]) == len(first):
        line = re.compile(rb"\r?\n[ \t>]{0,16}([\w+/-]++)(?![ \t]+\w|:)").match(text, end)
        if not line:
            break
        lines.append(line[1])
        end = line.end()
    return b"".join(lines), end


def _decode(encoded: bytes) -> bytes:
    if only(encoded, HEX):
        return bytes.fromhex(encoded[: len(encoded) // 2 * 2].decode())
    whole = encoded[:-1] if len(encoded) % 4 == 1 else encoded
    return a2b_base64(whole.translate(_FROM_URL_SAFE) + b"==")


def _is_text(decoded: bytes) -> bool:
    return only(decoded, _PRINTABLE) and decoded.count(0) * 2 <= len(decoded)
