"""Secrets in URLs and connection strings, where no field name announces them."""

from __future__ import annotations

from . import words
from .alphabets import ALNUM, only
from .decoding import canonical
from .hits import RANK_SYNTAX, Hit, line_before, positions
from .randomness import is_hex
from .values import FAINT, STRONG, WEAK, is_token, strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_USER = ALNUM + b"._-%+@${}<>~"
_SIGNATURES = (b"sig=", b"ignature=", b"code=")


def find(text: bytes) -> Iterator[Hit]:
    for at in positions(text, b"@"):
        if hit := _before_host(text, at):
            yield hit
    for at in positions(text, b"="):
        if text.endswith(_SIGNATURES, 0, at + 1) and (hit := _signature(text, at + 1)):
            yield hit
    for at in positions(text, b"hooks/"):
        if hit := _webhook(text, at + len(b"hooks/")):
            yield hit


def _webhook(text: bytes, at: int) -> Hit | None:
    """Whoever knows the path of an incoming webhook can post to it."""
    ahead = text[at : at + 100]
    value = ahead[: len(ahead) - len(ahead.lstrip(ALNUM + b"_-"))]
    if len(value) < 24 or is_hex(value) or not is_token(value):
        return None
    return Hit("webhook-url", RANK_SYNTAX, at, at + len(value), value)


def _before_host(text: bytes, at: int) -> Hit | None:
    host = text[at + 1 : at + 80].lstrip(ALNUM + b"!#$%^&*_-")
    if host[:1] == b"@" or not text[at + 1 : at + 2].strip(b" \r\n`\"',"):
        return None  # The password itself holds or ends in this sign.
    word = line_before(text, at, 300).rpartition(b" ")[2]
    _, scheme, login = word.rpartition(b"://")
    if not scheme and b":thin:" in word:  # Oracle puts a slash after the user.
        return _password(text, at, word.partition(b"/")[2], WEAK)
    user, colon, value = (
        login if scheme else login.lstrip(b"\"'`(").rpartition(b"=")[2].lstrip(b"\"'")
    ).partition(b":")
    if not only(user, _USER):
        return None
    if not colon:
        # Sentry's DSNs put a public key here.
        is_secret = scheme and is_token(user) and not (is_hex(user) and len(user) == 32)
        return Hit("token-in-url", RANK_SYNTAX, at - len(user), at, user) if is_secret else None
    if b"/" in value and value.partition(b"/")[0].isdigit():
        return None  # A port, then a path.
    if text.startswith(b"sha256:", at + 1) or (not scheme and user in (b"", b"mailto")):
        return None
    return _password(text, at, value, FAINT if scheme or text.startswith(b"tcp(", at + 1) else STRONG)


def _password(text: bytes, end: int, value: bytes, needed: int) -> Hit | None:
    if strength(canonical(value)) < needed:
        return None
    return Hit("password-in-url", RANK_SYNTAX, end - len(value), end, value)


def _signature(text: bytes, at: int) -> Hit | None:
    """Find the signature in a URL.

    A signed URL is a credential until it expires, and so is one with an access code.
    """
    in_query = line_before(text, at, 24).rstrip(ALNUM + b"=-").endswith((b"?", b"&"))
    word = words.read(text, at) if in_query else None
    if not word or len(word.value) < 28 or not is_token(canonical(word.value)):
        return None
    return words.hit("signed-url", RANK_SYNTAX, text, word)
