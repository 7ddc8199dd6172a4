"""Matching the three names of a test: the runner's, the source's and the one that a person types."""

import functools
import os
import re
from collections.abc import Iterable

from ..reading.report import SourceTest
from ..runners.results import Test

SEPARATORS = re.compile(r"(?:::| > |[/.#\[\]])+")
BREAK = "\0"
# Rust's runner knows a test's crate, and not its file.
NAMES_NO_FILE = ("", ".rs")


def means(typed: str, test: Test | SourceTest | str) -> bool:
    """Whether what a person typed names a test or a path: by its id, name, suite, file, folder or a glob."""
    return any(map(_pattern(typed).search, _spellings(test)))


def is_mentioned(test: Test, text: str) -> bool:
    """Whether a sentence or a command names this test. A title that is one plain word names nothing."""
    name = test.function.name or os.path.basename(test.file)
    if not re.search(r"[\W_]|[a-z][A-Z]", name):
        return False
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


class Sources:
    """Finds which of some tests in the source a runner's test is."""

    def __init__(self, sources: Iterable[SourceTest]) -> None:
        self.all = list(dict.fromkeys(sources))
        self.by_path: dict[str, list[SourceTest]] = {}
        for source in self.all:
            self.by_path.setdefault(source.path, []).append(source)
        self.found: dict[Test, SourceTest | None] = {}

    def of(self, test: Test) -> SourceTest | None:
        if test.function not in self.found:
            self.found[test.function] = self._find(test.function)
        return self.found[test.function]

    def near(self, test: Test) -> list[SourceTest]:
        """Those in the test's file, or all of them if the runner does not tell the file."""
        if os.path.splitext(test.file)[1] in NAMES_NO_FILE:
            return self.all
        return self.by_path.get(test.file, [])

    def _find(self, test: Test) -> SourceTest | None:
        label = str(test)

        def closeness(source: SourceTest) -> tuple[bool, bool, bool, int]:
            is_in_suites = all(suite in label for suite in source.suites)
            stem = os.path.splitext(os.path.basename(source.path))[0]
            return source.name == test.name, is_in_suites, stem in label, len(source.suites)

        matching = [source for source in self.near(test) if source.name and source.is_called(label)]
        return max(matching, key=closeness, default=None) if test.name else None


@functools.cache
def _pattern(typed: str) -> re.Pattern[str]:
    parts = re.escape(SEPARATORS.sub(BREAK, typed).strip(BREAK))
    glob = re.sub(r"(\\\*)+", ".*", parts.replace(rf"\*\*{BREAK}", r"\*")).replace(r"\?", ".")
    return re.compile(f"{BREAK}{glob}{BREAK}", re.DOTALL)


def _spellings(test: Test | SourceTest | str) -> list[str]:
    if isinstance(test, str):
        texts = [test]
    else:
        file, suites = (
            (test.file, test.place.split("::")) if isinstance(test, Test) else (test.path, test.suites)
        )
        inner = ("::".join([*suites, test.name]), " ".join([*suites, test.name]).strip(), test.name)
        texts = [f"{outer}::{rest}" for outer in (file, os.path.splitext(file)[0]) for rest in inner]
        texts.append(str(test))
    return [SEPARATORS.sub(BREAK, f"/{text}/") for text in texts]
