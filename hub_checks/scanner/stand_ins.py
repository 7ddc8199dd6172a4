"""What stands where a secret would, and is none: placeholders, references, hashes and ciphertexts."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .alphabets import ALNUM, BASE64, DIGITS, has_any, only
from .randomness import is_hex, is_mixed_case, word_share
from .vocabulary import DESCRIBING, PLACEHOLDER_WORDS, PLACEHOLDERS

_REFERENCE_STARTS = tuple(b"${ $( { < [ ( #{ %( %{ ~/ ./ ../ -- #!/".split())
_STORE_STARTS = (b"arn:", b"vault:", b"env:", b"file:", b"kms:", b"ssm:", b"sha256:", b"SHA256:")
_PASSWORD_HASHES = (
    *b"$2a$ $2b$ $2y$ $1$ $5$ $6$ $y$ $argon2 $apr1$ $scrypt$ $pbkdf2 pbkdf2 scrypt: SCRAM-SHA-".split(),
    *b"{SHA} {SSHA {CRYPT} {bcrypt} $P$".split(),
)
# SOPS, Jasypt, eyaml, ejson, dotenvx, Spring Cloud Config, Jenkins and Ansible.
_CIPHERTEXT_MARKS = (b"ENC[", b"ENC(", b"EJ[", b"encrypted:", b"{cipher}", b"{AQAA", b"$ANSIBLE_VAULT")
# How the base64 begins for Sealed Secrets, AWS KMS, Cloud KMS and `openssl enc`, and its least length.
_CIPHERTEXT_STARTS = {(b"AgA", b"AgB", b"AgC", b"AgD"): 200, (b"AQICAH", b"CiQA", b"U2FsdGVkX1"): 40}
_PATTERN_OR_VARIABLE = rb"0-9|a-z|A-Z|\\[wdsS]|\$\{(?:[A-Z_]{3}|[a-z_]{3})"


def is_stand_in(value: bytes) -> bool:
    if _is_protected(value) or b"://" in value:
        return True
    is_reference = value.startswith(_REFERENCE_STARTS) or b"${" in value or b"{{" in value or b"$(" in value
    if is_reference and not is_scrambled(value):
        return True
    if value[0] in b"$%~" and only(value, ALNUM + b"$%~_:./-") and not _is_leet(value):
        return True
    if value[0] == ord("%") and value.endswith(b"%") and not is_scrambled(value):
        return True
    lowered = value.lower()
    marks = PLACEHOLDERS if _is_chosen(value) else PLACEHOLDERS + PLACEHOLDER_WORDS
    # In a long random value, a four-letter marker turns up by chance.
    return any(len(mark) != 4 or word_share(value) > 0.5 for mark in marks if mark in lowered)


def is_scrambled(value: bytes) -> bool:
    """A generated password with punctuation, in which brackets and signs mean nothing."""
    if len(value) < 10 or b" " in value or not has_any(value[1:], b"!#%&*+?@^~") or not is_mixed_case(value):
        return False
    return word_share(value) < 0.55 and not re.search(_PATTERN_OR_VARIABLE, value)


def _is_protected(value: bytes) -> bool:
    if value.startswith(_STORE_STARTS + _PASSWORD_HASHES + _CIPHERTEXT_MARKS):
        return True
    if len(value) == 35 and value.startswith(b"md5") and is_hex(value[3:]):
        return True  # PostgreSQL's older hash.
    return any(
        len(value) >= least and value.startswith(starts) and only(value, BASE64)
        for starts, least in _CIPHERTEXT_STARTS.items()
    )


def _is_leet(value: bytes) -> bool:
    if has_any(value, b"_./"):
        return False
    return (is_mixed_case(value) and has_any(value[:-1], DIGITS)) or (
        value.islower() and value[-2:].isdigit()
    )


def _is_chosen(value: bytes) -> bool:
    """Made to meet a password rule, so that a word such as "your" in it is no request to fill it in."""
    if not is_mixed_case(value) or has_any(value, b"_-. ") or not re.search(rb"\d\d|\d.*\W|\W.*\d", value):
        return False
    return not any(word in value.lower() for word in (*DESCRIBING, b"123", b"key"))
