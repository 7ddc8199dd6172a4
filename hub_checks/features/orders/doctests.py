"""Doctests live in the files that they test, so the base's cannot be put back. Their text is compared."""

import re
from collections import Counter
from collections.abc import Iterator

from hub_checks.base import git, objects

from .findings import Finding
from .test_files import MAX_SOURCE_BYTES

SUFFIXES = (".py", ".pyx", ".md", ".rst", ".txt")
IN_USE = r"--x?doctest|-m x?doctest|Doc(Test|File)Suite|doctest\.test(mod|file)"
# A prompt, and the lines up to the next prompt, a blank line or the end of the docstring or code block.
EXAMPLE = re.compile(r"""^[ \t]*>>> (.*(?:\n(?![ \t]*(?:>>>|```|\"\"\"|'''|$)).*)*)""", re.MULTILINE)


def changed(repo: str, base: str, commit: str, commands: list[str]) -> Iterator[Finding]:
    """An example may move, also to another file."""
    pairs = {path: pair for path, pair in objects.diff(repo, base, commit).items() if path.endswith(SUFFIXES)}
    blobs = objects.describe(repo, (entry[1] for pair in pairs.values() for entry in pair if entry))
    texts = objects.read(
        repo, (oid for oid, kind, size in blobs.values() if kind == "blob" and size < MAX_SOURCE_BYTES)
    )
    before, after = (
        Counter(
            each
            for pair in pairs.values()
            if (entry := pair[side])
            for each in examples(texts.get(entry[1], b""))
        )
        for side in (0, 1)
    )
    if (lost := before - after) and _are_run(repo, base, commands):
        yield Finding("doctests", "doctests were changed or removed", list(lost))


def examples(source: bytes) -> list[str]:
    """Those that expect something."""
    found = EXAMPLE.findall(source.decode(errors="replace").replace("\r\n", "\n"))
    checking = (text for text in found if re.search(r"^assert\b|\n(?![ \t]*\.\.\.)", text))
    return [" ".join(text.split()).removesuffix('"""').rstrip().replace('"', "'") for text in checking]


def _are_run(repo: str, base: str, commands: list[str]) -> bool:
    is_named = any(re.search(IN_USE, command) for command in commands)
    return is_named or git.ask(repo, "grep", "--quiet", "-I", "-E", "-e", IN_USE, base) is not None
