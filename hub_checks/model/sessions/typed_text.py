"""Making an agent's words fit to sync: no secret, no path of this machine, nothing that was typed."""

import collections
import re
import string
from collections.abc import Iterator

from hub_checks.base.hub import Hub
from hub_checks.model.notes.markdown import plain
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import mask

from . import random_words
from .short_paths import ShortPaths

GAP = "[…]"
# This many words in a row are a quotation. Fewer are how anyone would name the same thing.
QUOTED_WORDS = 4
# Among all that was typed to other sessions, a run of four would turn up by chance.
QUOTED_FROM_OTHERS = 8
# In scripts that have no spaces, each character is a word. A path or a dotted name is one.
UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:[./][^\W_{UNSPACED}]+)*")
WORD_BREAK = re.compile(rf"[\s{UNSPACED}]")
# The words that a branch or a file is named with, as in fix/CloseTheOffice.
NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
# How a command line writes a space, a quote or a new line.
ESCAPE = re.compile(r"\\[ntr]|%2[0-2C7]|%0A")


class TypedText:
    """What a person typed to a session, and to `others`, which its agent may have looked up.

    `roots` are the folders whose paths are shown from their top.
    """

    def __init__(self, hub: Hub, prompts: list[str], roots: list[str], others: str = "") -> None:
        self.allowed, self.paths, self.others = AllowList(hub), ShortPaths(roots), others.casefold()
        self.quotes = _hashed_runs(WORD.findall(self.others), QUOTED_FROM_OTHERS)
        # A branch or a file outlives the session that named it after its prompt.
        spaced = [word.strip(string.punctuation) for word in self.others.split()]
        self.quotes_in_names = _hashed_runs(spaced, QUOTED_WORDS)
        self.random: set[str] = set()
        for prompt in dict.fromkeys(map(plain, prompts)):
            self.quotes.update(map(hash, _quotable(self.paths.in_text(prompt))))
            self.random.update(word.lower() for word in random_words.in_prompt(prompt))

    def removed_from(self, text: str) -> str:
        """The text masked, with short paths, and with a gap for each quotation and random-looking word."""
        text = self.paths.in_text(mask(plain(text), self.allowed)[0])
        spans = [*_quoted(list(_words(text)), self.quotes)]
        for name in re.finditer(r"\S+", text):
            if len(parts := list(NAME_PART.finditer(text, *name.span()))) >= QUOTED_WORDS:
                spans += [*_quoted(parts, self.quotes), *_quoted(parts, self.quotes_in_names)]
        return self._without_random_words(_with_gaps(text, spans))

    def _without_random_words(self, text: str) -> str:
        lowered, typed = text.lower(), "\n".join(self.random)
        found = {word for word in self.random if word in lowered}
        for piece in filter(random_words.looks_random, set(random_words.PIECE.findall(text))):
            may_be_a_name = piece.isalpha() and len(piece) < random_words.SHORTEST_SPELT
            # An agent often repeats only the start of a long one.
            if piece.casefold() in typed or (not may_be_a_name and piece.casefold() in self.others):
                found.add(piece)
        for word in sorted(found, key=len, reverse=True):
            text = re.sub(re.escape(word), GAP, text, flags=re.IGNORECASE)
        return text


def _hashed_runs(words: list[str], size: int) -> set[int]:
    """Only the hash of each run of words is kept, since a pasted log has very many."""
    return set(map(hash, zip(*(words[at:] for at in range(size)), strict=False)))


def _quoted(found: list[re.Match[str]], quotes: set[int]) -> Iterator[tuple[int, int]]:
    """Where each run of these words that is a quotation starts and ends."""
    words = [word[0].casefold() for word in found]
    for size in (*range(1, QUOTED_WORDS + 1), QUOTED_FROM_OTHERS):
        for at in range(len(words) - size + 1):
            if hash(tuple(words[at : at + size])) in quotes:
                yield found[at].start(), found[at + size - 1].end()


def _with_gaps(text: str, spans: list[tuple[int, int]]) -> str:
    """The text without the spans. Those with no word between them make one gap."""
    pieces: list[str] = []
    kept_from = 0
    for start, end in sorted(spans):
        if not pieces or any(_words(text[kept_from:start])):
            pieces += [text[kept_from:start], GAP]
        kept_from = max(kept_from, end)
    return "".join([*pieces, text[kept_from:]])


def _words(text: str) -> Iterator[re.Match[str]]:
    return WORD.finditer(ESCAPE.sub(lambda escape: " " * len(escape[0]), text))


def _quotable(prompt: str) -> Iterator[tuple[str, ...]]:
    """Every run of words that would quote the prompt, and all of a prompt that is shorter than one."""
    is_brief = len(prompt.split(maxsplit=3)) <= 3
    run: collections.deque[re.Match[str]] = collections.deque(maxlen=QUOTED_WORDS)
    for word in _words(prompt):
        run.append(word)
        # Not the parts of one long name, such as test_retry_after_timeout.
        if len(run) == QUOTED_WORDS and (
            is_brief or len(WORD_BREAK.findall(prompt, run[0].start(), word.end())) > 1
        ):
            yield tuple(part[0].casefold() for part in run)
    if len(run) < QUOTED_WORDS and (len(run) > 1 or len(prompt.strip()) > len("continue")):
        yield tuple(part[0].casefold() for part in run)
