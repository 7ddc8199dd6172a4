"""What is being judged: a change, under an order's terms."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from hub_checks.base import config
from hub_checks.base.hub import Hub

from .. import repos
from ..check_walls import CheckWalls
from ..clean_copy import Setup
from ..events import Terms
from ..order import Order
from ..reading.report import SourceTest
from ..runners.results import Test
from . import names

MOST_SUGGESTED = 6


@dataclass
class Case:
    order_id: str
    terms: Terms
    # The order's title, and why it was issued.
    about: str
    repo: str
    base: str
    commit: str
    setup: Setup
    # The folder of the results at bases, and this run's log.
    cache: str
    log: str

    def declares(self, test: Test | SourceTest | str) -> bool:
        """Whether `--changes` names a test or a file."""
        return any(names.means(typed, test) for typed in self.terms["changes"])

    def is_about(self, test: Test) -> bool:
        """Whether the order names a test, which must then pass even if it failed at the base."""
        text = "\n".join([self.about, *self.terms["checks"]])
        return self.declares(test) or names.is_mentioned(test, text)

    def edit(self, options: str) -> str:
        return f"bin/hub order edit {self.order_id} {options}"

    def how_to_add(self, option: str, old: Iterable[str], new: Iterable[str]) -> str:
        """The command that adds to a list of the terms, which an edit replaces."""
        return self.edit(
            shlex.join(word for value in dict.fromkeys([*old, *new]) for word in (option, value))
        )

    def how_to_declare(self, tests: Iterable[Test | SourceTest | str]) -> str:
        """The command that declares these too, by their files if they are many."""
        named = {str(test.function if isinstance(test, Test) else test): _file(test) for test in tests}
        if len(named) > MOST_SUGGESTED:
            named = {file or name: file for name, file in named.items()}
        return self.edit(shlex.join(["--changes", *dict.fromkeys([*self.terms["changes"], *named])]))


def case_of(hub: Hub, order: Order, repo: str, base: str, commit: str, log: str) -> Case:
    settings = config.require(hub).orders
    setup = Setup(
        prepare=order.prepare or repos.setting(settings.prepare, order.repo),
        bring=tuple(order.bring),
        seconds=settings.timeout,
        cache=hub.local("cache", "builds"),
        logs=log.removesuffix(".log"),
        # The first version asked no more than an exit code of an order with --no-tests.
        needs_results=bool(order.proof) or order.has_tests,
        walls=CheckWalls(hub, order.folder, repo) if config.require(hub).walls.checks else None,
    )
    return Case(
        order.id, order.terms, order.about, repo, base, commit, setup, hub.local("cache", "bases"), log
    )


def _file(test: Test | SourceTest | str) -> str:
    if isinstance(test, Test):
        return test.file or test.place
    return test if isinstance(test, str) else test.path
