"""From text to index terms. FTS4's own tokenizers cut ids short, fold no accents and find nothing in CJK."""

from __future__ import annotations

import re
import unicodedata

import snowballstemmer

# FTS4's simple tokenizer splits at ASCII punctuation only, so this keeps an identifier in one piece.
JOINER = "·"
STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here hers him his how
    i if in into is it its just me more most my no nor not of on once only or other our out over own s
    same she should so some such t than that the their them then there these they this those through
    to too under until up very was we were what when where which while who whom why will with would
    you your""".split()  # noqa: SIM905
)
PIECE = r"[^\W_]+(?:[-._]+[^\W_]+)*(?:\+\+|#)?"
UNSPACED = r"([\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"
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

    def __missing__(self, run: str) -> str:
        found = words(run)
        if exact := " ".join([word.exact for word in found if word.exact]):
            self.exact[run] = exact
        self[run] = stems = " ".join([stem for word in found for stem in word.stems])
        return stems

    def columns(self, text: str) -> tuple[str, str]:
        """The stems in order, and the identifiers."""
        runs = text.split()
        stems = " ".join(map(self.__getitem__, runs))
        return stems, " ".join(filter(None, map(self.exact.get, runs)))


def words(text: str) -> list[Word]:
    if text.isascii():
        text = text.lower()
        if (bare := text.strip(".,:;!?()[]\"'*`")).isalpha():
            return [Word([bare])]
        return [_word(piece) for piece in re.findall(PIECE, text)]
    found = []
    for number, stretch in enumerate(re.split(UNSPACED, unicodedata.normalize("NFKC", text))):
        if number % 2:
            # With no spaces to go by, every pair of neighbours is a term, and so is the last character.
            found.append(Word([stretch[at : at + 2] for at in range(len(stretch))]))
        else:
            found += map(_word, re.findall(PIECE, _fold(stretch)))
    return found


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(LETTERS_WITHOUT_MARKS)
    letters = letters.replace("и\u0306", "й")  # A letter of its own, which the Russian stemmer needs.
    return "".join([letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Mc", "Cf")])


def _word(piece: str) -> Word:
    piece = piece.replace("++", f"{JOINER}pp").replace("#", f"{JOINER}sharp")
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
