"""Values that only a sentence ties to a name: "reset the password for staging to ..."."""

from __future__ import annotations

from hub_checks.base.quick_functools import lru_cache, partial

from . import names, words
from .alphabets import LOWER, has_any, only
from .fields import accepts, hit
from .hits import line_after, line_before
from .randomness import is_hex, word_share
from .values import LIKELY, LONG_WORD, STRONG, WEAK, is_plain_word, is_token, strength
from .vocabulary import CONNECTORS, ID_WORDS, PREPOSITIONS, RANDOM_ID_WORDS, STOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .hits import Hit
    from .names import Name
    from .words import Word

_MOST_WORDS = 12
_MOST_WORDS_TO_A_TOKEN = 30
_PASSED_TO = (b" to ", b" as ", b" into ", b" instead", b" along", b" through")
_ARROWS = (b"=", b"->", b"=>", b"-", b":")
_BREAKS = (b" ", b"\t", b"\r", b"\n", b",", b";", b".", b")", b"")
BEFORE_A_PLACE = (b"for", b"on", b"in", b"at", b"by", b"the", b"a", b"an", b"via")
_LINKS_TO_A_NAME = (b" as ", b" is the ", b" is our ", b" is my ", b" for the ", b" (the ", b" <- ")
_LINK_WORDS = frozenset(link.split()[0] for link in _LINKS_TO_A_NAME)
_ENTERING = frozenset(b"use used enter entered type typed paste try give supply".split())
_LEADS_TO_A_NAME = _LINK_WORDS | _ENTERING
_OCCASIONS = (b"when", b"whenever", b"if", b"at", b"for", b"in", b"into")
_SEQUELS = (b"New ", b"It's ", b"It is ", b"Here ", b"Here's ", b"The new ", b"Value", b"The value ")
_BULLETS = (b"- ", b"* ", b"+ ")
_QUOTES = b"\"'`"
_PLAIN = LOWER + b" \t\r\n,.;-"


def values_of(text: bytes, name: Name, operator: bytes, at: int) -> Iterator[Hit]:
    is_in_sentence = operator in (b":", b"|", b"- ", b"->") or (not operator and text[at : at + 1] in _BREAKS)
    if not is_in_sentence or not name.exact or name.spelling.startswith(b"-"):
        return
    if name.kind == names.PASSWORD and (phrase := _passphrase(text, operator, at)):
        yield hit(text, name, phrase, "prose")
    if name.kind != names.LOGIN or name.spelling.lower() == b"login":
        if _may_hold_value(text[at : at + 200], name):
            yield from _values_after(text, name, operator, at)
        behind = line_before(text, name.start, 160)
        if not _LEADS_TO_A_NAME.isdisjoint(behind.lower().split(b" ")[-12:]) and (
            found := _value_before(text, name, behind) or _value_to_enter(text, name, behind)
        ):
            yield found
    rest = line_after(text, name.end, 160)
    has_colon = rest.rstrip(b"*\r ").endswith(b":")
    if has_colon or rest.count(b" ", 0, 60) < 3:
        before = line_before(text, name.start, 60)
        is_item = before.lstrip().startswith(_BULLETS)
        if has_colon or is_item or before.startswith(b"#"):
            yield from _values_below(text, name, rest, _depth(before) if is_item else None)


def _values_after(text: bytes, name: Name, operator: bytes, at: int) -> Iterator[Hit]:
    between: list[bytes] = []
    connected = False
    is_far = False  # From here on, only what is unmistakably a token counts.
    for word in _sentence(text, at):
        lowered = word.value.lower()
        needed = _is_candidate(word) and _needed(name, word, between, connected, operator)
        if needed and _reads_as_words(word) and not _may_be_words(text, name, word, between):
            needed = 0
        if name.spelling.lower() == b"pass" and text.startswith(_PASSED_TO, word.after):
            return
        if needed and is_far:
            needed = STRONG if _is_long_token(word) else 0
        if needed and accepts(name, word, needed):
            yield hit(text, name, word, "prose")
        elif lowered in RANDOM_ID_WORDS or lowered.startswith((b"--", b"!")):
            return
        is_far = is_far or lowered in ID_WORDS or len(between) + 1 >= _MOST_WORDS
        is_label = b":" in text[word.end : word.after + word.quoted]
        connected = lowered in CONNECTORS or text[word.start : word.after] in _ARROWS or is_label
        between.append(lowered)


def _values_below(text: bytes, name: Name, rest: bytes, depth: int | None) -> Iterator[Hit]:
    """Under a label: a code block, a line of its own, or a list. `depth` is that of a label in a list."""
    lead_in = rest[:-1].split()
    if not RANDOM_ID_WORDS.isdisjoint(lead_in):
        return
    is_far = not ID_WORDS.isdisjoint(lead_in)
    at = name.end + len(rest)
    is_list = name.spelling.lower().endswith((b"passwords", b"credentials", b"creds", b"secrets", b"codes"))
    for line in text[at : at + 800].split(b"\n")[:12]:
        content = line.strip(b" \t\r>")
        if content and not content.startswith((b"```", b"~~~")):
            is_nested = depth is not None and _depth(line) > depth
            if depth is not None and not is_nested and not rest.rstrip(b"*\r ").endswith(b":"):
                return
            is_item = (is_list or is_nested) and content.startswith(_BULLETS)
            label, _, value = content.rpartition(b" ")
            word = words.read(text, at + line.rindex(value))
            if word and (not label or (is_item and ID_WORDS.isdisjoint(label.lower().strip(b":").split()))):
                is_loose = is_far or label or len(word.value) == 40 or word.value.count(b"-") == 4
                is_fit = not is_far or _is_long_token(word)
                if is_fit and accepts(name.given_alone(), word, STRONG if is_loose else LIKELY):
                    yield hit(text, name, word, "prose")
            if not is_item:
                return
        at += len(line) + 1


def _reads_as_words(word: Word) -> bool:
    return word.value.isalpha() and not word.quoted and word_share(word.value) > 0.6


def _may_be_words(text: bytes, name: Name, word: Word, between: list[bytes]) -> bool:
    """True of "the password is ..." and "user sam, password ...", and not of "password troubleshooter"."""
    if between:
        return between[-1] in (b"is", b"now", b"to")
    return b"user" in line_before(text, name.start, 40).lower() and text[word.end : word.end + 1] in b",.\r\n"


def _is_long_token(word: Word) -> bool:
    return len(word.value) >= 32 and is_token(word.value)


def _depth(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))


def _value_before(text: bytes, name: Name, behind: bytes) -> Hit | None:
    """Find a value before its name, as in "use ... as the password" and "... is the new API key"."""
    if _LINK_WORDS.isdisjoint(behind.rsplit(b" ", 7)):
        return None
    at = max(map(behind.rfind, _LINKS_TO_A_NAME))
    if at <= 0 or behind.count(b" ", at) > 6 or not name.exact:
        return None
    word = words.read(text, name.start - len(behind) + behind.rfind(b" ", 0, at) + 1)
    if not word or not _is_candidate(word) or line_after(text, name.end, 12).lstrip()[:3] in (b"fix", b"bug"):
        return None
    is_certain = not behind.startswith(b" for", at) and len(word.value) != 40 and word.value.count(b"-") != 4
    needed = LIKELY if is_certain and (word.quoted or name.kind != names.PASSWORD) else STRONG
    return hit(text, name, word, "prose") if accepts(name, word, needed) else None


def _value_to_enter(text: bytes, name: Name, behind: bytes) -> Hit | None:
    """Find a value to be typed in, as in "enter ... when it asks for the password"."""
    if name.kind != names.PASSWORD:
        return None
    raw = behind.rpartition(b". ")[2].lower().split(b" ")[-12:]
    if _ENTERING.isdisjoint(raw):
        return None
    at = name.start - len(b" ".join(raw))
    for verb, _, link in zip(raw, raw[1:], raw[2:], strict=False):
        at += len(verb) + 1
        word = words.read(text, at) if verb in _ENTERING and link in _OCCASIONS else None
        if word and not has_any(word.value, b"_.") and accepts(name, word, STRONG):
            return hit(text, name, word, "prose")
    return None


def sole_value(text: bytes, name: Name, at: int) -> Hit | None:
    """Credentials given without a user name."""
    if not name.spelling.lower().endswith((b"creds", b"credentials")):
        return None
    word = words.read(text, at)
    if word and word.value in (b"is", b"are"):
        word = words.read(text, word.after)
    if not word or not _is_candidate(word):
        return None
    return hit(text, name, word, "prose") if strength(word.value) == STRONG else None


def _may_hold_value(ahead: bytes, name: Name) -> bool:
    """A quick look that spares most sentences a reading word by word."""
    ahead = ahead.partition(b"\n\n")[0].partition(b"\n- ")[0]
    sentence, _, following = ahead.partition(b". ")
    if following and not following.lstrip().startswith(_SEQUELS) and not has_any(sentence, _QUOTES):
        ahead = sentence
    return any(map(MAY_BE[name.kind], ahead.split()))


def _may_be(kind: str, raw: bytes) -> bool:
    """Whether any grammar could make a value of what stands between two spaces."""
    if raw.isalpha() and raw[1:].islower() and len(raw) < LONG_WORD:
        return False
    if not has_any(raw, _QUOTES):
        bare = raw.rstrip(b".,;:")
        is_short_hash = len(bare) < 16 and not bare.isdigit() and is_hex(bare)
        is_plain = only(bare[1:], _PLAIN) and bare.count(b"-") < 2 and not bare[:1].isdigit()
        if is_short_hash or (is_plain and not (len(bare) >= LONG_WORD and bare.isalpha())):
            return False
    elif kind == names.PASSWORD and raw[0] in _QUOTES and raw.count(raw[0]) == 1:
        return True  # A quoted phrase begins.
    at = 0
    while at < len(raw):
        word = words.read(raw, at)
        if word and _could_fit(kind, word):
            return True
        at = word.after if word else at + 1
    return False


def _could_fit(kind: str, word: Word) -> bool:
    if word.value.isdigit():
        return kind in (names.PIN, names.PASSWORD) and len(word.value) >= 4
    if kind == names.PASSWORD:
        return strength(word.value) >= (WEAK if word.quoted else LIKELY)
    if kind in (names.SECRET, names.HOLDER) or (kind == names.TOKEN and word.quoted):
        return is_token(word.value) or strength(word.value) >= LIKELY
    return kind != names.PIN and is_token(word.value)


# Words repeat, and a cached answer costs no Python call.
MAY_BE = {kind: lru_cache(maxsize=8192)(partial(_may_be, kind)) for kind in names.KINDS}


def _is_candidate(word: Word) -> bool:
    is_word = word.value.isalpha() and word.value[1:].islower() and len(word.value) < LONG_WORD
    return len(word.value) > 3 and (word.quoted or not is_word)


def _sentence(text: bytes, at: int) -> Iterator[Word]:
    """The next few words, across a wrapped line but not into the next sentence, item or paragraph."""
    for _ in range(_MOST_WORDS_TO_A_TOKEN):
        word = words.read(text, at) or _across_line_break(text, at)
        if not word:
            return
        yield word
        at = word.after
        if at - word.start >= words.REACH:
            return  # What follows is the rest of this word.
        if text[at - 1] in b".?" and not text[at : at + 12].lstrip().startswith(_SEQUELS):
            return


def _across_line_break(text: bytes, at: int) -> Word | None:
    rest, newline, below = text[at : at + 60].partition(b"\n")
    if not newline or rest.strip() or not text[at - 1 : at + len(rest)].strip(b" \r").strip(b":").islower():
        return None
    start = below.lstrip(b" \t>")
    if start.startswith((b"- ", b"* ", b"#", b"|", b"\n", b"\r", b"```")):
        return None
    field, colon, _ = start.partition(b": ")
    if colon and b"_" in field and b" " not in field:
        return None  # The next field.
    return words.read(text, at + len(rest) + 1 + len(below) - len(start))


def _needed(name: Name, word: Word, between: list[bytes], connected: bool, operator: bytes) -> int:
    """How strong this word must be, or 0 where the grammar says that it is something else."""
    is_verb = name.spelling in (b"pass", b"Pass", b"pin", b"Pin")
    if between and (between[-1] in BEFORE_A_PLACE or (is_verb and between[0] not in (b"is", b"code"))):
        return 0
    if word.value.isdigit() and between == [b"is"] and name.kind == names.PASSWORD:
        return WEAK
    if operator or (is_verb and not between) or name.kind == names.LOGIN:
        return STRONG
    # "A new signing secret, `...`, is live": the comma only sets the value off.
    is_apposed = between == [b""] and name.kind != names.PASSWORD and is_token(word.value)
    if not between or is_apposed:
        if name.kind == names.PASSWORD:
            return WEAK if word.quoted and name.spelling == b"PASSWORD" else LIKELY
        if name.spelling.lower() == b"secret" and word.value.islower() and len(word.value) < 16:
            return 0  # "The secret db01 is missing" names one.
        is_id = is_hex(word.value) and (len(word.value) == 40 or b"-" in word.value)
        return STRONG if is_id and name.spelling.isalpha() else LIKELY
    # In "the token refresh moved to ...", the sentence is no longer about the token.
    first = between[0]
    if (
        len(between) <= 4
        and between[-1] == b"is"
        and between[-2:-1] in ([b"me"], [b"us"], [b"sent"], [b"shared"])
    ):
        return LIKELY  # "The token Sam gave me is ..."
    is_about_it = first in CONNECTORS or first in PREPOSITIONS or first.endswith((b"ed", b"set"))
    if not connected or (first.isalpha() and not is_about_it):
        return STRONG
    is_set = any(link in (b"for", b"on") or link.endswith((b"set", b"ged", b"ted")) for link in between)
    if between[-1] == b"to" and len(between) > 1 and not is_set:
        return STRONG
    return WEAK if word.quoted and between[-1] in (b"is", b"now") and len(between) < 3 else LIKELY


def _passphrase(text: bytes, operator: bytes, at: int) -> Word | None:
    """Four or more words with no grammar among them."""
    ahead = line_after(text, at, 240)
    link = b" " if operator == b":" else b" is "
    if not ahead.startswith(link):
        return None
    phrase = []
    for raw in ahead[len(link) :].split(b" "):
        word = raw.rstrip(b".,;`\r")
        if not word.islower() or not is_plain_word(word) or word in STOCK:
            break
        phrase.append(word)
        if word != raw:
            break
    value = b" ".join(phrase)
    if len(phrase) < 4 or strength(value) < LIKELY:
        return None
    return words.Word(at + len(link), value, at + len(link) + len(value))
