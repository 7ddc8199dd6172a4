"""Reading the change between two commits."""

from hub_checks.base import objects

from ..test_files import TESTS
from .report import Reading


def read(repo: str, base: str, commit: str, commands: list[str]) -> Reading:
    """`commands` are the order's checks, which say whether doctests are run."""
    return Reading(code={path: [] for path in objects.diff(repo, base, commit) if not TESTS.search(path)})
