"""Match vendors' formats. A format is compiled only once its prefix and its length have been seen."""

from __future__ import annotations

from itertools import islice

from hub_checks.base import quick_re as re
from hub_checks.base.quick_functools import lru_cache

from . import words
from .alphabets import ALNUM, BASE64, HEX, ONLY_ALNUM, TOKEN, has_any, only
from .hits import RANK_GUESS, RANK_VENDOR, Hit, line_before
from .randomness import is_filler, is_hex, is_random, word_share
from .runs import SHORTEST
from .vendors import CLASSES, DETECTORS, EVERYDAY_PREFIXES, INFIXED, PREFIXED
from .wrapping import NEXT_LINE, further_pieces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LOWER_HEX = HEX[:16]
_REACH = 400  # How far a last field is read before the token is known to be real.
_LONGEST_INNER_FIELD = 8000
_MOST_NARROW_LINES = 12
_MOST_LINES = 200
_WIDE = 40


class Format:
    __slots__ = ("_compiled", "prefix", "rule", "shape")

    def __init__(self, rule: str, prefix: bytes, shape: str) -> None:
        self.rule = rule
        self.prefix = prefix
        self.shape = shape
        self._compiled: tuple[re.Pattern[bytes], re.Pattern[bytes]] | None = None

    def token_end(self, text: bytes, start: int) -> int:
        """Where the token that starts here ends, or 0 if it is none."""
        pattern, rest = self._compiled or self._compile()
        match = pattern.match(text, start + len(self.prefix))
        if not match or not self._is_real(match[0]):
            return 0
        more = rest.match(text, match.end())
        end = more.end() if more else match.end()
        while text[end - 1] == ord("."):
            end -= 1
        if text[end : end + 1].isalnum():
            return 0
        if self.rule in DETECTORS:
            from .detectors import confirms

            # Some of its patterns are quadratic. An overlong candidate is reported without asking.
            is_overlong = end - start > (2 * _LONGEST_INNER_FIELD if self.rule == "jwt" else _REACH)
            return end if is_overlong or confirms(DETECTORS[self.rule], text[start:end]) else 0
        return end

    def reach(self, candidate: bytes) -> int:
        """How much of the candidate has this format's shape, be it real or not."""
        pattern, rest = self._compiled or self._compile()
        match = pattern.match(candidate, len(self.prefix))
        return (rest.match(candidate, match.end()) or match).end() if match else 0

    def _is_real(self, body: bytes) -> bool:
        if self.rule == "jwt":
            body = body.rpartition(b".")[2]  # Claims may well spell out a filler word.
        if is_filler(body):
            return False
        if self.rule in DETECTORS and body.isalnum():
            return True
        return is_hex(body) or word_share(body) < 0.8 or (body.isalnum() and not body.isalpha())

    def _compile(self) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
        literal, *fields = self.shape.split("{")
        pattern, allowed = re.escape(literal), ""
        for number, field in enumerate(fields, 1):
            spec, literal = field.split("}")
            allowed = f"[{CLASSES[spec[0]]}]"
            longest = _REACH if number == len(fields) or self.rule != "jwt" else _LONGEST_INNER_FIELD
            no_way_back = "+" if literal == "." else ""
            pattern += f"{allowed}{{{spec[1:]},{longest}}}{no_way_back}{re.escape(literal)}"
        self._compiled = re.compile(pattern.encode()), re.compile(f"{allowed}+".encode())
        return self._compiled


def _index() -> dict[bytes, tuple[bytes, ...]]:
    by_head: dict[bytes, tuple[bytes, ...]] = {}
    for prefix in " ".join([row[1] for row in PREFIXED]).encode().split():
        by_head[prefix[:2]] = (*by_head.get(prefix[:2], ()), prefix)
    return by_head


@lru_cache(maxsize=None)
def _formats_beginning(head: bytes) -> list[Format]:
    return [
        Format(rule, prefix, shape)
        for rule, prefixes, shape in PREFIXED
        for prefix in prefixes.encode().split()
        if prefix.startswith(head)
    ]


_PREFIXES = _index()
_INFIXED = [(infix.encode(), Format(rule, b"", shape)) for rule, infix, shape in INFIXED]


def find(text: bytes, runs: list[tuple[int, bytes]]) -> Iterator[Hit]:
    done = 0
    for offset, run in runs:
        newline = text.rfind(b"\n", max(0, offset - 8), offset)
        follows_word = newline >= done and text[max(0, newline - 3) : newline].strip(b' \r\n,"{')
        if follows_word and (hit := _wrapped_from_previous_line(text, newline)):
            done = hit.end
            yield hit
        if only(run, _LOWER_HEX):
            continue  # A hash, the commonest run of all. No format is spelled in these alone.
        for at, formats in _candidates(run):
            if offset + at >= done and (hit := _token(text, offset + at, offset + len(run), formats)):
                done = hit.end
                yield hit


def _candidates(run: bytes) -> Iterator[tuple[int, list[Format]]]:
    """The word starts in a run at which some format could begin."""
    infixed = [format for infix, format in _INFIXED if infix in run] if _may_be_infixed(run) else []
    # Inside a base64 blob, a short prefix after a slash is chance.
    is_blob = len(run) >= 60 and only(run, BASE64)
    at = 0
    for piece in run.split(b"=") if is_blob else run.translate(ONLY_ALNUM).split(b" "):
        head = run[at : at + 2]
        if head in _PREFIXES and run.startswith(_PREFIXES[head], at):
            yield at, _formats_at(run, at)
        if infixed and (piece or not at):
            yield at + 3 * piece.startswith(b"bot"), infixed  # Telegram's URLs glue this word on.
        at += len(piece) + 1


def _may_be_infixed(run: bytes) -> bool:
    # Every mark but two has an A or a Q.
    return len(run) >= 36 and (has_any(run, b"AQ") or b"-us" in run or b".atlasv1." in run)


def _formats_at(text: bytes, at: int) -> list[Format]:
    head = text[at : at + 2]
    if not text.startswith(_PREFIXES.get(head, ()), at):
        return []
    return [format for format in _formats_beginning(head) if text.startswith(format.prefix, at)]


def _token(text: bytes, start: int, run_end: int, formats: list[Format]) -> Hit | None:
    if run_end - start >= SHORTEST and _could_be_generated(text[start : min(run_end, start + _REACH)]):
        for shape in formats:
            if end := shape.token_end(text, start):
                return _extended(text, Hit(shape.rule, RANK_VENDOR, start, end, text[start:end]), formats)
    may_be_wrapped = run_end - start < _REACH and b"\n" in text[run_end : run_end + 5]
    if may_be_wrapped and (hit := _wrapped(text, start, run_end, formats)):
        return hit
    return _in_another_shape(text, start, formats)


def _in_another_shape(text: bytes, start: int, formats: list[Format]) -> Hit | None:
    """A prefix that only its vendor uses, before something random. Shapes change, and prefixes stay."""
    prefix = max((format.prefix for format in formats), key=len)
    if len(prefix) < 4 or prefix[-1] not in b"_-.:" or prefix in EVERYDAY_PREFIXES:
        return None
    ahead = text[start + len(prefix) : start + _REACH]
    body = ahead[: len(ahead) - len(ahead.lstrip(ALNUM + b"_-"))]
    if len(body) < 20 or is_hex(body) or not is_random(body) or word_share(body) > 0.6:
        return None
    word = words.read(text, start)
    return words.hit("prefixed-token", RANK_GUESS, text, word) if word else None


def _could_be_generated(run: bytes) -> bool:
    """Spares names such as api-gateway-2 a compilation."""
    pieces = run.translate(ONLY_ALNUM).split()
    return any(len(piece) > 3 and not (piece.isalpha() and piece[1:].islower()) for piece in pieces)


def _wrapped_from_previous_line(text: bytes, newline: int) -> Hit | None:
    """A token whose first piece is too short or too plain to be a run of its own."""
    line = line_before(text, newline, 2 * SHORTEST)
    trimmed = line.rstrip(b"\r\\ ")
    piece = trimmed[len(trimmed.rstrip(TOKEN)) :].rpartition(b"=")[2]
    end = newline - len(line) + len(trimmed)
    formats = _formats_at(piece, 0)
    return _wrapped(text, end - len(piece), end, formats) if formats else None


def _wrapped(text: bytes, start: int, end: int, formats: list[Format]) -> Hit | None:
    """Join the following lines to a token that is too short, until it is whole."""
    joined = text[start:end]
    for number in range(_MOST_LINES):
        piece = re.compile(NEXT_LINE).match(text, end)
        if not piece or (len(piece[1]) > 8 and word_share(piece[1]) > 0.8):
            return None
        before, joined, end = len(joined), joined + piece[1], piece.end()
        for shape in formats:
            # After a bare prefix, the next line's word is more often a hash than the rest of a token.
            begun = before > len(shape.prefix)
            if (begun or not is_hex(piece[1])) and (length := shape.token_end(joined, 0)) > before:
                hit = Hit(shape.rule, RANK_VENDOR, start, end - len(joined) + length, joined[:length])
                return _extended(text, hit, formats)
        # Only a JWT's first parts are this long. Giving up on the rest keeps the cost per line constant.
        if number >= _MOST_NARROW_LINES and (
            not joined.startswith(b"eyJ") or len(piece[1]) < _WIDE or joined.count(b"eyJ") > 4
        ):
            break
    return None


def _extended(text: bytes, hit: Hit, formats: list[Format]) -> Hit:
    """The token with the lines that go on with it after it is long enough to match."""
    # The line may end in the middle of a further field, which only a longer format has.
    ahead = text[hit.end : hit.end + 24]
    unread = ahead[: len(ahead) - len(ahead.lstrip(TOKEN))]
    if b"\n" not in ahead[len(unread) : len(unread) + 6]:
        return hit
    if len(unread) > 1 and (longer := _wrapped(text, hit.start, hit.end + len(unread), formats)):
        return longer
    may_be_cut = any(shape.reach(hit.value[:-1]) for shape in formats)
    joined = hit.value + unread
    ends = {}  # Where in the text each length of the joined token ends.
    for piece in islice(further_pieces(text, hit.start, hit.end + len(unread), may_be_cut), _MOST_LINES):
        if _starts_another(piece[1], hit.value):
            break
        joined += piece[1]
        bare = joined.rstrip(b".")
        ends[len(bare)] = piece.end() - len(joined) + len(bare)
    for shape in formats if ends else ():
        reach = shape.reach(joined)
        length = max((length for length in ends if length <= reach), default=0)
        if length and shape.token_end(joined[:length], 0) == length:
            return Hit(shape.rule, RANK_VENDOR, hit.start, ends[length], joined[:length])
    return hit


def _starts_another(piece: bytes, token: bytes) -> bool:
    if len(piece) >= 4 and token.startswith(piece[:4]) and not piece.startswith(b"eyJ"):
        return True
    return any(
        (at == 0 and len(shape.prefix) > 3) or shape.token_end(piece, at)
        for at, formats in _candidates(piece)
        for shape in formats
    )
