"""How a check reports. A hub's own checks import these too."""

from collections.abc import Callable, Iterable
from typing import NoReturn

import pytest

from hub_checks.base.hub import Hub
from hub_checks.scanner.display import safe


def fail(problem: str, remedy: str) -> NoReturn:
    pytest.fail(f"{problem}; {remedy}", pytrace=False)


def warn(problem: str, remedy: str) -> NoReturn:
    """End a check of something optional: it is shown, and not counted as a failure."""
    pytest.xfail(safe(f"{problem}; {remedy}"))


def for_each(subjects: Callable[[Hub], Iterable[str]]) -> pytest.MarkDecorator:
    """One item per subject, given as the `subject` argument and put in the title's {}. None gives no item."""
    return pytest.mark.hub_subjects.with_args(subjects)
