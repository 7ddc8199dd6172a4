"""How a forge's answer falls short: it is blocked, or it has gaps."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from hub_checks.base.errors import HubError, UnknownError
from hub_checks.scanner.display import one_line

Item = TypeVar("Item")


class Blocked(UnknownError):
    """The forge gave no whole answer."""

    def __init__(self, why: str) -> None:
        self.why = one_line(why, 400)
        super().__init__(f"BLOCKED: {self.why}")

    @property
    def reason(self) -> str:
        return self.why


class NoLogin(Blocked):
    """The owner has not signed in to that server, so it was not asked."""


class NotPosted(HubError):
    """The forge refused a post. `may_pass` says that a login or a wait could mend that."""

    def __init__(self, why: str, may_pass: bool) -> None:
        super().__init__(one_line(f"nothing was posted; {why}", 400))
        self.why, self.may_pass = why, may_pass


class Gap(NamedTuple):
    """What could not be read. `scope` is an owner or a pull request, or empty if it could be any."""

    scope: str
    why: str

    def covers(self, pull: str) -> bool:
        """Whether the pull request `OWNER/REPO#NUMBER` may lie in it."""
        return self.scope in ("", pull) or pull.startswith(f"{self.scope}/")


class Incomplete(Blocked, Generic[Item]):
    """Part of it could not be read. `found` is the rest, which still counts."""

    def __init__(self, gaps: list[Gap], found: list[Item]) -> None:
        self.gaps, self.found = gaps, found
        super().__init__("; ".join(dict.fromkeys(gap.why for gap in gaps)))


class Gaps:
    """What one task has missed so far."""

    def __init__(self) -> None:
        self.missed: list[Gap] = []

    def add(self, scope: str, why: str) -> None:
        self.missed.append(Gap(scope, why))

    def whole(self, found: list[Item]) -> list[Item]:
        """End the task with its result, which raises Incomplete if anything was missed."""
        if self.missed:
            raise Incomplete(self.missed, found)
        return found


def as_far_as(task: Callable[[], list[Item]]) -> tuple[list[Item], Incomplete[Item] | None]:
    """What a task found, and why that is not all, if it is not."""
    try:
        return task(), None
    except Incomplete as incomplete:
        return incomplete.found, incomplete
