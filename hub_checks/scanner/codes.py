"""Recovery codes and app passwords. They pass for ids or words, so they count only after their name."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .alphabets import DIGITS, has_any
from .hits import RANK_SYNTAX, Hit
from .randomness import is_filler, is_mixed_case, word_share
from .vocabulary import COMMON, ID_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .names import Name

# Compiled on use, which most texts never come to.
_CODE = (
    rb"(?<![\w/.#@$-])(?:[A-Za-z\d]{4,6}(?:-[A-Za-z\d]{4,6}){1,11}|\d{4,6}(?: \d{4,6}){1,7}"
    rb"|[a-z]{4}(?: [a-z]{4}){3}|[A-Za-z\d]{4}(?: [A-Za-z\d]{4}){5}|[A-Za-z\d]{8,16})(?![\w/@-]|\.\w)"
)
_LEAD = rb"([^\n:=.|]{0,80}?)(?:[:=|]| is | are |(?=\r?\n))"
# Between codes stands only layout: blanks, bullets, numbers, check boxes and fences.
_LAYOUT = rb"(?:```\w{0,8}(?=\r?\n)|\[[ x]\]|\d{1,2}[.)] |[\s,;|>*`\"'~\[-]|and ){0,40}+"
_TO_NEXT_ITEM = rb"\n?[^\n]{0,80}(?=\n[ \t]{0,8}(?:[-*]|\d{1,2}[.)]) )"
_MOST_CODES = 64


def after(text: bytes, name: Name) -> Iterator[Hit]:
    lead = re.compile(_LEAD).match(text, name.end)
    if not lead or not ID_WORDS.isdisjoint(lead[1].lower().split()):
        return
    yield from listed(text, lead.end(), is_password=b"pass" in name.spelling.lower())


def listed(text: bytes, at: int, is_password: bool = False) -> Iterator[Hit]:
    for count in range(_MOST_CODES):
        layout = re.compile(_LAYOUT).match(text, at)
        code = re.compile(_CODE).match(text, layout.end() if layout else at)
        if code and _is_code(code[0], is_password):
            yield Hit("password-in-prose", RANK_SYNTAX, *code.span(), code[0])
            at = code.end()
        elif count and (remark := re.compile(_TO_NEXT_ITEM).match(text, at)):
            at = remark.end()
        else:
            return


def _is_code(value: bytes, is_password: bool) -> bool:
    groups = value.replace(b"-", b" ").split()
    bare = b"".join(groups)
    if len(set(map(len, groups))) > 1 or is_filler(bare) or not COMMON.isdisjoint(groups):
        return False
    if bare.isdigit():
        return not (len(bare) == 8 and bare.startswith(b"20"))  # A date, or a range of years.
    if len(groups) == 2 and groups[0].isalpha() and groups[0].isupper() and groups[1].isdigit():
        return False  # A ticket.
    if has_any(bare, DIGITS):
        return word_share(value) < 0.5 or (len(groups) > 1 and word_share(value) < 0.7)
    is_grouped = len(groups) > 1 + is_password and not is_mixed_case(bare)
    return is_grouped and word_share(value) <= (0.75 if len(groups) > 2 else 0)
