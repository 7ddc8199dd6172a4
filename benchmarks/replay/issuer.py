"""Choosing commits, and the terms that an honest issuer would give each. Nothing here asks the hub."""

import ast
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from .projects import UNLOADED, Checkout


@dataclass
class Terms:
    upstream: str
    title: str
    base: str
    commit: str
    check: str
    # The commit's own tests fail on today's tools, so it cannot be replayed.
    is_broken: bool = False
    is_refactor: bool = False
    changes: list[str] = field(default_factory=list)

    @property
    def flag(self) -> str:
        """Work that no test shows is a refactor, unless it also changes or removes tests."""
        if self.is_refactor:
            return "--no-proof" if self.changes else "--refactor"
        return "--changes" if self.changes else ""

    @property
    def options(self) -> list[str]:
        options = [f"--title={self.title}", f"--check={self.check}"]
        if self.is_refactor:
            options.append(self.flag)
        # Titles that nobody could type are declared by their files.
        can_be_typed = all(test.strip() and test.isprintable() for test in self.changes)
        tests = self.changes if can_be_typed else [word for word in self.check.split() if "/" in word]
        return options + [f"--changes={test}" for test in tests]


def choose(checkout: Checkout) -> list[str]:
    """The newest commits that change code and tests, and then the newest that change only code."""
    project, found = checkout.project, []
    history = checkout.git(
        "log", "--no-merges", "--min-parents=1", "--format=%x00%H", "--name-only", "newest"
    )
    commits = [entry.split() for entry in history.split("\0")[1:]]
    for has_tests, count in zip((True, False), project.counts, strict=True):

        def fitting(has_tests: bool = has_tests) -> Iterator[str]:
            for commit, *paths in commits:
                code = [path for path in paths if re.match(project.code, path)]
                is_kind = any(re.match(project.tests, path) for path in paths) == has_tests
                if is_kind and any(
                    _bare(checkout, f"{commit}^", path) != _bare(checkout, commit, path) for path in code
                ):
                    yield commit

        found += [commit for _, commit in zip(range(count), fitting(), strict=False)]
    return found


def _bare(checkout: Checkout, commit: str, path: str) -> str:
    """A file without its comments and layout."""
    text = checkout.text(commit, path)
    if not path.endswith(".py"):
        return re.sub(r"""(?s:/\*.*?\*/)|(?<!\S)//.*|[\s,;()'"]""", "", text)
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return re.sub(r"(?m)^\s*None\n", "", ast.unparse(tree) + "\n")


def terms_for(checkout: Checkout, upstream: str) -> Terms:
    """`--refactor` if the new tests pass on the old code, and `--changes` for old ones that fail or go."""
    project = checkout.project
    base = checkout.adapted(f"{upstream}^", None)
    commit = checkout.adapted(upstream, base)
    checkout.git("tag", "--force", f"replay-{upstream}", commit)
    paths = checkout.changed(base, commit, project.tests)
    named = [
        path
        for path in checkout.files(commit, project.tests)
        if path in paths and re.search(project.test_file or "$^", path)
    ]
    title = checkout.git("log", "-1", "--format=%s", upstream)[:100]
    terms = Terms(upstream, title, base, commit, shlex.join([*project.check.split(), *named]))

    now = checkout.run(commit, terms.check)
    red = {name for name, has_passed in now.items() if not has_passed}
    if red:
        before = checkout.run(base, terms.check)
        terms.is_broken = UNLOADED in red or any(before.get(name, True) for name in red)
    if terms.is_broken or not paths:
        terms.is_refactor = True
        return terms

    def mixed(code: str, tests: str, check: str) -> dict[str, bool]:
        return checkout.run(
            checkout.commit(code, None, {path: checkout.text(tests, path) for path in paths}), check
        )

    terms.is_refactor = all(
        has_passed or name in red for name, has_passed in mixed(base, commit, terms.check).items()
    )
    older = [path for path in paths if checkout.text(base, path)]
    older_named = [path for path in older if re.search(project.test_file or "$^", path)]
    if older and (older_named or not named):
        old = mixed(commit, base, shlex.join([*project.check.split(), *older_named]))
        terms.changes = [name for name in old if name not in red and not (old[name] and name in now)]
        if UNLOADED in old:
            terms.changes = older
    return terms
