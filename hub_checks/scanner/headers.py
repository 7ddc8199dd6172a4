"""Authorization headers and cookies, whose secret stands after a scheme or a label."""

from __future__ import annotations

from . import words
from .alphabets import ALNUM, only
from .hits import RANK_SYNTAX, Hit, line_after
from .payloads import base64_text
from .values import STRONG, WEAK, is_token, strength

_SCHEMES = (
    b"bearer",
    b"basic",
    b"token",
    b"bot",
    b"apikey",
    b"api-key",
    b"ssws",
    b"key",
    b"oauth",
    b"splunk",
)


def authorization(text: bytes, word: words.Word) -> Hit | None:
    scheme = word.value.partition(b" ")[0]
    given = words.read(text, word.start + len(scheme)) if scheme.lower() in _SCHEMES else word
    if not given or len(given.value) < 8 or is_sample_login(given.value):
        return None
    is_opaque = is_token(given.value) or (len(given.value) >= 12 and strength(given.value) == STRONG)
    if b":" in base64_text(given.value) or (given is not word and is_opaque):
        return words.hit("authorization-header", RANK_SYNTAX, text, given)
    return None


def is_sample_login(value: bytes) -> bool:
    """Base64 looks random even when it says no more than user and password."""
    _, colon, chosen = base64_text(value[:200]).partition(b":")
    return bool(colon) and strength(chosen) < WEAK and b"," not in chosen


def session_cookie(text: bytes, at: int) -> Hit | None:
    for cookie in line_after(text, at, 400).split(b";"):
        label, equals, _ = cookie.lower().partition(b"=")
        if equals and only(label.strip(), ALNUM + b"_-.") and (b"sess" in label or label.endswith(b"sid")):
            word = words.read(text, at + len(label) + 1)
            if word and is_token(word.value):
                return words.hit("session-cookie", RANK_SYNTAX, text, word)
        at += len(cookie) + 1
    return None
