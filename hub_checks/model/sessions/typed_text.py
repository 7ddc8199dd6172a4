"""Making an agent's words fit to sync: no secret, no path of this machine, nothing that was typed."""

import os
import re
from collections.abc import Iterator

from hub_checks.base.hub import Hub
from hub_checks.model.notes.markdown import plain
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.randomness import is_random, word_share
from hub_checks.scanner.scan import mask, scan

GAP = "[…]"
# This many words in a row are a quotation. Fewer are how anyone would name the same thing.
QUOTED_WORDS = 4
SHORTEST_RANDOM = 6
# In scripts that have no spaces, each character is a word. A path or a dotted name is one.
UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:[./][^\W_{UNSPACED}]+)*")
WORD_BREAK = re.compile(rf"[\s{UNSPACED}]")
# How a command line writes a space, a quote or a new line.
ESCAPE = re.compile(r"\\[ntr]|%2[0-2C7]|%0A")
UNBROKEN, PIECE = re.compile(r"[!#-&*+\--_a-~]+"), re.compile(r"[A-Za-z0-9]+")
LETTER_BY_DIGIT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
CAMEL_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
WORD_START = re.compile(r"(?:s?[cptk]?[hlr]?|[bfgd][lr]?|s[mnqw]|t[hw]r?|w[hr]?|[jmnqvyz])[aeiouy]")
SHORT_WORDS = (
    "as",
    "at",
    "by",
    "cmd",
    "ctx",
    "db",
    "do",
    "id",
    "if",
    "in",
    "is",
    "no",
    "of",
    "on",
    "or",
    "to",
    "up",
)
ABSOLUTE = re.compile(
    r"(?:file://|(?<![\w.~/…*}\])>-])|(?<=\s-[A-Za-z])|(?<=>))(~|/[\w.-]+)((?:/[^\s/'\"`:;,()|&<>]+)+)"
)
# Besides this machine's own, since a transcript may be older than a folder or come through a mount.
TOP_FOLDERS = ("~", "/Users", "/home", "/private", "/Volumes", "/tmp", "/var", "/mnt")


class TypedText:
    """What a person typed in one session. `roots` are the folders whose paths are shown from their top."""

    def __init__(self, hub: Hub, prompts: list[str], roots: list[str]) -> None:
        self.allowed = AllowList(hub)
        self.roots = _root_patterns(roots)
        self.quotes: set[tuple[str, ...]] = set()
        self.random: set[str] = set()
        for prompt in dict.fromkeys(map(plain, prompts)):
            self.quotes.update(_quotable(self._without_paths(prompt)))
            self.random.update(word.lower() for word in _random_words(prompt))

    def removed_from(self, text: str) -> str:
        """The text masked, with short paths, and with a gap for each quotation and random-looking word."""
        text = self._without_paths(mask(plain(text), self.allowed)[0])
        return self._without_random_words(self._without_quotes(text))

    def _without_paths(self, text: str) -> str:
        for pattern, inside, itself in self.roots:
            text = re.sub(f"{pattern}/(?=[^\\s'\"])", inside, text)
            text = re.sub(f"{pattern}(?![\\w-]|\\.\\w)", itself, text)
        return ABSOLUTE.sub(_last_part, text)

    def _without_quotes(self, text: str) -> str:
        found = _words(text)
        words = [word[0].casefold() for word in found]
        is_quoted = [False] * len(words)
        for size in range(1, QUOTED_WORDS + 1):
            for at in range(len(words) - size + 1):
                if tuple(words[at : at + size]) in self.quotes:
                    is_quoted[at : at + size] = [True] * size
        pieces, kept_from = [], 0
        for at, word in enumerate(found):
            if is_quoted[at]:
                if not (at and is_quoted[at - 1]):
                    pieces += [text[kept_from : word.start()], GAP]
                kept_from = word.end()
        return "".join([*pieces, text[kept_from:]])

    def _without_random_words(self, text: str) -> str:
        lowered, typed = text.lower(), "\n".join(self.random)
        # An agent often repeats only the start of a long one.
        parts = {piece for piece in PIECE.findall(text) if _is_random_piece(piece) and piece.lower() in typed}
        whole = {word for word in self.random if word in lowered}
        for word in sorted(parts | whole, key=len, reverse=True):
            text = re.sub(re.escape(word), GAP, text, flags=re.IGNORECASE)
        return text


def _root_patterns(roots: list[str]) -> list[tuple[str, str, str]]:
    """For each root, longest first: its pattern, and what stands for it in a path and alone."""
    short: dict[str, tuple[str, str]] = {os.path.expanduser("~"): ("~/", "~")} | dict.fromkeys(
        roots, ("", ".")
    )
    short |= {os.path.realpath(root): names for root, names in short.items()}
    # A shell may have escaped any sign in it.
    return [
        (r"(?<![\w.])" + "".join(c if c.isalnum() else rf"\\?{re.escape(c)}" for c in root), *short[root])
        for root in sorted(short, key=len, reverse=True)
        if len(root) > 1
    ]


def _last_part(path: re.Match[str]) -> str:
    """A path of this machine by its last part. A route such as /api/users stays."""
    top, rest = path[1], path[2]
    if top == "/dev" or not (top in TOP_FOLDERS or os.path.isdir(top)):
        return path[0]
    is_a_home = top in ("/Users", "/home") and rest.count("/") == 1
    return "~" if is_a_home else f"…/{os.path.basename(rest)}"


def _words(text: str) -> list[re.Match[str]]:
    return list(WORD.finditer(ESCAPE.sub(lambda escape: " " * len(escape[0]), text)))


def _quotable(prompt: str) -> Iterator[tuple[str, ...]]:
    """Every run of words that would quote the prompt, and all of a prompt that is shorter than one."""
    found = _words(prompt)
    words = [word[0].casefold() for word in found]
    if len(words) < QUOTED_WORDS and (len(words) > 1 or len(prompt.strip()) > len("continue")):
        yield tuple(words)
    is_brief = len(prompt.split(maxsplit=3)) <= 3
    for at in range(len(words) - QUOTED_WORDS + 1):
        span = prompt[found[at].start() : found[at + QUOTED_WORDS - 1].end()]
        # Not the parts of one long name, such as test_retry_after_timeout.
        if is_brief or len(WORD_BREAK.findall(span)) > 1:
            yield tuple(words[at : at + QUOTED_WORDS])


def _random_words(prompt: str) -> Iterator[str]:
    """What may be a secret when it is repeated alone, with none of the words that announced it."""
    data = prompt.encode(errors="replace")
    for finding in scan(data):
        if finding.end - finding.start > 3:
            yield data[finding.start : finding.end].decode(errors="replace")
    for word in {word.strip(".:?[]{}<>*") for word in UNBROKEN.findall(prompt)}:
        changes = len(LETTER_BY_DIGIT.findall(word))
        has_signs = not set("!#$%&*+@^~").isdisjoint(word.rstrip("!"))
        if len(word) >= 8 and "/" not in word and (changes > 2 or (changes and has_signs)):
            yield word
        yield from filter(_is_random_piece, PIECE.findall(word))


def _is_random_piece(piece: str) -> bool:
    """Whether little of it reads as words. A wrong guess costs only a word, so it guesses freely."""
    if len(piece) < SHORTEST_RANDOM or re.fullmatch(r"(?=.*[aeiouy])[A-Za-z][a-z]{1,6}\d{0,3}", piece):
        return False
    parts = CAMEL_PART.findall(piece)
    words = [part for part in parts if _is_a_word(part)]
    if not piece.isalpha():
        # Words with a short number at their end, as in decodeBase64, are a name.
        return not (words == parts[:-1] and words and len(parts[-1]) <= 3) or is_random(piece.encode())
    # A name may have one acronym, as in parseHTTPHeader.
    acronyms = [part for part in parts if part.isupper() and 1 < len(part) < 6 and part not in words][:1]
    return not words or len("".join([*words, *acronyms])) < 0.8 * len(piece)


def _is_a_word(part: str) -> bool:
    word = part.lower()
    return word in SHORT_WORDS or bool(WORD_START.match(word) and word_share(word.encode()) == 1)
