"""Kubernetes' objects: what a Secret holds is secret under any key, and what a SealedSecret holds is not."""

from __future__ import annotations

from bisect import bisect_left

from hub_checks.base import quick_re as re

from . import names, words
from .alphabets import BASE64, only
from .hits import RANK_SYNTAX, Hit, line_before, line_end, positions
from .payloads import base64_text
from .values import LIKELY, WEAK, is_token, strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .names import Name

_BLOCK = rb"""(?<![\w.-])(data|stringData|literals)["']?(?::| =) *+(?=[{\r\n])"""
# What says which sort of object follows, and what ends one.
_KIND = (
    rb"""\bkind["']?: *["']?(\w+)|(secret|configMap)Generator:|"kubernetes_([a-z_]+?)(?:_v1)?"|\n---|```"""
)
_ENTRY = rb"""(?<![\w.-])([\w.-]{1,253}+)["']?(?:: *+(?:[|>]-?\s{1,80}+)?| {0,40}=)"""
_SETTINGS = frozenset(
    b"""user username login email host hostname server port url uri endpoint address database db dbname name
    namespace region bucket type mode id ca crt cert pub project tenant schema driver env domain
    environment level sslmode timeout masked""".split()
)


def find(text: bytes, found: list[Name]) -> Iterator[Hit]:
    """Find the values of Kubernetes Secrets.

    `found` are the names in the text. Each way to write a Secret has one.
    """
    if any(
        name.spelling.startswith((b"secretGenerator", b"kubernetes_"))
        or b"kind" in line_before(text, name.start, 9)
        for name in found
    ):
        yield from _in_secrets(text)
    done = 0
    for name in found:
        if name.start >= done and text.startswith(b"secret generic ", name.start):
            done = line_end(text, name.end)
            yield from _literals(text, name.end, done)


def _literals(text: bytes, start: int, end: int) -> Iterator[Hit]:
    for entry in re.compile(rb"""--from-literal[= ]["']?([\w.-]{1,253})=""").finditer(text, start, end):
        if hit := _value(text, entry, is_encoded=False):
            yield hit


def without_sealed(text: bytes, hits: list[Hit]) -> list[Hit]:
    """The hits but for the ciphertexts under `encryptedData`."""
    starts: list[int] = []
    ends = [0]
    for at in positions(text, b"encryptedData") if hits else ():
        if at >= ends[-1]:
            starts.append(at)
            ends.append(_block_end(text, at))
    return [
        hit
        for hit in hits
        if hit.start >= ends[bisect_left(starts, hit.start)]
        or len(hit.value) < 40
        or not only(hit.value, BASE64)
    ]


def _in_secrets(text: bytes) -> Iterator[Hit]:
    kinds = list(re.finditer(_KIND, text))
    starts = [kind.start() for kind in kinds]
    done = 0
    for block in re.finditer(_BLOCK, text):
        if block.start() < done:
            continue
        end = _block_end(text, block.start())
        done, index = end, bisect_left(starts, end - 1)
        # kubectl sorts the fields, which puts the kind right after the data.
        follows = index < len(kinds) and starts[index] - end < 40 and kinds[index][1]
        if follows and b"apiVersion" not in text[end : starts[index]]:
            kind = kinds[index][1]
        else:
            index = bisect_left(starts, block.start())
            kind = b"".join(kinds[index - 1].groups(b"")) if index else b""
        if kind in (b"Secret", b"secret"):
            yield from _entries(text, block.end(), end, is_encoded=block[1] == b"data")


def _block_end(text: bytes, key: int) -> int:
    """Where the mapping under the key at this offset ends, in YAML or in JSON."""
    if b"{" in text[key : key + 20].partition(b"\n")[0]:
        closing = re.compile(rb"""["'\s]\}|\Z""").search(text, key)
    else:
        depth = len(line_before(text, key, 80))
        closing = re.compile(rb"\n(?![ \t>]{%d}|[ \t>]{%d}- |\r?\n)|\Z" % (depth + 1, depth)).search(
            text, key
        )
    return closing.end() if closing else len(text)


def _entries(text: bytes, start: int, end: int, is_encoded: bool) -> Iterator[Hit]:
    while entry := re.compile(_ENTRY).search(text, start, end):
        word = words.read(text, entry.end())
        is_key = word and text.startswith(b":", word.end)  # Of a file that the Secret holds.
        start = word.after if word and not is_key else entry.end()
        if not is_key and (hit := _value(text, entry, is_encoded)):
            yield hit


def _value(text: bytes, entry: re.Match[bytes], is_encoded: bool) -> Hit | None:
    word = words.read(text, entry.end())
    if not word:
        return None
    plain = base64_text(word.value).strip() if is_encoded else b""
    if not _SETTINGS.isdisjoint(names.split(entry[1])[-1:]):
        is_secret = _is_more_than_a_setting(plain or word.value)
    else:
        is_secret = strength(plain) >= WEAK if plain else is_token(word.value) or strength(word.value) >= WEAK
    return words.hit("kubernetes-secret", RANK_SYNTAX, text, word) if is_secret else None


def _is_more_than_a_setting(value: bytes) -> bool:
    """An address with a token in its path, or a word with symbols that no host, name or mail address has."""
    if value.startswith((b"http://", b"https://")):
        return any(part.isalnum() and is_token(part) for part in re.split(rb"[/?&=]", value[:500])[3:])
    is_one_word = re.fullmatch(rb"\w+[!@#$%^&*][\w!@#$%^&*]*", value[:100], re.ASCII)
    return bool(is_one_word) and strength(value) >= LIKELY
