"""Finding what an edit wrote in a file, however that has been formatted since.

Texts are compared as words and operators, without the spaces, quotes, commas and brackets that formatters
change. Each of those tokens is spelled as one character, so that a string's own search does the work.
"""

import bisect
import difflib
import functools
import itertools
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(r"\w+|\(\)|[^\w\s,;'\"`()\\]")
MASK = re.compile(r"\[masked: [^\]\n]*\]")
# A line that a file has more often says nothing of its place. Its neighbours may still take it along.
MOST_OCCURRENCES = 30
MOST_REPLACEMENTS = 1000
# Fewer characters than this often agree by chance.
HINT = 12
# How many tokens around a line must be as they were, for it to count as only reformatted.
SURROUNDINGS = 6


class Alphabet:
    """The character for each token. Texts can be compared only if they share one."""

    def __init__(self) -> None:
        self.letters: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        # A file's versions share most of their lines.
        self.spell = functools.cache(self._spell)

    def _spell(self, line: str) -> str:
        return "".join([self.letters.get(token) or self._add(token) for token in TOKEN.findall(line)])

    def size(self, spelled: str) -> int:
        """How many characters of the real text these tokens have."""
        return sum(map(self.sizes.__getitem__, spelled))

    def _add(self, token: str) -> str:
        letter = self.letters[token] = chr(len(self.letters) % sys.maxunicode + 1)
        self.sizes[letter] = len(token)
        return letter


class Text:
    """A text as tokens. Its lines are counted from 0, as git splits them."""

    def __init__(self, text: str, alphabet: Alphabet) -> None:
        self.alphabet, self.lines = alphabet, text.split("\n")
        self.spelled = list(map(alphabet.spell, self.lines))
        self.tokens = "".join(self.spelled)
        # Where each line starts among the tokens, and where the last one ends.
        self.starts = [0, *itertools.accumulate(map(len, self.spelled))]

    def line_at(self, token: int) -> int:
        return bisect.bisect_right(self.starts, token) - 1

    def find_all(self, tokens: str, most: int) -> list[int]:
        """Where a run of tokens starts. Going by its rarest token keeps the search of a long file quick."""
        offset = min(range(len(tokens)), key=lambda at: len(self._places.get(tokens[at], ())))
        starts = (place - offset for place in self._places.get(tokens[offset], ()) if place >= offset)
        return list(itertools.islice((at for at in starts if self.tokens.startswith(tokens, at)), most))

    @functools.cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, token in enumerate(self.tokens):
            places.setdefault(token, []).append(at)
        return places


class Match(NamedTuple):
    """Evidence that an edit wrote a line of a file."""

    line: int
    # How many characters agree, in one run around the line.
    size: int
    # Whether that run is all that the edit wrote.
    is_whole_edit: bool
    # Whether the edit fits as well somewhere else, or explains only a part of the line.
    is_doubtful: bool


def matches(added: str, removed: str, after: Text, before: Text) -> Iterator[Match]:
    """The lines of `after` that an edit wrote. Those that it only repeated as context are left out."""
    new, old = (Text(MASK.sub("\n\ufffc\n", text), after.alphabet) for text in (added, removed))
    own = _own_lines(new, old)
    if own and (everywhere := list(_replaced_everywhere(new, old, own, after, before))):
        yield from everywhere
        return
    reached = 0
    for anchor in own:
        if anchor < reached or not (runs := _best_runs(new, anchor, after)):
            continue
        for first, end, shift in runs:
            run = new.tokens[new.starts[first] : new.starts[end]]
            size, start = after.alphabet.size(run), new.starts[first] + shift
            for index in own[bisect.bisect_left(own, first) : bisect.bisect_left(own, end)]:
                for line in _lines_of(new, index, after, shift):
                    head = after.tokens[after.starts[line] : start]
                    tail = after.tokens[start + len(run) : after.starts[line + 1]]
                    # The rest of the line must have been there before, around what the edit replaced.
                    is_explained = not (head or tail) or (
                        run == new.tokens and bool(old.tokens) and head + old.tokens + tail in before.tokens
                    )
                    yield Match(line, size, run == new.tokens, len(runs) > 1 or not is_explained)
        reached = runs[0][1]


def line_before(line: int, after: Text, before: Text) -> int | None:
    """Where a line stood in the earlier text, if only its formatting has changed."""
    if line >= len(after.lines):
        return None
    start, end = after.starts[line], after.starts[line + 1]
    low, high = max(start - SURROUNDINGS, 0), end + SURROUNDINGS
    window = after.tokens[low:high]
    if start == end or len(found := before.find_all(window, 2)) != 1 or len(after.find_all(window, 2)) != 1:
        return None
    # At either end of the file, nothing beside the line would show that a part of it was cut off.
    if (not start and found[0]) or (end == len(after.tokens) and not before.tokens.endswith(window)):
        return None
    return before.line_at(found[0] + start - low)


def has_words(line: str) -> bool:
    """Whether there is something to find a line by, as there is not for a blank one or a lone bracket."""
    return any(map(str.isalnum, line))


def squeezed(text: str) -> list[str]:
    """A text's lines without their spaces."""
    return ["".join(line.split()) for line in text.split("\n")]


def _own_lines(new: Text, old: Text) -> list[int]:
    matcher = difflib.SequenceMatcher(None, squeezed("\n".join(old.lines)), squeezed("\n".join(new.lines)))
    kept = {line for _, start, count in matcher.get_matching_blocks() for line in range(start, start + count)}
    return [line for line, tokens in enumerate(new.spelled) if tokens and line not in kept]


def _replaced_everywhere(new: Text, old: Text, own: list[int], after: Text, before: Text) -> Iterator[Match]:
    """The lines of an edit that replaced each occurrence of a text, as a renaming does."""
    count = after.tokens.count(new.tokens)
    if count < 2 or not old.tokens or after.tokens.count(old.tokens) != count * new.tokens.count(old.tokens):
        return
    size = after.alphabet.size(new.tokens)
    for start in after.find_all(new.tokens, MOST_REPLACEMENTS):
        end = start + len(new.tokens)
        low, high = after.starts[after.line_at(start)], after.starts[after.line_at(end - 1) + 1]
        undone = after.tokens[max(low - 1, 0) : high + 1].replace(new.tokens, old.tokens)
        if (is_explained := bool(before.find_all(undone, 1))) or size >= HINT:
            for index in own:
                for line in _lines_of(new, index, after, start):
                    yield Match(line, size, True, not is_explained or size < HINT)


def _lines_of(new: Text, index: int, after: Text, shift: int) -> set[int]:
    """The lines of the file that hold a line of the edit."""
    return {after.line_at(at + shift) for at in range(new.starts[index], new.starts[index + 1])}


def _best_runs(new: Text, anchor: int, after: Text) -> list[tuple[int, int, int]]:
    """The longest runs of whole lines around `anchor` that the file has: first line, end, and shift."""
    places = after.find_all(new.spelled[anchor], MOST_OCCURRENCES + 1)
    runs = []
    for place in places if len(places) <= MOST_OCCURRENCES else ():
        shift, first, end = place - new.starts[anchor], anchor, anchor + 1
        while first and _fits(new, first - 1, after, shift):
            first -= 1
        while end < len(new.lines) and _fits(new, end, after, shift):
            end += 1
        runs.append((first, end, shift))
    ranks = [_rank(after, new.starts[first] + shift, new.starts[end] + shift) for first, end, shift in runs]
    return [run for run, rank in zip(runs, ranks, strict=True) if rank == max(ranks)]


def _fits(new: Text, line: int, after: Text, shift: int) -> bool:
    return (at := new.starts[line] + shift) >= 0 and after.tokens.startswith(new.spelled[line], at)


def _rank(text: Text, start: int, end: int) -> tuple[int, int]:
    """Of runs of one length, the better starts and ends where the file's lines do."""
    return end - start, sum(text.starts[text.line_at(token)] == token for token in (start, end))
