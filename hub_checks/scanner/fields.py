"""Values that syntax ties to a name: config fields, headers, long options, labels and table rows."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import headers, names, words
from .alphabets import DIGITS, LETTERS, LOWER, has_any, only
from .hits import RANK_CONTEXT, RANK_GUESS, RANK_SYNTAX, Hit, line_after, line_before
from .payloads import base64_text
from .randomness import is_hex, is_mixed_case, word_share
from .values import FAINT, LIKELY, NOT_SECRET, STRONG, WEAK, is_sample, is_token, strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .names import Name
    from .words import Word

_RANKS = {"table": RANK_SYNTAX, "note": RANK_GUESS}
_OPERATORS = (b":=", b"=>", b"->", b"?=", b"==", b":", b"=", b"|", b"- ")
# A name and its value as sibling fields: Kubernetes' env, XML attributes, Terraform's variables.
_SIBLING = rb"""["']?[\s,{]{1,40}["'<-]{0,2}(?:[Vv]alue|default|body|from-literal)["']?[ ]?[:=> ]"""
# From a name to its default in code: `.PASSWORD || "…"`, `password: given ?? "…"`, `("PASSWORD") or "…"`.
_FALLBACK = (
    rb"""(?: ?[:=] ?[\w.$(\["']{1,50}+)?(?:["']?[)\]] or|["']?[)\]]? ?(?:\|\||\?\?|\?:)=?) ?(?=["'])"""
)
_LINE_BELOW = rb"[|>*_ -]{0,4}\r?\n(?:\s{0,40}+(?:```|~~~)\w{0,12})?[\s>]{0,40}+(?:[-*] )?"


def accepts(name: Name, word: Word, needed: int) -> bool:
    """Whether the word fits the kind of name. `needed` is the strength that a password must have here."""
    value = word.value
    if name.kind == names.PIN or (value.isdigit() and name.spelling.lower().endswith(b"passcode")):
        return needed < STRONG and value.isdigit() and 4 <= len(value) <= 12 and value not in DIGITS
    if len(value) < 5:
        return False
    if name.kind == names.PASSWORD:
        return _password_strength(value) >= (needed if name.exact else max(needed, LIKELY))
    if (
        name.kind == names.HOLDER
        and only(value, LOWER + DIGITS + b"-.")
        and not (len(value) >= 20 and value.isalnum())
    ):
        return False
    if (value.islower() and value.isalpha()) or value.isdigit():
        is_set = name.exact and needed <= WEAK and name.kind in (names.SECRET, names.TOKEN)
        return is_set and len(value) >= 16 and strength(value) >= WEAK
    if len(value) >= 16 and headers.is_sample_login(value):
        return False
    if name.kind in (names.KEY, names.LOGIN):
        return name.exact and _is_key(name, value, needed)
    if is_token(value):
        return needed < STRONG or (is_mixed_case(value) and not is_hex(value) and word_share(value) < 0.6)
    if needed == STRONG or not name.exact:
        return False
    is_secret = name.kind in (names.SECRET, names.HOLDER)
    if is_secret and not has_any(value, b"-_ ") and not value.isalpha():
        return strength(value) >= (LIKELY if needed <= WEAK or value.islower() else STRONG)
    return (is_secret or needed <= WEAK) and strength(value) == STRONG


def _password_strength(value: bytes) -> int:
    """Words in base64 are judged as words."""
    plain = base64_text(value).strip() if len(value) % 4 == 0 and not is_hex(value) else b""
    if len(plain) > 4 and only(plain, LOWER + b" _-"):
        return NOT_SECRET if is_sample(plain) else STRONG
    return strength(value)


def _is_key(name: Name, value: bytes, needed: int) -> bool:
    """Hashes, UUIDs and names are keys of every sort, so a bare "key" asks more of its value."""
    if len(value) < 20 or value.startswith((b"AAAA", b"MII")) or not is_token(value):
        return False
    if is_hex(value) or not is_mixed_case(value):
        is_variable = name.spelling.isupper() and b"_" in name.spelling
        is_plain = value.isalnum() or (len(value) == 36 and is_hex(value))
        is_named = (is_variable and value.isalnum()) or (name.vendor and is_plain and len(value) != 40)
        return needed < STRONG and is_named
    if all(is_hex(part) or word_share(part) > 0.7 or len(part) < 6 for part in value.split(b"-")):
        return False  # Labels and a hash, as caches are keyed.
    return word_share(value) < 0.5 and not (name.kind == names.LOGIN and b":" in value)


def hit(text: bytes, name: Name, word: Word, place: str) -> Hit:
    kind = "password" if name.kind in (names.PASSWORD, names.PIN, names.LOGIN) else "secret"
    return words.hit(f"{kind}-in-{place}", _RANKS.get(place, RANK_CONTEXT), text, word)


def operator_after(text: bytes, name: Name) -> tuple[bytes, int]:
    """The operator that follows a name, if any, and where the text goes on."""
    following = text[name.end : name.end + 2]
    if following[:1] == b" " and following[1:].isalpha():
        return b"", name.end  # The commonest case by far: a sentence goes on.
    ahead = line_after(text, name.end, 100)
    if ahead.startswith(b"'s "):
        return b":", name.end + 2
    rest = ahead.lstrip(b"\"'`*_]")
    if rest[:1] == b">" and text[name.start - 1 : name.start] in (b"<", b":"):
        return b">", name.end + 1
    if rest[:1] in (b",", b"(") and rest[1:].lstrip()[:1] in (b'"', b"'"):  # An argument of a call.
        is_first = name.spelling.isupper() and text.endswith((b'("', b"('"), 0, name.start)
        is_setter = name.exact and (rest[:1] == b"(" or is_first)
        return rest[:1] if is_setter else b"", name.end + len(ahead) - len(rest) + 1
    spaced = rest.lstrip()
    if spaced[:1] == b"(" and b")" in spaced[:40] and spaced != rest:  # Password (staging): ...
        spaced = spaced.partition(b")")[2].lstrip(b"* ")
    if not spaced.startswith(_OPERATORS) or spaced.startswith((b"::", b":-")):
        return b"", name.end + len(ahead) - len(rest)
    operator = next(sign for sign in _OPERATORS if spaced.startswith(sign))
    rest = spaced[len(operator) :]
    if rest[:3].rstrip() in (b"**", b"__", b"*", b"`", b"_"):
        rest = rest.lstrip(b"*_`")
    return operator, name.end + len(ahead) - len(rest)


def value_of(text: bytes, name: Name, operator: bytes, at: int) -> Hit | None:
    if not operator and _has_sibling(text, name) and (sibling := re.compile(_SIBLING).match(text, name.end)):
        operator, at = b"=", sibling.end()
    if not operator and not name.spelling.startswith(b"-"):
        return None
    below = _is_below(text, operator, at) and re.compile(_LINE_BELOW).match(text, at)
    word = words.read(text, below.end() if below else at)
    if word and not word.quoted and _is_type(text, word):
        word = words.read(text, word.after + 2)
    if word and operator == b":" and word.value[:1] == b"!" and word.value[1:].isalpha():
        return None  # A YAML tag: what follows is a reference.
    if not word or (below and line_after(text, word.after, 40).strip(b" \r`\\")):
        return None
    lowered = name.spelling.lower()
    if lowered.endswith((b"auth", b"authorization")) and (found := headers.authorization(text, word)):
        return found
    if lowered.endswith(b"cookie") and (found := headers.session_cookie(text, word.start)):
        return found
    if not word.quoted and word.value.startswith(b"${") and b":-" in word.value:  # A shell default.
        default = word.value.partition(b":-")[2].removesuffix(b"}")
        word = words.Word(word.start + word.value.index(b":-") + 2, default, word.after)
    needed = LIKELY if below else _needed(text, name, operator, word)
    is_braced = word.value.startswith(b"{") and word.value.endswith(b"}")
    if needed == FAINT and is_braced and strength(word.value[1:-1]) == STRONG:  # ODBC's quotes.
        word = words.Word(word.start + 1, word.value[1:-1], word.after)
    return hit(text, name, word, "field") if accepts(name, word, needed) else None


def fallback_of(text: bytes, name: Name) -> Hit | None:
    found = text[name.end : name.end + 2].translate(None, LETTERS) != b" " and re.compile(_FALLBACK).match(
        text, name.end
    )
    word = words.read(text, found.end()) if found else None
    return hit(text, name, word, "field") if word and word.quoted and accepts(name, word, LIKELY) else None


def _has_sibling(text: bytes, name: Name) -> bool:
    ahead = text[name.end : name.end + 56].lstrip(b"\"' \t\r\n,{<-")
    return ahead.startswith((b"value", b"Value", b"default", b"body"))


def _is_below(text: bytes, operator: bytes, at: int) -> bool:
    return operator in (b":", b"=") and not line_after(text, at, 8).strip(b"|>*_ -\r")


def _is_type(text: bytes, word: Word) -> bool:
    return word.value.lower() in (b"str", b"string", b"&str", b"bytes") and text.startswith(b" =", word.after)


def _needed(text: bytes, name: Name, operator: bytes, word: Word) -> int:
    """Plain words count only where neither prose nor a variable's name could stand."""
    if name.spelling.lower() == b"pass" and operator not in (b":", b"="):
        return STRONG
    if operator == b"|" and b"." in name.spelling:
        return STRONG  # A template's filter.
    if word.value.isdigit() and name.kind == names.PASSWORD and operator in (b":", b"="):
        return WEAK
    if not word.quoted and word.start > name.end + 1 and operator == b"=" and word.value.islower():
        return STRONG if b"pass" in word.value or b"pw" in word.value else LIKELY  # Perhaps a variable.
    is_shell = operator == b"=" and word.start == name.end + 1 and name.spelling.isupper()
    is_literal = word.quoted and text[word.start - 1] != ord("`") and operator in (b":", b"=", b"=>", b":=")
    is_option = name.spelling.startswith(b"--") and word.value.islower() and operator == b"="
    is_yaml = (
        operator == b":"
        and b"_" in name.spelling
        and word.value.islower()
        and not line_after(text, word.end, 8).strip()
        and not line_before(text, name.start, 40).strip(b" -")
    )
    is_variable = is_yaml and name.spelling.isupper()
    if is_shell or is_variable or (is_literal and has_any(word.value, DIGITS)):
        return FAINT
    if operator == b"=" and _is_in_connection_string(text, name, word):
        return FAINT
    is_setting = operator in (b":", b"=") and _is_setting(text, name, operator, word)
    return WEAK if is_literal or is_option or is_yaml or is_setting or operator == b">" else LIKELY


def _is_in_connection_string(text: bytes, name: Name, word: Word) -> bool:
    """Among other pairs with no space around their sign, and not among the arguments of a call."""
    before, after = line_before(text, name.start, 200), line_after(text, word.end + word.quoted, 60)
    if word.start - word.quoted != name.end + 1 or b"." in name.spelling:
        return False
    if name.spelling.lower() == b"pass" and b"user" not in before.lower():
        return False  # A count of results.
    if before.endswith((b";", b"; ", b"&", b"?")):
        return b"=" in before or before.endswith(b"?")
    if after.startswith((b";", b"&")):
        return b"=" in after
    is_in_call = before.count(b"(") > before.count(b")") or before.endswith(b", ") or after.startswith(b", ")
    neighbours = [*before.split()[-1:], *after.split()[:1]]
    return not is_in_call and any(b"=" in neighbour.strip(b"=") for neighbour in neighbours)


def _is_setting(text: bytes, name: Name, operator: bytes, word: Word) -> bool:
    """A line of its own in a file of settings. With a colon, it takes a user's name beside it to tell."""
    if line_after(text, word.end, 8).strip() or line_before(text, name.start, 40).strip(b" -"):
        return False
    if operator == b"=":
        return word.start == name.end + 1
    above = text[max(0, name.start - 80) : name.start].lower().rpartition(b"\n")[0].rpartition(b"\n")[2]
    is_login = above.lstrip(b" -").startswith((b"user:", b"username:", b"login:"))
    return is_login and word.value.islower() and len(word.value) >= 8
