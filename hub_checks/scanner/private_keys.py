"""Private keys: armoured (PEM, OpenSSH, PGP), PuTTY's, JSON web keys, and bodies without their armour."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .hits import RANK_KEY, Hit
from .randomness import is_mixed_case, word_share

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SHORTEST_BODY = 40
_OPENING = re.compile(
    rb"(?:-{1,5} ?)?BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{1,5})?"
    rb"(?:[\s>#]{1,20}+(?:Proc-Type|DEK-Info|Version|Comment|Charset):[^\n]{0,120}+){0,4}"
    rb"|Private-Lines: \d{1,3}"
    # How the encodings of PKCS 1, PKCS 8, EC, Ed25519 and OpenSSH keys begin.
    rb"|(?<![\w+/])(?=MII[\w+/]{3}IBA(?:AK|DAN)|MHcCAQEE|MIGHAgEA|MC4CAQAw|b3BlbnNzaC1rZXkt)"
)
# Between the lines of a body stands whatever quotes it: Markdown, a comment, or string concatenation.
_LINE = re.compile(rb"(?:[\s>#\"'`,|*\\]|(?<=\s)(?:\+|//)(?=\s)){0,40}+([A-Za-z\d+/=]++)")
_CLOSING = re.compile(
    rb"[\s>#\"'`,|*\\+/]{0,40}-{1,5} ?END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{1,5})?"
)
_WEB_KEY = re.compile(rb"\"[dk]\": ?\"([\w-]{40,}+)")


def find(text: bytes) -> Iterator[Hit]:
    at = 0
    while opening := _OPENING.search(text, at):
        body, end = _body(text, opening.end())
        at = max(end, opening.end() + 1)
        if len(body) >= _SHORTEST_BODY and is_mixed_case(body) and word_share(body) < 0.7:
            closing = _CLOSING.match(text, end)
            yield Hit("private-key", RANK_KEY, opening.start(), closing.end() if closing else end, body)
    if b'"kty"' in text:
        for match in _WEB_KEY.finditer(text):
            yield Hit("private-key", RANK_KEY, *match.span(1), match[1])


def _body(text: bytes, end: int) -> tuple[bytes, int]:
    lines: list[bytes] = []
    while line := _LINE.match(text, end):
        # A short word is the body's last line only if padding, a checksum or the armour says so.
        if len(line[1]) < 16 and not (lines and _ends_body(text, line)):
            break
        lines.append(line[1])
        end = line.end()
    return b"".join(lines), end


def _ends_body(text: bytes, line: re.Match[bytes]) -> bool:
    following = text[line.end() : line.end() + 8].lstrip()
    return b"=" in line[1] or following.startswith(b"=") or bool(_CLOSING.match(text, line.end()))
