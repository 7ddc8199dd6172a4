"""The files of one commit, parsed and followed when they are first needed."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from hub_checks.base import git, objects

from ..test_files import MAX_SOURCE_BYTES, TESTS
from . import declarations, languages, parsing
from .bodies import Body
from .nodes import Kind, Node
from .walking import TooLong, Walker

MAX_HELPER_FILES = 300


class Sources:
    """`contents` has the changed files that this side has, with None for one that is too large or no file."""

    def __init__(self, repo: str, commit: str, contents: dict[str, bytes | None]) -> None:
        self.repo, self.commit, self.contents = repo, commit, dict(contents)
        self._trees: dict[str, Node | None] = {}
        self._defined: dict[str, dict[str, list[str]]] = {}

    def tree(self, path: str) -> Node | None:
        """Empty for a file that this side lacks. None where no grammar can read it."""
        if path not in self._trees:
            language, content = languages.of(path), self.contents.get(path, b"")
            self._trees[path] = parsing.parse(language, content) if language and content is not None else None
        return self._trees[path]

    def text(self, path: str) -> str:
        return (self.contents.get(path) or b"").decode(errors="replace")

    def test_part(self, path: str) -> Node | None:
        """All of a test file, or the tests that a file of code holds."""
        tree = self.tree(path)
        return tree if not tree or TESTS.search(path) else Node(Kind.BLOCK, "", regions(tree))

    def bodies(self, path: str, part: Node | None = None) -> list[Body] | None:
        """The file's tests and helpers, or those of a part of it. None if it cannot be read."""
        language, part = languages.of(path), part or self.test_part(path)
        if not language or not part:
            return None
        try:
            return Walker(path, language, lambda name: self._helper(path, name)).read(part)
        except (TooLong, RecursionError):
            return None

    def holding(self, words: list[str]) -> list[str]:
        """The test files that hold one of these words, now ready to be read."""
        options = [option for word in words for option in ("-e", word)]
        found = git.ask(self.repo, "grep", "-z", "-l", "-I", "-F", *options, self.commit) or ""
        paths = [name.partition(":")[2] for name in found.split("\0")]
        paths = [path for path in paths if TESTS.search(path) and languages.of(path)][:MAX_HELPER_FILES]
        self._load(paths)
        return paths

    @cached_property
    def _test_paths(self) -> list[str]:
        paths = git.paths(self.repo, "ls-tree", "-r", "--name-only", self.commit)
        return [
            path
            for path in paths
            if (TESTS.search(path) or path.endswith("conftest.py")) and languages.of(path)
        ]

    def _load(self, paths: list[str]) -> None:
        wanted = {
            f"{self.commit}:{path}": path for path in paths if path not in self.contents and "\n" not in path
        }
        blobs = {
            wanted[name]: oid
            for name, (oid, kind, size) in objects.describe(self.repo, wanted).items()
            if kind == "blob" and size < MAX_SOURCE_BYTES
        }
        read = objects.read(self.repo, blobs.values())
        self.contents |= {path: read[oid] for path, oid in blobs.items()}

    def _helper(self, path: str, name: str) -> Node | None:
        if path not in self._defined:
            self._defined[path] = {}
            for other in self._visible_from(path):
                for word in set(DEFINED.findall(self.text(other))):
                    self._defined[path].setdefault(word, []).append(other)
        for other in self._defined[path].get(name, []):
            tree = self.tree(other)
            if tree and (found := _functions(tree).get(name)):
                return found
        return None

    def _visible_from(self, path: str) -> list[str]:
        """The test files that it names, and in Go those of its package."""
        language, folder = languages.of(path), os.path.dirname(path)
        words = set(re.findall(r"[\w-]+", self.text(path)))

        def is_visible(other: str) -> bool:
            if language is languages.GO:
                return os.path.dirname(other) == folder
            stem = os.path.basename(other).partition(".")[0]
            return (os.path.basename(os.path.dirname(other)) if stem in FOLDER_FILES else stem) in words

        same = (other for other in self._test_paths if other != path and languages.of(other) is language)
        found = sorted(filter(is_visible, same), key=lambda other: -len(os.path.commonpath([path, other])))
        self._load(found[:MAX_HELPER_FILES])
        return found[:MAX_HELPER_FILES]


DEFINED = re.compile(r"\b(?:def|func|fn|function|const|let|void) +(\w+)")
FOLDER_FILES = ("__init__", "mod", "index")


def _functions(tree: Node) -> dict[str, Node]:
    """Also the methods, which a test may inherit."""
    holders = [tree, *(node.part("body") or node for node in tree.children if node.kind is Kind.CLASS)]
    return declarations.functions([node for holder in reversed(holders) for node in holder.children])


def regions(tree: Node) -> Iterator[Node]:
    """The parts of a file of code that exist only for its tests."""
    for node in tree.children:
        marks = [mark.text for mark in node.marks]
        is_marked = any(
            declarations.TEST_ONLY.match(mark) or re.match(languages.RUST.test_mark, mark) for mark in marks
        )
        if is_marked or (node.kind is Kind.IF and node.children[0].text == "import.meta.vitest"):
            yield node
        elif node.kind is Kind.CLASS and (body := node.part("body")):
            yield from regions(body)
