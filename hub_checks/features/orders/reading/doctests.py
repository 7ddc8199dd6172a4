"""Examples in documentation that run as tests. They live in the code, so the base's cannot be put back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hub_checks.base import git

from . import languages, parsing
from .bodies import Body
from .comparing import Comparison
from .report import Edit, How, Reading, SourceTest
from .sources import Sources

SUFFIXES = (".py", ".pyx", ".md", ".rst", ".txt")
IN_USE = r"--x?doctest|-m x?doctest|Doc(Test|File)Suite|doctest\.test(mod|file)"
# A prompt, and the lines up to the next prompt, a blank line or the end of the docstring or code block.
EXAMPLE = re.compile(r"""^[ \t]*>>> (.*(?:\n(?![ \t]*(?:>>>|```|\"\"\"|'''|$)).*)*)""", re.MULTILINE)
OWNER = re.compile(r"^[ \t]*(?:async )?(?:def|class) (\w+)", re.MULTILINE)
RUST_DOCS = re.compile(r"(?:^[ \t]*//[/!].*\n)+", re.MULTILINE)
RUST_ITEM = re.compile(r"\b(?:fn|struct|enum|trait|type|mod|const(?! fn)|static|macro_rules!) +(\w+)")
RUST_FENCE = re.compile(r"^```(.*)\n((?:.*\n)*?)```", re.MULTILINE)
RUST_MARKS = {
    "ignore": "#[ignore]",
    "no_run": "#[ignore]",
    "should_panic": "#[should_panic]",
    "compile_fail": "#[should_panic]",
}


def compare(paths: Iterable[str], old: Sources, new: Sources, commands: list[str], reading: Reading) -> None:
    """An example may move, also to another file."""
    rust = [path for path in paths if path.endswith(".rs")]
    before, after = ([body for path in rust for body in _rust_examples(side, path)] for side in (old, new))
    Comparison(before, after).report(reading, is_rerun=False)

    python = [path for path in paths if path.endswith(SUFFIXES)]
    was, now = ([test for path in python for test in _prompts(path, side.text(path))] for side in (old, new))
    lost, gained = _without(was, now), _without(now, was)
    if (lost or gained) and _are_run(old, commands):
        reading.added += dict.fromkeys(gained)
        for test in lost:
            after_text = " ".join(other.text for other in gained if other == test)
            reading.changed.append(
                Edit(test, How.CHANGED if after_text else How.DROPPED, test.text, after_text)
            )


def _without(tests: list[SourceTest], others: list[SourceTest]) -> list[SourceTest]:
    left = Counter(test.text for test in tests) - Counter(test.text for test in others)
    return [test for test in tests if test.text in left]


def _prompts(path: str, source: str) -> Iterator[SourceTest]:
    """Python's examples that expect something."""
    source = source.replace("\r\n", "\n")
    owners = [(match.start(), match[1]) for match in OWNER.finditer(source)] if ">>> " in source else []
    for match in EXAMPLE.finditer(source):
        if re.search(r"^assert\b|\n(?![ \t]*\.\.\.)", match[1]):
            name = next(
                (name for start, name in reversed(owners) if start < match.start()), path.rpartition("/")[2]
            )
            text = " ".join(match[1].split()).removesuffix('"""').rstrip().replace('"', "'")
            yield SourceTest(path, (), name, text=text)


def _are_run(base: Sources, commands: list[str]) -> bool:
    is_named = any(re.search(IN_USE, command) for command in commands)
    return (
        is_named or git.ask(base.repo, "grep", "--quiet", "-I", "-E", "-e", IN_USE, base.commit) is not None
    )


def _rust_examples(sources: Sources, path: str) -> Iterator[Body]:
    """Each is read as the test that rustdoc makes of it, named after the item that it documents."""
    source = sources.text(path).replace("\r\n", "\n")
    seen: Counter[str] = Counter()
    for docs in RUST_DOCS.finditer(source):
        item = None if "//!" in docs[0] else RUST_ITEM.search(source, docs.end())
        name = item[1] if item else path
        for fence in RUST_FENCE.finditer(re.sub(r"(?m)^[ \t]*//[/!] ?", "", docs[0])):
            words = re.findall(r"\w+", fence[1])
            if any(word not in RUST_MARKS and not word.startswith(("rust", "edition")) for word in words):
                continue
            code = re.sub(r"(?m)^\s*#( |$)", "", fence[2])
            marks = "".join(RUST_MARKS.get(word, "") for word in words)
            text = f"#[test]{marks} fn example() {{ {code}\n; main(); }}"
            seen[name] += 1
            tree = parsing.parse(languages.RUST, text.encode())
            for body in (tree and sources.bodies(path, tree)) or []:
                suites = ("doctest" if seen[name] == 1 else f"doctest {seen[name]}",)
                yield replace(body, test=SourceTest(path, suites, name, text=code))
