"""Values that a label announces from afar: a file's name, front matter, a heading or a link's text."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import codes, names, words
from .alphabets import has_any
from .fields import accepts, hit
from .hits import line_after, line_before, line_end
from .logins import pair_after
from .prose import BEFORE_A_PLACE, MAY_BE
from .randomness import is_hex, is_mixed_case, word_share
from .values import FAINT, LIKELY, STRONG
from .vocabulary import CONNECTORS, ID_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .hits import Hit
    from .names import Name
    from .words import Word

_LONGEST_LABEL = 300
_NEAR = 400  # How far a label reaches with its full weight.
_NAMING_FIELDS = (b"name:", b"title:", b"description:", b"summary:", b"alias", b"tags:", b"type:", b"- ")
_LAYOUT = b" \t\r\n>*+-#|`~_\"'"
_BEFORE_OTHER_THINGS = frozenset((*BEFORE_A_PLACE, *b"user username host hostname names masked".split()))
_VARIANTS = frozenset(
    b"value description current new old prod production staging stage dev uat replica".split()
)
_NESTED_KEY = rb"\n {1,40}[a-z_]{1,40}:\r?\n"  # What looked like a heading was a comment in YAML.
_WORD = rb"[^\s|]{4,}"
# What documentation is full of, and has the letters, digits and symbols of a password.
_NOTATION = (
    rb"@?[a-z][a-z./_-]*@[v~^]?\d+(?:\.[\dx]+){1,2}"  # A package at a version.
    rb"|[v~^<>=]{0,2}\d+(?:\.[\dx]+){2}(?:-[a-z]+[.\d]*)?|(?:alpha|beta|rc)\.\d+"  # A version or a range.
    rb"|(?:(?:Ctrl|Alt|Shift|Cmd|Meta|Option)\+)+(?:\w|F\d+|[A-Z][a-z]+)"  # A shortcut.
    rb"|!\[[A-Za-z]+|[A-Za-z]+\]\(#[\w()!-]+"  # The start of a picture, or the end of a link to a heading.
)


def find(text: bytes, found: list[Name], given: list[Name]) -> Iterator[Hit]:
    """Find the values under labels.

    `found` are the names in the text, and `given` are those in labels from outside it.
    """
    body = _body_start(text)
    of_whole = given + [
        name for name in found if name.start < body and _line_up_to(text, name).startswith(_NAMING_FIELDS)
    ]
    for name in {name.kind: name for name in sorted(of_whole, key=lambda name: name.exact)}.values():
        yield from _values(text, 0, body, name, LIKELY)
        yield from _values(text, body, len(text), name, FAINT)
    done: dict[str, int] = {}
    for name in _on_marked_lines(text, found):
        if name.start >= done.get(name.kind, body) and (span := _labelled_span(text, name)):
            done[name.kind] = span[1]
            yield from _values(text, *span, name, LIKELY)


def _on_marked_lines(text: bytes, found: list[Name]) -> Iterator[Name]:
    """Spares the names in plain sentences a closer look."""
    end, is_marked = -1, False
    for name in found:
        if name.start > end:
            start, end = text.rfind(b"\n", 0, name.start) + 1, line_end(text, name.start)
            is_marked = (
                text[start : start + 40].lstrip(b" \t>").startswith((b"#", b"**", b"__", b"$ ", b"% ", b"<"))
                or text.find(b"]", start, end) > 0
                or text.startswith((b"\n===", b"\n---"), end)
            )
        if is_marked:
            yield name


def _body_start(text: bytes) -> int:
    closing = text.find(b"\n---", 3, 8000) if text.startswith((b"---\n", b"---\r")) else -1
    return line_end(text, closing + 1) if closing > 0 else 0


def _line_up_to(text: bytes, name: Name) -> bytes:
    return line_before(text, name.start, _LONGEST_LABEL).lstrip(b" \t>")


def _labelled_span(text: bytes, name: Name) -> tuple[int, int] | None:
    """What a name labels: the rest of the line after a link, a command's output, or a heading's section."""
    before, rest = _line_up_to(text, name), line_after(text, name.end, 100)
    end = name.end + len(rest)
    if b"]" in rest and before.rfind(b"[") > before.rfind(b"]"):
        after = rest.index(b"]")
        if rest.startswith((b"](", b"]]"), after):
            return name.end + max(after + 2, rest.find(b")", after) + 1), line_end(text, end)
    if rest.startswith(b")") and b"](" in before and b":" not in before.rpartition(b"](")[2]:
        return name.end + 1, line_end(text, end)
    if before.startswith((b"$ ", b"% ")):
        output = line_after(text, end + 1, _NEAR) if text.startswith(b"\n", end) else b""
        return (end, end + 1 + len(output)) if len(output.split()) == 1 else None
    if len(before) + len(rest) > 80:
        return None
    if before.startswith(b"#") and before.lstrip(b"#").startswith(b" "):
        if b"/" in before.rpartition(b" ")[2] and "·".encode() in before:
            # A journal entry's folder, which like any folder labels only a lone word.
            entry_end = _section_end(text, end, 6)
            return (end, entry_end) if len(text[end:entry_end].strip(_LAYOUT).split(None, 1)) == 1 else None
        return end, _section_end(text, end, len(before) - len(before.lstrip(b"#")))
    is_title = before.startswith((b"**", b"__")) and rest.rstrip(b":\r ").endswith((b"**", b"__"))
    is_underlined = text.startswith((b"\n===", b"\n---"), end) and b":" not in before + rest
    if is_title or is_underlined or b"<summary>" in before:
        return end, end + _section_end(text[end : end + _NEAR], 0, 6)
    return None


def _section_end(text: bytes, at: int, level: int) -> int:
    following = re.compile(rb"\n#{1,%d} |\n(?=[^\n|]{1,80}\n(?:===|---))" % level).search(text, at)
    return following.start() if following else len(text)


def _values(text: bytes, start: int, end: int, label: Name, lone: int) -> Iterator[Hit]:
    """Find the values that one label covers.

    `lone` is the strength that a value needs if it is all that the label labels.
    """
    content = text[start:end].strip(_LAYOUT) if end - start < _NEAR else b""
    is_lone = len(content.split()) == 1
    name = _as_name(label, is_lone)
    least = STRONG if label.given_alone().kind == names.LOGIN else lone
    is_phrase = content.islower() and content.replace(b" ", b"").isalpha()
    if is_lone or is_phrase:
        at = text.index(content, start)
        whole = words.read(text, at) if is_lone else words.Word(at, content, at + len(content))
        if whole and accepts(name, whole, least if is_lone else max(least, LIKELY)):
            yield hit(text, name, whole, "note")
    else:
        yield from _among_words(text, start, end, name, least)
    if name.kind == names.PASSWORD and (pair := pair_after(text, start + _leading_layout(text, start))):
        yield pair
    if name.kind == names.PASSWORD and name.spelling.lower().endswith(b"codes"):
        yield from codes.listed(text, start)


def _among_words(text: bytes, start: int, end: int, name: Name, least: int) -> Iterator[Hit]:
    nested = re.compile(_NESTED_KEY).search(text, start, start + _NEAR)
    near = nested.start() if nested else start + _NEAR
    for match in re.compile(_WORD).finditer(text, start, end):
        word = words.read(text, match.start()) if MAY_BE[name.kind](match[0][:_LONGEST_LABEL]) else None
        if not word:
            continue
        needed = _needed(text, word, name, word.start < near)
        if needed and accepts(name, word, max(needed, least)):
            yield hit(text, name, word, "note")


def _as_name(label: Name, is_lone: bool) -> Name:
    """Under a label, a login is its password, and a key that stands alone is no hash."""
    kind = {names.LOGIN: names.PASSWORD, names.KEY: names.TOKEN if is_lone else names.KEY}.get(label.kind)
    return names.Name(label.start, label.spelling, kind or label.kind, label.exact, vendor=True)


def _leading_layout(text: bytes, at: int) -> int:
    ahead = text[at : at + 40]
    return len(ahead) - len(ahead.lstrip(_LAYOUT))


def _needed(text: bytes, word: Word, label: Name, is_near: bool) -> int:
    """How strong this word must be, or 0 where its line says that it is something else."""
    lead = line_before(text, word.start, 80).rstrip(_LAYOUT)
    before = [part for raw in lead.split()[-3:] for part in names.split(raw)]
    if not ID_WORDS.isdisjoint(before) or not _BEFORE_OTHER_THINGS.isdisjoint(before[-1:]):
        return 0
    if word.value.startswith((b".", b"AAAA")) or text.startswith(b":", word.end):
        return 0
    if re.fullmatch(_NOTATION, word.value):
        return 0
    is_last = not line_after(text, word.after, 20).strip(_LAYOUT)
    if word.value.isalpha() and len(names.split(word.value)) * 5 < len(word.value) and not is_last:
        return 0  # Words in a sentence, or a name in code.
    is_offered = _is_offered(lead, before, label)
    if is_hex(word.value) and not word.value.isdigit():
        is_id = len(word.value) in (40, 64) or b"-" in word.value
        return LIKELY if is_near and is_offered and not is_id else 0
    is_name = has_any(word.value, b"-/") or word.value.isalpha()
    has_symbol = has_any(word.value, b"!#%&*@^")
    if (
        is_near
        and not is_name
        and ((is_offered and (is_last or lead)) or (has_symbol and is_mixed_case(word.value)))
    ):
        return LIKELY
    is_generated = word_share(word.value) < 0.6 and not has_any(word.value, b":-")
    is_in_place = is_offered and (is_near or (is_last and word.value.isalnum()))
    is_near = is_near and not label.spelling.lower().endswith((b"login", b"auth"))  # Topics, mostly.
    is_set_off = is_near and (word.quoted or (is_last and not lead.endswith((b":", b"="))))
    return STRONG if is_generated or has_symbol or is_in_place or is_set_off else 0


def _is_offered(lead: bytes, before: list[bytes], label: Name) -> bool:
    """Whether what leads up to a word presents it as the thing labelled, and not as a field of its own."""
    if not lead.endswith((b":", b"=")):
        return not lead or not (CONNECTORS.isdisjoint(before[-1:]) and _VARIANTS.isdisjoint(before[-1:]))
    is_list = label.spelling.endswith(b"s") and b"_" not in lead
    return is_list or not _VARIANTS.isdisjoint(before[-1:])
