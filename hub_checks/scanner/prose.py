"""Values that only a sentence ties to a name: "reset the password for staging to ..."."""

from __future__ import annotations

from . import names, words
from .alphabets import LOWER, only
from .fields import accepts, hit
from .hits import line_after, line_before
from .randomness import is_hex
from .values import LIKELY, STRONG, WEAK, is_plain_word, strength
from .vocabulary import CONNECTORS, ID_WORDS, PREPOSITIONS, STOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .hits import Hit
    from .names import Name
    from .words import Word

_MOST_WORDS = 12
_ARROWS = (b"=", b"->", b"=>", b"-", b":")
_BREAKS = (b" ", b"\t", b"\r", b"\n", b",", b";", b".", b")", b"")
_BEFORE_A_PLACE = (b"for", b"on", b"in", b"at", b"by", b"the", b"a", b"an", b"via")
_LINKS_TO_A_NAME = (b" as ", b" is the ", b" is our ", b" is my ", b" for the ", b" (the ", b" <- ")
_PLAIN = LOWER + b" \t\r\n,.;-"


def values_of(text: bytes, name: Name, operator: bytes, at: int) -> Iterator[Hit]:
    is_in_sentence = operator in (b":", b"|", b"- ", b"->") or (not operator and text[at : at + 1] in _BREAKS)
    if not is_in_sentence or not name.exact or name.spelling.startswith(b"-"):
        return
    if name.kind == names.PASSWORD and (phrase := _passphrase(text, operator, at)):
        yield hit(text, name, phrase, "prose")
    if name.kind != names.LOGIN or name.spelling.lower() == b"login":
        yield from _values_after(text, name, operator, at)
        if found := _value_before(text, name):
            yield found
    yield from _values_below(text, name)


def _values_after(text: bytes, name: Name, operator: bytes, at: int) -> Iterator[Hit]:
    if not _may_hold_value(text[at : at + 200], name):
        return
    between: list[bytes] = []
    connected = False
    for word in _sentence(text, at):
        lowered = word.value.lower()
        needed = _is_candidate(word) and _needed(name, word, between, connected, operator)
        if needed and accepts(name, word, needed):
            yield hit(text, name, word, "prose")
        elif lowered in ID_WORDS or lowered.startswith((b"--", b"!")):
            return
        is_label = b":" in text[word.end : word.after + word.quoted]
        connected = lowered in CONNECTORS or text[word.start : word.after] in _ARROWS or is_label
        between.append(lowered)


def _values_below(text: bytes, name: Name) -> Iterator[Hit]:
    """Under a heading or a line that ends in a colon: a code block, a line of its own, or a list."""
    rest = line_after(text, name.end, 60)
    is_heading = rest.count(b" ") < 3 and line_before(text, name.start, 60).startswith(b"#")
    if not (is_heading or rest.rstrip(b"*\r ").endswith(b":")) or not ID_WORDS.isdisjoint(rest[:-1].split()):
        return
    at = name.end + len(rest)
    is_list = name.spelling.lower().endswith((b"passwords", b"credentials", b"creds", b"secrets", b"codes"))
    for line in text[at : at + 800].split(b"\n")[:12]:
        content = line.strip(b" \t\r>")
        if content and not content.startswith((b"```", b"~~~")):
            is_item = is_list and content.startswith((b"- ", b"* "))
            label, _, value = content.rpartition(b" ")
            word = words.read(text, at + line.rindex(value))
            if word and (not label or (is_item and ID_WORDS.isdisjoint(label.lower().strip(b":").split()))):
                is_loose = label or len(word.value) == 40 or word.value.count(b"-") == 4
                if accepts(name.given_alone(), word, STRONG if is_loose else LIKELY):
                    yield hit(text, name, word, "prose")
            if not is_item:
                return
        at += len(line) + 1


def _value_before(text: bytes, name: Name) -> Hit | None:
    """As in "use ... as the password" and "... is the new API key"."""
    behind = line_before(text, name.start, 160)
    at = max(behind.rfind(link) for link in _LINKS_TO_A_NAME)
    if at <= 0 or behind.count(b" ", at) > 6 or not name.exact:
        return None
    word = words.read(text, name.start - len(behind) + behind.rfind(b" ", 0, at) + 1)
    if not word or not _is_candidate(word) or line_after(text, name.end, 12).lstrip()[:3] in (b"fix", b"bug"):
        return None
    is_certain = not behind.startswith(b" for", at) and len(word.value) != 40 and word.value.count(b"-") != 4
    needed = LIKELY if is_certain and (word.quoted or name.kind != names.PASSWORD) else STRONG
    return hit(text, name, word, "prose") if accepts(name, word, needed) else None


def sole_value(text: bytes, name: Name, at: int) -> Hit | None:
    """Credentials given without a user name."""
    word = words.read(text, at)
    if word and word.value in (b"is", b"are"):
        word = words.read(text, word.after)
    if not word or not name.spelling.lower().endswith((b"creds", b"credentials")) or not _is_candidate(word):
        return None
    return hit(text, name, word, "prose") if strength(word.value) == STRONG else None


def _may_hold_value(ahead: bytes, name: Name) -> bool:
    """A quick look that spares most sentences a reading word by word."""
    ahead = ahead.partition(b"\n\n")[0].partition(b"\n- ")[0]
    shortest = 4 if name.kind in (names.PIN, names.PASSWORD) else 16 if name.kind == names.KEY else 6
    for word in ahead.split(None, _MOST_WORDS + 4):
        if word.isalpha() and word[1:].islower():
            continue
        if word[0] in b"\"'`":
            return True
        bare = word.rstrip(b".,;:")
        is_short_hash = len(bare) < 16 and not bare.isdigit() and is_hex(bare)
        is_plain = only(bare[1:], _PLAIN) and bare.count(b"-") < 2 and not bare[:1].isdigit()
        if len(bare) >= shortest and not is_short_hash and not is_plain:
            return True
    return False


def _is_candidate(word: Word) -> bool:
    return len(word.value) > 3 and (word.quoted or not (word.value.isalpha() and word.value[1:].islower()))


def _sentence(text: bytes, at: int) -> Iterator[Word]:
    """The next few words, across a wrapped line but not into the next sentence, item or paragraph."""
    for _ in range(_MOST_WORDS):
        word = words.read(text, at) or _across_line_break(text, at)
        if not word:
            return
        yield word
        at = word.after
        if text[at - 1] in b".?" and not text[at : at + 12].lstrip().startswith(
            (b"New ", b"It's ", b"It is ")
        ):
            return


def _across_line_break(text: bytes, at: int) -> Word | None:
    rest, newline, below = text[at : at + 60].partition(b"\n")
    if not newline or rest.strip() or not text[at - 1 : at + len(rest)].strip(b" \r").strip(b":").islower():
        return None
    start = below.lstrip(b" \t>")
    if start.startswith((b"- ", b"* ", b"#", b"|", b"\n", b"\r", b"```")):
        return None
    return words.read(text, at + len(rest) + 1 + len(below) - len(start))


def _needed(name: Name, word: Word, between: list[bytes], connected: bool, operator: bytes) -> int:
    """How strong this word must be, or 0 where the grammar says that it is something else."""
    is_verb = name.spelling in (b"pass", b"Pass", b"pin", b"Pin")
    if between and (between[-1] in _BEFORE_A_PLACE or (is_verb and between[0] not in (b"is", b"code"))):
        return 0
    if operator or (is_verb and not between) or name.kind == names.LOGIN:
        return STRONG
    if not between:
        if name.kind == names.PASSWORD:
            return WEAK if word.quoted and name.spelling == b"PASSWORD" else LIKELY
        return STRONG if is_hex(word.value) and (len(word.value) == 40 or b"-" in word.value) else LIKELY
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
    is_set = any(each in (b"for", b"on") or each.endswith((b"set", b"ged", b"ted")) for each in between)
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
