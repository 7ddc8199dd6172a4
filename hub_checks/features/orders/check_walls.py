"""The walls around an order's checks, which run the agent's code."""

from collections.abc import Sequence
from functools import cached_property

from hub_checks.adapters import walls
from hub_checks.adapters.walls.plans import Plan
from hub_checks.base import config, refusals
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

from .runners.results import Run


class CheckWalls:
    def __init__(self, hub: Hub, folder: str | None, repo: str) -> None:
        self.hub, self.folder, self.repo = hub, folder, repo
        self.settings = config.require(hub).walls

    @cached_property
    def _why_none(self) -> walls.NoWalls | None:
        return walls.why_none()

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self.hub, self.folder)

    def key(self) -> list[object]:
        """Changes with any setting that could change a check's result."""
        return [self.settings.open, self.settings.close]

    def command(self, writable: Sequence[str]) -> list[str]:
        """The words that go before a check. None where the system has no walls."""
        return [] if self._why_none else walls.command(self._plan.for_checks(self.repo, writable))

    def remark(self, run: Run) -> str:
        """What the walls had to do with a run, if anything. Raises UnknownError if it never started."""
        if self._why_none:
            return f"The checks ran without walls: {self._why_none}"
        if run.code and run.tail.startswith(f"{walls.MECHANISM.PROGRAM}: ") and "\n" not in run.tail.strip():
            raise UnknownError("the walls around the checks could not be put up", run.last_line)
        return refusals.explain(run.tail, self.folder) if run.code else ""
