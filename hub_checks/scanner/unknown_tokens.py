"""Tokens of vendors we have no format for: a short prefix and a long random body, or a very long one."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .alphabets import ALNUM, ONLY_ALNUM, only
from .hits import RANK_GUESS, Hit, line_before
from .names import split
from .randomness import is_hex, is_mixed_case, is_random, word_share
from .vocabulary import RANDOM_ID_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SECRET_PREFIXES = frozenset(
    b"sk rk ak sak sec secret key apikey pat tok tkn token live priv private auth bearer".split()
)
# Object ids, digests and publishable keys are prefixed and random too.
_PUBLIC_PREFIXES = frozenset(
    b"""id uid uuid pk pub public publishable phc sha sha1 sha256 sha384 sha512 md5 hash digest etag nonce
    req request trace span run job task msg message toolu srvtoolu call chatcmpl cmpl resp rs fc asst thread
    file batch msgbatch vs evt event cus sub pi ch cs pm seti acct price prod txn tx order inv in user usr org
    team proj prj project dpl deploy build commit rev main dev cache tmp temp ws wf conv doc img image node
    session sess idempotency client app test git ref obj blob chunk snap pod data gen item cursor""".split()
)
_BEFORE_A_UUID = (b"sk_", b"sk-", b"pat_", b"pat-", b"tok_", b"secret_", b"apikey_", b"waka_")
_WITH_UUID = rb"[a-z]{2,6}[_-][\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b"
_OPAQUE = 80
_SHAPE = bytes.maketrans(ALNUM + b"-.", b"a" * len(ALNUM) + b"__")
_PUBLIC_MEMBERS = (b'"x', b'"y', b'"n', b'"kid', b'"x5t')  # Of a JSON web key.
_TOKEN = (
    rb"(?<![\w+-])((?:[a-z][a-z\d]{1,11}[_-]|[A-Z][A-Za-z\d]{1,9}[_-]|[a-z]{2,6}\.){1,4})"
    rb"([A-Za-z\d][\w-]{19,}+)(={0,2})"
)


def find(text: bytes, runs: list[tuple[int, bytes]]) -> Iterator[Hit]:
    for offset, run in runs:
        if len(run) < 23 or run.isalnum():
            continue
        if len(run) >= _OPAQUE and (hit := _opaque(text, offset, run.rstrip(b".:!"))):
            yield hit
        if run.startswith(_BEFORE_A_UUID) and (match := re.match(_WITH_UUID, run)):
            yield Hit("prefixed-token", RANK_GUESS, offset, offset + match.end(), match[0])
        if not _has_prefixed_body(run):
            continue
        for match in re.finditer(_TOKEN, run):
            start, end = offset + match.start(), offset + match.end()
            in_path = text[start - 1 : start] == b"/" or (
                text[end : end + 1] in (b".", b"/") and text[end + 1 : end + 2].isalnum()
            )
            if not in_path and _is_token(match[1], match[2]) and not _is_called_an_id(text, start):
                yield Hit("prefixed-token", RANK_GUESS, start, end, match[0])


def _opaque(text: bytes, start: int, run: bytes) -> Hit | None:
    """Digests, keys and files are written in hex or plain base64. Refresh tokens are made to fit a URL."""
    if not only(run, ALNUM + b"_-.~!") or run.isalnum() or not is_mixed_case(run):
        return None
    before = line_before(text, start, 60)
    is_field = before.rstrip(b"\"' ").endswith((b'":', b"=")) or before.endswith(
        (b"(", b"#", b"?", b"&", b",")
    )
    if is_field or not RANDOM_ID_WORDS.isdisjoint(split(before)[-4:]) or b"token" in before[-12:].lower():
        return None
    is_file = b"." in run[-5:] and run.rpartition(b".")[2].islower()
    if is_file or run.startswith((b"eyJ", b"sha")) or not is_random(run) or word_share(run) > 0.5:
        return None
    return Hit("opaque-token", RANK_GUESS, start, start + len(run), run)


def _has_prefixed_body(run: bytes) -> bool:
    """Spares hashes, paths and most names a compilation."""
    if b"_aaaaaaaaaaaa" not in run.translate(_SHAPE):
        return False
    at = 0
    for piece in run.translate(ONLY_ALNUM).split(b" "):
        if len(piece) >= 12 and at and run[at - 1] in b"_-." and not (piece.isalpha() and piece.islower()):
            return len(run) > at + 12 or not is_hex(piece)
        at += len(piece) + 1
    return False


def _is_token(prefix: bytes, body: bytes) -> bool:
    words = prefix.lower().translate(ONLY_ALNUM).split()
    longest = max(body.translate(ONLY_ALNUM).split(), key=len)
    if len(longest) < 12 or not is_random(longest) or not is_random(body):
        return False
    hinted = not _SECRET_PREFIXES.isdisjoint(words) or (len(words[0]) <= 5 and words[0].endswith(b"sk"))
    if words[0] in _PUBLIC_PREFIXES or words[-1] in (b"id", b"pub", b"pk", b"public", b"sha256", b"sha512"):
        return False
    if is_mixed_case(longest) and not is_hex(body):
        return hinted or len(body) >= 28  # Ids of this look are rarely longer than 27.
    if not prefix.endswith(b"_") or not body.isalnum():
        return False
    return len(body) >= 32 if hinted else len(body) > 40


def _is_called_an_id(text: bytes, start: int) -> bool:
    label = line_before(text, start, 24).rstrip(b" `'\":=*|")
    return (
        label.endswith((b" id", b"_id", b"-id", b'"id', b"Id", b"ID", b"ursor", b"ageToken"))
        or label == b"id"
        or label.endswith(_PUBLIC_MEMBERS)
    )
