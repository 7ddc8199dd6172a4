"""How much a value looks like a password or a token, whatever stands around it."""

from __future__ import annotations

from hub_checks.base import quick_re as re
from hub_checks.base.quick_functools import lru_cache

from .alphabets import ALNUM, DIGITS, LETTERS, ONLY_ALNUM, ONLY_LETTERS, TOKEN, has_any, only
from .randomness import is_filler, is_hex, is_mixed_case, is_random, word_share
from .stand_ins import is_scrambled, is_stand_in
from .vocabulary import ACCOUNTS, COMMON, DESCRIBING, STOCK

# The looser a value is tied to a word such as "password", the more it has to look like one.
# FAINT is anything but a stand-in or a sample, for where nothing but a password can stand.
NOT_SECRET, FAINT, WEAK, LIKELY, STRONG = range(5)

_SYMBOLS = b"!@#$%^&*+?~"
_NAME = LETTERS + b"_-."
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
# Nearly every long word ends in one of these, and few words that are run together do.
_ENDINGS = (
    *_INFLECTIONS,
    *b"al ic ive ous ent ant ity ness nce ure ward ary ory ize ise ate ship lich sion".split(),
)
LONG_WORD = 13
_WORDS = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_ASSIGNMENT = rb"(?:[a-z]|[A-Z][a-z]+[A-Z_-])[\w.-]*(?:[=<>]=?|!=)[\w.,/%'-]+"
_RESOURCE = rb"[a-z]{3,}\d{0,2}(?:[.-][a-z\d]{1,10})+"
# Compiled on first use: most notes never get this far.
_OTHER_THING = (
    rb"[vV~^<>=#]{0,2}\d[\d.:/,TZ_+%-]*[a-zA-Z]{0,2}\d?"  # A date, version or amount.
    rb"|\d+(?:[+-]{1,2}[a-z]{3,10}|(?:bit|byte|char|digit|sec|min|hour|hr|day|week|month|year)[a-z]*)"
    rb"(?:-[a-z]+)?"
    rb"|[A-Z][A-Z\d]{0,9}-[\d-]+|[A-Z]{1,5}\d+|[\w./-]+#\d+"  # A ticket or an error code.
    rb"|(?:[\w.+-]*@)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,8}(?::\d+)*"  # An address, a host or a file.
    rb"|[a-z][a-z_-]*@(?:[a-z]+|v?\d\d?|[a-z\d]*[.-][a-z\d.-]*)|@[a-z\d_-]+|@[A-Za-z_-]+"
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


def is_token(value: bytes) -> bool:
    if len(value) < 16 or not only(value, TOKEN + (b"%|" if len(value) < 40 else b"%|!*$")):
        return False
    if only(value, b"_-./" + LETTERS[:26]) or (value.islower() and _is_resource(value)):
        return False
    is_date = value[:4].isdigit() and value[4] == value[7] == ord("-")
    return not is_date and is_random(value) and not is_stand_in(value) and not _is_structured(value)


def strength(value: bytes) -> int:
    return _strength(value[:256])


@lru_cache(maxsize=1024)  # Names that stand close together ask about the same words.
def _strength(value: bytes) -> int:
    if len(value) < 5 or value.lower() in COMMON or len(set(value)) < 3:
        return NOT_SECRET
    if found := _strength_by_look(value):
        return found
    return NOT_SECRET if is_sample(value) or _is_wording(value) or _is_code(value) else FAINT


def is_sample(value: bytes) -> bool:
    """Says what belongs here, or is what every tutorial uses."""
    lowered = value.lower()
    if is_stand_in(value) or b"abcdef" in lowered or lowered in b"0123456789" or len(set(lowered)) < 3:
        return True
    if is_filler(value) and word_share(value) < 0.9:
        return True
    words = [word.lower() for word in re.findall(_WORDS, value)]
    if not value.isascii() and has_any(value, ALNUM):
        return _describes(lowered)
    own = [word for word in words if word not in STOCK and word not in COMMON]
    return _describes(lowered) or not own or (sum(map(len, own)) < 3 and word_share(value) > 0.5)


def _is_wording(value: bytes) -> bool:
    """Whether a value is only wording, as "unchanged" and "from_vault" are."""
    words = re.split(rb"[\W_]", value.lower())
    if len(words) == 1:
        return len(value) < LONG_WORD and words[0].endswith(_INFLECTIONS)
    return not COMMON.isdisjoint(words) or not STOCK.isdisjoint(words)


def _is_code(value: bytes) -> bool:
    """An expression, a path or the name of a variable."""
    if (value.isupper() and b"_" in value) or value[0] in b"-.*&/" or has_any(value, b"\\()[]{}<>|"):
        return True
    joints = len(value) - len(value.translate(None, b"/=:"))
    return joints > 1 or (joints == 1 and not has_any(value, DIGITS))


def _is_resource(value: bytes) -> bool:
    """A name with a generated suffix, as Kubernetes gives them."""
    return bool(re.fullmatch(_RESOURCE, value)) and word_share(value.partition(b"-")[0]) > 0.7


def _strength_by_look(value: bytes) -> int:
    if b" " in value:
        return _phrase_strength(value)
    if value.isdigit():
        return WEAK if len(value) >= 6 and not is_filler(value + b"78") else NOT_SECRET
    if len(value) > 80 and not is_token(value):
        return NOT_SECRET
    if only(value, _NAME) and not is_mixed_case(value[1:]):
        return _words_strength(value)
    if not has_any(value, LETTERS) or is_stand_in(value):
        return NOT_SECRET
    if is_scrambled(value) and not is_filler(value) and not re.fullmatch(_OTHER_THING, value):
        return STRONG
    user, at, host = value.partition(b"@")
    if any(mark in value for mark in _CODE_MARKS) or (at and user in ACCOUNTS and host[:1].islower()):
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


def _is_structured(value: bytes) -> bool:
    """A path, an expression or an assignment: its parts are names."""
    if not has_any(value, b"/.([<{:=>,;\\"):
        return False
    if re.fullmatch(_ASSIGNMENT, value) and word_share(re.split(rb"[=<>!]", value)[0]) > 0.5:
        return True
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
    if re.fullmatch(rb"[a-z]+\d?(?:\.(?:[A-Z][a-z]{2,})+)+", head):
        return True  # A class in a module.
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
    # "pass" is also part of passion, compass and passage.
    return any(word in lowered for word in DESCRIBING) or bool(re.search(rb"(?<!com)pass(?![aeip])", lowered))


def _words_strength(value: bytes) -> int:
    """A value made only of words is a name far more often than it is a password."""
    lowered = value.lower()
    words = lowered.translate(ONLY_LETTERS).split()
    if len(value) < 5 or value.isupper() or has_any(value, b"_.") or value[0] == ord("-"):
        return NOT_SECRET
    if not all(map(is_plain_word, words)) or not STOCK.isdisjoint(words) or _describes(lowered):
        return NOT_SECRET
    if is_sample(value):
        return NOT_SECRET
    is_run_together = (
        value.isalpha() and len(value) >= LONG_WORD and not lowered.removesuffix(b"s").endswith(_ENDINGS)
    )
    return LIKELY if len(words) >= 3 or is_run_together else WEAK


def _chosen_strength(value: bytes) -> int:
    """What people make up: words with digits, symbols or capitals mixed in."""
    bare = re.sub(_TERMS, b"", value.lower())
    has_digit = has_any(bare, DIGITS)
    has_symbol = has_any(bare.strip(b"*?&@~").removesuffix(b"!"), _SYMBOLS)
    if not has_digit and not has_symbol:
        if not value.removesuffix(b"!").isalpha() or is_sample(value):
            return NOT_SECRET
        words = [word.lower() for word in re.findall(_WORDS, value)]
        if len(value) >= 10 and sum(len(word) < 3 or not word_share(word) for word in words) >= 2:
            return LIKELY  # Capitals at random.
        if len(words) >= 3 and value[:1].isupper() and all(map(is_plain_word, words)):
            return LIKELY if STOCK.isdisjoint(words) else WEAK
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
