"""From text to index terms. FTS4's own tokenizers cut ids short, fold no accents and find nothing in CJK."""

from __future__ import annotations

import itertools
import unicodedata

import snowballstemmer

from .stop_words import STOP_WORDS as STOP_WORDS

# FTS4's simple tokenizer splits at ASCII punctuation only, so this keeps an identifier in one piece.
JOINER = "·"
# Thai and Lao, Hangul, kana and Chinese characters.
UNSPACED = ("\u0e00\u0eff", "\u1100\u11ff", "\u3040\u30ff", "\u3400\u9fff", "\uac00\ud7af")
# These stand for the endings of C++ and C# while the other punctuation is cleared away.
ENDINGS = {"\x01": f"{JOINER}pp", "\x02": f"{JOINER}sharp"}
# Longer ones are encoded data.
MAX_NAME = 80
LETTERS_WITHOUT_MARKS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_stemmers: dict[str, snowballstemmer.stemmer] = {}


class Word:
    """One piece of text between spaces or punctuation: its stems, and itself if it is an identifier."""

    def __init__(self, parts: list[str], exact: str = "") -> None:
        self.parts = parts
        self.stems = [_stem(part) for part in parts]
        self.exact = exact


class Vocabulary(dict[str, str]):
    """What each run of non-space characters is indexed as, worked out once however often it comes."""

    def __init__(self) -> None:
        self.exact: dict[str, str] = {}
        self.humps: dict[str, str] = {}

    def __missing__(self, run: str) -> str:
        found = words(run)
        if exact := " ".join([form for word in found if word.exact for form in (word.exact, *_days(word))]):
            self.exact[run] = exact
        if not run[1:].islower() and (inner := humps(run)):
            self.humps[run] = " ".join([stem for stems in inner.values() for stem in stems])
        self[run] = stems = " ".join([stem for word in found for stem in word.stems])
        return stems

    def columns(self, text: str) -> tuple[str, str]:
        """The stems in order, then those inside camelCase names; and the identifiers."""
        runs = text.split()
        stems = [*map(self.__getitem__, runs), *filter(None, map(self.humps.get, runs))]
        return " ".join(stems), " ".join(filter(None, map(self.exact.get, runs)))


class _Spaces(dict[int, str]):
    """A table for `translate` that blanks all but letters, digits and `kept`. Hooks cannot afford `re`."""

    def __init__(self, kept: str) -> None:
        self.kept = kept

    def __missing__(self, code: int) -> str:
        self[code] = found = chr(code) if chr(code).isalnum() or chr(code) in self.kept else " "
        return found


_AROUND_PIECES, _AROUND_NAMES = _Spaces("-._+#"), _Spaces("")


def words(text: str) -> list[Word]:
    if text.isascii():
        text = text.lower()
        if (bare := text.strip(".,:;!?()[]\"'*`")).isalpha():
            return [Word([bare])]
        return _spaced_words(text)
    found = []
    for is_unspaced, letters in itertools.groupby(unicodedata.normalize("NFKC", text), _is_unspaced):
        stretch = "".join(letters)
        if is_unspaced:
            # With no spaces to go by, every pair of neighbours is a term, and so is the last character.
            found.append(Word([stretch[at : at + 2] for at in range(len(stretch))]))
        else:
            found += _spaced_words(_fold(stretch))
    return found


def humps(text: str) -> dict[str, list[str]]:
    """The stems inside each camelCase name, by the name in lower case."""
    found = {}
    for name in text.translate(_AROUND_NAMES).split():
        if name[1:].islower() or name.isupper() or name.isdecimal() or len(name) > MAX_NAME:
            continue
        capitals = itertools.compress(itertools.count(1), map(str.isupper, name[1:]))
        starts = [0, *[at for at in capitals if _starts_hump(name, at)], len(name)]
        if len(starts) > 2:
            inner = [_fold(name[start:end]) for start, end in itertools.pairwise(starts)]
            found[_fold(name)] = [_stem(part) for part in inner if part.isalnum()]
    return found


def _starts_hump(name: str, at: int) -> bool:
    """Whether a capital starts a word: the T of fetchTotals and the S of HTTPServer, not the L of URLs."""
    if not name[at - 1].isupper():
        return True
    after = name[at + 1 : at + 3]
    return len(after) == 2 and after.isalpha() and after.islower()


def _is_unspaced(letter: str) -> bool:
    return letter >= "\u0e00" and any(span[0] <= letter <= span[1] for span in UNSPACED)


def _spaced_words(text: str) -> list[Word]:
    text = text.translate(_AROUND_PIECES).replace("++", "\x01 ").replace("#", "\x02 ").replace("+", " ")
    found = []
    for chunk in text.split():
        if piece := chunk.strip("-._\x01\x02"):
            found.append(_word(piece + (ENDINGS.get(chunk[-1], "") if chunk[-2:-1].isalnum() else "")))
    return found


def _days(word: Word) -> list[str]:
    """The dates inside an identifier such as 2026-11-05T09 or backup_2026-11-05.sql, each as one."""
    parts = word.parts
    return [
        JOINER.join([year, month, day[:2]])
        for year, month, day in zip(parts, parts[1:], parts[2:], strict=False)
        if (len(year), len(month)) == (4, 2)
        and len(day) >= 2
        and (year + month + day[:2]).isdecimal()
        and (day[2:3] == "t" or (len(day) == 2 and len(parts) > 3))
    ]


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(LETTERS_WITHOUT_MARKS)
    letters = letters.replace("и\u0306", "й")  # A letter of its own, which the Russian stemmer needs.
    return "".join([letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Mc", "Cf")])


def _word(piece: str) -> Word:
    parts = piece.replace("-", " ").replace(".", " ").replace("_", " ").split()
    if parts[0][0] == "v" and parts[0][1:].isdecimal() and len(parts) > 1:
        parts[0] = parts[0][1:]
    has_digit = not "".join(parts).replace(JOINER, "").isalpha()
    is_identifier = (
        has_digit or "." in piece or "_" in piece if len(parts) > 1 else has_digit and len(piece) > 5
    )
    return Word(parts, JOINER.join(parts) if is_identifier else "")


def _stem(part: str) -> str:
    if not part.isalpha() or part[0] > "\u04ff":
        return part
    language = "russian" if part[0] >= "\u0400" else "english"
    if language not in _stemmers:
        _stemmers[language] = snowballstemmer.stemmer(language)
        _stemmers[language].maxCacheSize = 0  # Vocabulary remembers each word already.
    stem: str = _stemmers[language].stemWord(part)
    return stem
