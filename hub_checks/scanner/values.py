"""How much a value looks like a password or a token, whatever stands around it."""

from __future__ import annotations

import re
from functools import lru_cache

from .alphabets import ALNUM, DIGITS, LETTERS, ONLY_ALNUM, ONLY_LETTERS, TOKEN, has_any, only
from .randomness import is_filler, is_hex, is_mixed_case, is_random, word_share
from .vocabulary import COMMON, DESCRIBING, PLACEHOLDERS, STOCK

# The looser a value is tied to a word such as "password", the more it has to look like one.
NOT_SECRET, WEAK, LIKELY, STRONG = range(4)

_SYMBOLS = b"!@#$%^&*+?~"
_NAME = LETTERS + b"_-."
_REFERENCE_STARTS = (b"${", b"$(", b"{", b"<", b"[", b"(", b"#{", b"%(", b"%{", b"~/", b"./", b"../", b"--")
_STORE_STARTS = (
    b"arn:",
    b"vault:",
    b"env:",
    b"file:",
    b"ENC[",
    b"ENC(",
    b"kms:",
    b"ssm:",
    b"sha256:",
    b"SHA256:",
)
_PASSWORD_HASHES = (
    b"$2a$",
    b"$2b$",
    b"$2y$",
    b"$1$",
    b"$5$",
    b"$6$",
    b"$y$",
    b"$argon2",
    b"$apr1$",
    b"pbkdf2",
)
_CODE_MARKS = (
    b"(?:",
    b"[0-9",
    b"[a-z",
    b"[A-Z",
    b"\\w{",
    b"\\d{",
    b"this.",
    b"self.",
    b"()",
    b":!0",
    b"><",
    b"]<",
    b".length",
)
_INFLECTIONS = (b"ed", b"ly", b"ing", b"able", b"ible", b"tion", b"ment", b"less")
# Compiled on first use: most notes never get this far.
_OTHER_THING = (
    rb"[vV~^<>=#]{0,2}\d[\d.:/,TZ_+%-]*[a-zA-Z]{0,2}\d?"  # A date, version or amount.
    rb"|\d+\+?-?[a-z]{3,10}(?:-[a-z]+)?"
    rb"|[A-Z][A-Z\d]{0,9}-[\d-]+|[A-Z]{1,5}\d+|[\w./-]+#\d+"  # A ticket or an error code.
    rb"|(?:[\w.+-]*@)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,8}(?::\d+)*"  # An address, a host or a file.
    rb"|[a-z][a-z_-]*@[a-z\d.-]+|@[\w-]+"
)
_CODE = (
    rb"[*&!@:]{0,2}[A-Za-z_]"
    rb"(?:[\w.:>?-]*[(\[<{].*|\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+\W{0,3})"  # A call, an index or a member.
)
_TERMS = (
    rb"(?:sha|aes|base|utf|latin|uint|float|pkcs|pbkdf|argon|oauth|ipv|tlsv?|sslv?|https?|python|ntlmv|fido"
    rb"|socks|sqlite|postgres|mysql|ubuntu|debian|centos|rhel|windows|node|java"
    rb"|iphone|android|keepassxc"
    rb"|(?<![a-z\d])(?:md|rsa|ios|int|[herp]s|rfc|iso|win|arm|amd|ec|krb|route|auth|log|crc|ssh|pep))"
    rb"[-_#]?\d[\d.]*|x509|[a-z]{1,5}25519|1password|\b(?:2fa|k[38]s|i18n|e2e|s3|v\d+)\b"
)


def is_stand_in(value: bytes) -> bool:
    """A placeholder, a variable or a pointer to where the secret is kept."""
    if value.startswith(_REFERENCE_STARTS + _STORE_STARTS + _PASSWORD_HASHES):
        return True
    if b"://" in value or b"${" in value or b"{{" in value or b"$(" in value:
        return True
    if value[0] in b"$%~" and only(value, ALNUM + b"$%~_:./-") and not _is_leet(value):
        return True
    lowered = value.lower()
    if value[0] == ord("%") and value.endswith(b"%"):
        return True
    # In a long random value, a four-letter marker turns up by chance.
    return any(len(mark) != 4 or word_share(value) > 0.5 for mark in PLACEHOLDERS if mark in lowered)


def is_token(value: bytes) -> bool:
    if len(value) < 16 or not only(value, TOKEN + b"%|") or only(value, b"_-./" + LETTERS[:26]):
        return False
    is_date = value[:4].isdigit() and value[4] == value[7] == ord("-")
    return not is_date and is_random(value) and not is_stand_in(value) and not _is_structured(value)


def strength(value: bytes) -> int:
    return _strength(value[:256])


@lru_cache(maxsize=1024)  # Names that stand close together ask about the same words.
def _strength(value: bytes) -> int:
    if len(value) < 5 or value.lower() in COMMON or len(set(value)) < 3:
        return NOT_SECRET
    if b" " in value:
        return _phrase_strength(value)
    if value.isdigit():
        return WEAK if len(value) >= 6 and not is_filler(value + b"78") else NOT_SECRET
    if len(value) > 80 and not is_token(value):
        return NOT_SECRET
    if only(value, _NAME) and not is_mixed_case(value[1:]):
        return _words_strength(value)
    if not has_any(value, LETTERS) or is_stand_in(value) or any(mark in value for mark in _CODE_MARKS):
        return NOT_SECRET
    if b"}" in value and re.search(rb"\{[a-z_]+\d*\}", value):
        return NOT_SECRET  # A format string.
    if len(value) >= 12 and is_random(value) and not _is_structured(value):
        return STRONG if is_mixed_case(value) and not is_hex(value) else LIKELY
    if is_hex(value) or re.fullmatch(_OTHER_THING, value) or _is_structured(value):
        return NOT_SECRET
    return _chosen_strength(value)


def is_plain_word(word: bytes) -> bool:
    """Could be a word of a passphrase, which has no grammar."""
    return word.isalpha() and len(word) > 2 and word not in COMMON and not word.endswith(_INFLECTIONS)


def _is_leet(value: bytes) -> bool:
    return is_mixed_case(value) and has_any(value[:-1], DIGITS) and not has_any(value, b"_./")


def _is_structured(value: bytes) -> bool:
    """A path, an expression or an assignment: its parts are names."""
    if not has_any(value, b"/.([<{:=>,;\\"):
        return False
    if has_any(value, b"/\\=:,;") and not has_any(value, b"!#^&"):
        pieces = value.translate(ONLY_ALNUM).split()
        if value.count(b"/") > 1 and word_share(value) > 0.7:
            return True
        names = [piece for piece in pieces if piece.isalpha() and not is_mixed_case(piece[1:])]
        if word_share(b" ".join(names)) * sum(map(len, names)) >= max(3, 0.3 * len(value)):
            return True
    if not re.fullmatch(_CODE, value):
        return False
    head = re.split(rb"[(\[<{]", value)[0]
    return (len(head) > 2 and word_share(head) > 0.6) or word_share(value) > 0.6 or not has_any(value, DIGITS)


def _phrase_strength(value: bytes) -> int:
    words = value.lower().split()
    if len(words) == 2 and all(map(bytes.isalnum, words)) and not is_stand_in(value):
        return min(WEAK, strength(words[1])) if not words[1].isalpha() else NOT_SECRET
    plain = [word for word in words if is_plain_word(word) or (word.isalnum() and not word.isalpha())]
    if len(words) < 3 or len(plain) < len(words) * 0.8 or is_stand_in(value) or _describes(value.lower()):
        return NOT_SECRET
    return LIKELY if len(words) > 3 else WEAK


def _describes(lowered: bytes) -> bool:
    return any(word in lowered for word in DESCRIBING)


def _words_strength(value: bytes) -> int:
    """A value made only of words is a name far more often than it is a password."""
    lowered = value.lower()
    words = lowered.translate(ONLY_LETTERS).split()
    if len(value) < 5 or value.isupper() or has_any(value, b"_.") or value[0] == ord("-"):
        return NOT_SECRET
    if not all(map(is_plain_word, words)) or not STOCK.isdisjoint(words) or _describes(lowered):
        return NOT_SECRET
    if any(mark in lowered for mark in PLACEHOLDERS) or is_filler(value) or b"abcdef" in lowered:
        return NOT_SECRET
    return LIKELY if len(words) >= 3 else WEAK


def _chosen_strength(value: bytes) -> int:
    """What people make up: words with digits, symbols or capitals mixed in."""
    bare = re.sub(_TERMS, b"", value.lower())
    has_digit = has_any(bare, DIGITS)
    has_symbol = has_any(bare.strip(b"*?&@~").removesuffix(b"!"), _SYMBOLS)
    if not has_digit and not has_symbol:
        if not value.removesuffix(b"!").isalpha() or _describes(bare):
            return NOT_SECRET
        return WEAK if len(value) >= 8 and value[:1].isupper() else NOT_SECRET
    if has_any(value, b"_-.") and not has_any(value, _SYMBOLS) and not is_mixed_case(value):
        words = value.lower().translate(ONLY_ALNUM).split()
        is_leet = any(has_any(word.strip(DIGITS), DIGITS) for word in words)
        is_name = value.isupper() or not STOCK.isdisjoint(words) or _describes(bare)
        return LIKELY if is_leet or not is_name else NOT_SECRET
    if len(value) < 6:
        return WEAK
    kinds = has_digit + has_any(value, _SYMBOLS) + is_mixed_case(value)
    # getUser2 and Error401Unauthorized are names; people put their digits last.
    is_camel = value.isalnum() and (value[:1].islower() or (value[-1:].isalpha() and word_share(value) > 0.7))
    return STRONG if kinds >= 2 and len(value) >= 8 and has_digit and not is_camel else LIKELY
