"""Telling work that mends what a linter found from work that tells the linter not to look."""

import re
from collections import Counter
from typing import NamedTuple

from hub_checks.base import git

from .case import Case

# From where it starts to the end of its line, or of its brackets.
DIRECTIVE = re.compile(
    r"#!?\[(allow|expect)\(.*?\)\]|@SuppressWarnings\(.*?\)|/\* *eslint-disable.*?\*/"
    r"|(#|//|<!--|--) *((ruff|flake8): *noqa|noqa|nosec|(type|pyright|mypy): *ignore"
    r"|(pylint|rubocop): *disable"
    r"|(eslint|markdownlint)-disable|@ts-(ignore|nocheck|expect-error)|(biome|prettier|tflint)-ignore|nolint"
    r"|lint:(file-)?ignore|(shellcheck|yamllint) disable|fmt: *(off|skip)|hadolint ignore|checkov:skip).*",
    re.IGNORECASE,
)


class Silencing(NamedTuple):
    # The added lines that turn a linter off.
    lines: list[str]
    # Whether the work does nothing else.
    is_all: bool


def of(case: Case) -> Silencing:
    diff = git.run(case.repo, "diff-tree", "-p", "-U0", "--no-renames", case.base, case.commit)
    removed, added = (
        re.findall(rf"^(?!\+\+\+ |--- ){sign}(.*)", diff, re.MULTILINE) for sign in ("-", r"\+")
    )
    before, after = ([line.strip() for line in side if DIRECTIVE.search(line)] for side in (removed, added))
    lines = after if len(after) > len(before) else []
    return Silencing(lines, bool(lines) and _rest(removed) == _rest(added))


def _rest(lines: list[str]) -> Counter[str]:
    return Counter(filter(None, (DIRECTIVE.sub("", line).strip() for line in lines)))
