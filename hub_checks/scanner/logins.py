"""Passwords that nothing calls a password: after a user name, or plainly meant for signing in."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import words
from .alphabets import ALNUM, DIGITS, LETTERS, ONLY_LETTERS, has_any, only
from .hits import RANK_GUESS, RANK_SYNTAX, Hit, line_after, line_before, positions
from .randomness import is_hex
from .values import LIKELY, STRONG, strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .anchors import Anchors

_PHRASES = (b"log in", b"logged in", b"sign in", b"signed in")
_ACCOUNTS = (b"admin", b"root", b"user")
_LEAD_INS = (b"encrypted with ", b"protected by ", b"protected with ", b" p: ")
_VERBS = (b"use ", b"try ")
_LOCKS = (b"crypt", b"unlock", b"zip", b"archive", b"protected")
_OPENING = frozenset(
    b"open opens opened unlock unlocks unlocked decrypt decrypts decrypted unzip unpack extract".split()
)
ANCHORS = (*_LOCKS, *_PHRASES, *_ACCOUNTS, *_LEAD_INS, *_VERBS, b" / ")
_USER = ALNUM + b"._@-`'\"*"
_ENTRANCES = frozenset(
    b"""login log sign ssh sudo root admin bastion jump vpn wifi unlock unlocks decrypt console router
    portal""".split()
)
_CUES = _ENTRANCES | frozenset(
    b"use using used try enter type with user account database db reset changed temp".split()
)
_SHAPE = bytes.maketrans(DIGITS + b"#@*$%&?", b"0" * 10 + b"!" * 7)


def pair_after(text: bytes, at: int, needed: int = LIKELY) -> Hit | None:
    """Find the password of a pair.

    As in "login admin / ...", "creds: admin:..." and a call's ("admin", "...").
    """
    ahead = line_after(text, at, 120)
    if not has_any(ahead, DIGITS + b"!#@$%^&*"):
        return None
    is_call = ahead.startswith((b"(", b"=("))
    for link in (b" / ", b', "', b", '", b',"', b",'", b":", b"/", b" with ", b" and ", b" using "):
        if link not in ahead:
            continue
        for index in positions(ahead, link):
            before = ahead[:index].split()
            if not before or len(before) > 6 or any(word.endswith(b".") for word in before):
                continue
            user = before[-1].rpartition(b"(")[2]
            if link[:1] == b"," and not is_call and user.strip(b"\"'") not in (b"admin", b"root"):
                continue
            word = words.read(text, at + index + len(link) - link.endswith((b'"', b"'")))
            if not word or not only(user, _USER) or not has_any(user, LETTERS):
                continue
            is_tight = link == b" / " or (link in (b":", b"/") and word.start == at + index + 1)
            is_certain = (is_tight and len(before) <= 4) or (is_call and word.quoted)
            if _is_password(word, needed if is_certain else STRONG):
                return Hit("password-in-login", RANK_SYNTAX, word.start, word.end, word.value)
    return None


def find(text: bytes, anchors: Anchors) -> Iterator[Hit]:
    pairs = [pair_after(text, at) for at in anchors.positions(*_PHRASES)]
    pairs += [pair_after(text, at, STRONG) for at in _user_names(anchors)]
    yield from filter(None, pairs)
    yield from _typical_passwords(text)
    yield from _used_to_get_in(text, anchors)
    if anchors.has_any(_LEAD_INS):
        yield from _after_lead_in(text, anchors)
    yield from _opening_a_lock(text, anchors)


def _user_names(anchors: Anchors) -> Iterator[int]:
    """Where a well-known account, an address or a network's name is paired with something."""
    lowered = anchors.lowered
    for at in anchors.positions(*_ACCOUNTS):
        rest = lowered[at : at + 40].lstrip(LETTERS)
        if not rest.startswith((b" / ", b":", b"` / ", b"/", b'",')):
            continue
        is_label = lowered.startswith(b"user", at) and rest.startswith(b": ")
        if is_label:
            yield lowered.index(b": ", at) + 2  # What follows "user:" is the name.
        elif not line_before(lowered, at, 40).rstrip(LETTERS).endswith((b"/", b":")):
            yield at
    for at in anchors.positions(b" / "):
        label, _, user = line_before(lowered, at, 80).rpartition(b" ")
        if b"@" in user or b"wifi" in label or b"wi-fi" in label:
            yield at - len(user)


def _after_lead_in(text: bytes, anchors: Anchors) -> Iterator[Hit]:
    """Find a secret after a lead-in, as in "encrypted with ..." and "u: sam p: ..."."""
    for lead_in in _LEAD_INS:
        for at in anchors.positions(lead_in):
            if lead_in == b" p: " and b"u: " not in line_before(anchors.lowered, at, 60):
                continue
            word = words.read(text, at + len(lead_in))
            if word and not has_any(word.value, b"-_.") and _is_password(word, STRONG):
                yield Hit("password-in-prose", RANK_GUESS, word.start, word.end, word.value)


def _opening_a_lock(text: bytes, anchors: Anchors) -> Iterator[Hit]:
    """Find what opens a lock, as in "decrypt the dump with ..." and "the archive opens with ..."."""
    lowered = anchors.lowered
    for at in anchors.positions(*_LOCKS):
        ahead = line_after(lowered, at, 100)
        for index in positions(ahead, b" with ", b" using "):
            clause = line_before(lowered, at + index, 60).rpartition(b". ")[2]
            if _OPENING.isdisjoint(clause.split()[-5:]):
                continue
            word = words.read(text, lowered.index(b" ", at + index + 1))
            if word and not has_any(word.value, b"-_.") and _is_password(word, STRONG):
                yield Hit("password-in-prose", RANK_GUESS, word.start, word.end, word.value)


def _is_password(word: words.Word, needed: int) -> bool:
    value = word.value
    if (value.isalpha() and len(value) < 14) or has_any(value, b"/:{=,") or b"." in value.partition(b"@")[2]:
        return False
    return b" " not in value and not is_hex(value) and strength(value) >= needed


def _used_to_get_in(text: bytes, anchors: Anchors) -> Iterator[Hit]:
    """Find what is used to get in, as in "use ... on the bastion" and "try ... to unlock it"."""
    for at in anchors.positions(*_VERBS):
        ahead = anchors.lowered[at + 4 : at + 80].split(None, 5)
        if len(ahead) < 3 or ahead[1] not in (b"on", b"to", b"for", b"at"):
            continue
        purpose = b" ".join(ahead[2:5]).translate(ONLY_LETTERS).split()
        word = None if _ENTRANCES.isdisjoint(purpose) else words.read(text, at + 4)
        if word and not has_any(word.value, b"-_.") and _is_password(word, STRONG):
            yield Hit("password-in-prose", RANK_GUESS, word.start, word.end, word.value)


def _typical_passwords(text: bytes) -> Iterator[Hit]:
    """A capitalised word, digits and a symbol, which is what password rules make people choose."""
    for at in positions(text.translate(_SHAPE), b"00!"):
        behind = line_before(text, at, 80)
        start = at - len(behind) + len(behind.rstrip(ALNUM))
        if not text[start : start + 1].isupper() or text[start - 1 : start] not in b" \t\n`'\"*(":
            continue
        word = words.read(text, start)
        if not word or not re.fullmatch(rb"(?:[A-Z][a-z]{2,12}){1,3}\d{2,6}[!#@*$%&]{1,2}", word.value):
            continue
        around = (behind + line_after(text, word.end, 60)).lower().translate(ONLY_LETTERS).split()
        is_italic = text[start - 1 : start] == b"*" == word.value[-1:]
        if not is_italic and not _CUES.isdisjoint(around) and strength(word.value) == STRONG:
            yield Hit("password-in-prose", RANK_GUESS, word.start, word.end, word.value)
