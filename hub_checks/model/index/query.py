"""From any text to the terms to look for. Nothing that was typed reaches FTS4 as syntax."""

from __future__ import annotations

import time

from . import dates, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

MAX_CHARACTERS = 10_000
MAX_TERMS = 40
SHORT_HASH = 7
WORD, PAIR, IDENTIFIER = "word", "pair", "identifier"
HEX = frozenset("0123456789abcdef")
# What people add to a day when they ask for all of it.
OF_ANY_DAY = frozenset("happen happened done work worked going went journal entry entries notes show".split())  # noqa: SIM905


class Term:
    def __init__(self, kind: str, tokens: list[str], count: int, is_prefix: bool = False) -> None:
        self.kind = kind
        self.tokens = tokens
        # At most this many passages have it.
        self.count = count
        self.is_prefix = is_prefix
        text = " ".join(tokens) + ("*" if is_prefix else "")
        self.expression = f"exact:{text}" if kind == IDENTIFIER else f'"{text}"'


class Query:
    def __init__(self, db: sqlite3.Connection, text: str) -> None:
        self.period = dates.in_question(text, time.time() + time.localtime().tm_gmtoff)
        if self.period and self.period.words:
            # A note that says "yesterday" means another day.
            text = " ".join(run for at, run in enumerate(text.split()) if at not in self.period.words)
        self.db, self.text, self.words, self.humps = db, text, terms.words(text), terms.humps(text)
        self.counts: dict[str, int] = {}
        self._idle = terms.STOP_WORDS if self.has_content() else frozenset()
        if self.period:
            self._idle = terms.STOP_WORDS | OF_ANY_DAY
        found = self._terms(skip=self._idle)
        found += self._day_terms()
        present = {term.expression: term for term in found if term.count}
        # Rarest first, which is also most telling first.
        self.terms = sorted(present.values(), key=lambda term: (term.kind == PAIR, term.count))[:MAX_TERMS]

    def is_only_identifiers(self) -> bool:
        return all(word.exact for word in self.words)

    def is_only_a_date(self) -> bool:
        """Whether it names a time and asks nothing else."""
        return bool(self.period) and not self.beside_date()

    def beside_date(self) -> set[str]:
        """The telling stems, without those that may be part of the date that it names."""
        months = [name[:size] for name in dates.MONTHS for size in (3, 4, None)]
        return {
            stem
            for part, stem in self.telling().items()
            if not (self.period and (part in months or part[0].isdecimal()))
        }

    def telling(self) -> dict[str, str]:
        """The stem of each word that says what is wanted."""
        stems = {part: stem for word in self.words for part, stem in zip(word.parts, word.stems, strict=True)}
        return {part: stem for part, stem in stems.items() if part not in self._idle}

    def count(self, token: str, is_prefix: bool = False) -> int:
        key = f"{token}*" if is_prefix else token
        if key not in self.counts:
            sql = "SELECT total(documents) FROM terms WHERE col = '*' AND term BETWEEN ? AND ?"
            last = token + "\uffff" if is_prefix else token
            self.counts[key] = int(self.db.execute(sql, (token, last)).fetchone()[0])
        return self.counts[key]

    def has_content(self) -> bool:
        """Whether it says more than "what is it"."""
        return any(word.exact or not terms.STOP_WORDS.issuperset(word.parts) for word in self.words)

    def _terms(self, skip: frozenset[str]) -> list[Term]:
        found, previous = [], ""
        for word in self.words:
            if word.exact:
                found += self._identifier(word)
                previous = ""
                continue
            is_unspaced = word.parts[-1] > "\u0dff" and len(word.parts[-1]) == 1
            pieces = list(zip(word.parts, word.stems, strict=True))
            # One character of a script with no spaces may start any pair, or end a run.
            for part, stem in pieces[:-1] if is_unspaced and len(pieces) > 1 else pieces:
                if part in skip:
                    previous = ""
                    continue
                is_prefix = is_unspaced and len(part) == 1
                found.append(Term(WORD, [stem], self.count(stem, is_prefix), is_prefix))
                if not found[-1].count and (inner := self.humps.get(part)):
                    found.append(self._phrase(inner))
                if previous:
                    found.append(Term(PAIR, [previous, stem], min(self.count(previous), found[-1].count)))
                previous = stem
        return found

    def _identifier(self, word: terms.Word) -> list[Term]:
        """The whole of it, and where that is not enough its parts in a row."""
        exact, count = word.exact, self.count(word.exact)
        if len(exact) >= SHORT_HASH and HEX.issuperset(exact) and not (count and exact.isdecimal()):
            shorter = () if exact.isdecimal() else range(SHORT_HASH, min(len(exact), 13))
            forms = [Term(IDENTIFIER, [exact[:size]], self.count(exact[:size])) for size in shorter]
            return [Term(IDENTIFIER, [exact], self.count(exact, True), True), *forms]
        whole = Term(IDENTIFIER, [exact], count)
        # OPS-12 is also in the branch OPS-12-fix, but 1.2.3 is not in 1.2.3.4.
        is_key = word.parts[0].isalpha() and word.parts[-1].isdecimal()
        if len(word.parts) == 1 or (count and not is_key):
            return [whole]
        return [whole, self._phrase(word.stems)]

    def _day_terms(self) -> list[Term]:
        """The one day that the question names, in the other ways that a note may write it."""
        period = self.period
        if (
            period is None
            or period.is_relative
            or period.first != period.last
            or period.first.startswith(dates.ANY_YEAR)
        ):
            return []
        exact = period.first.replace("-", terms.JOINER)
        if all(word.exact != exact for word in self.words):
            return self._identifier(terms.words(period.first)[0])[:1]
        year, month, day = period.first.split("-")
        name, number = dates.MONTHS[int(month) - 1], day.lstrip("0")
        forms = [f"{year} {month} {day}"]
        for short in (name, name[:3]):
            forms += [f"{short} {number} {year}", f"{number} {short} {year}"]
        return [self._phrase([word.stems[0] for word in terms.words(form)]) for form in forms]

    def _phrase(self, stems: list[str]) -> Term:
        return Term(WORD, stems, min(map(self.count, stems)))
