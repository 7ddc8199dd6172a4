"""What following a test finds: its checks, and what stands in their way."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .claims import Claim, Strength
from .nodes import Node
from .report import SourceTest

# The claims that no assertion spells out: a bare failure, a test's end, and a call that may assert.
FAILS, FINISHES, SUCCEEDS = "fails", "finishes", "succeeds"


@dataclass(frozen=True)
class Obstacle:
    """What may keep a test from the code after it or inside it."""

    source: Node
    is_certain: bool
    # return, break, continue or skip; empty for a condition.
    way: str = ""


@dataclass(eq=False)
class Check:
    """One claim of one case of a test."""

    claim: Claim
    source: Node
    # The rows of tables that it was run with.
    rows: tuple[Node, ...] = ()
    # It runs for each of some values that the source does not list.
    is_open: bool = False
    obstacles: list[Obstacle] = field(default_factory=list)
    muted_by: Node | None = None
    # A bare failure, which gets its claim from the condition around it.
    needs_condition: bool = False

    @property
    def is_live(self) -> bool:
        is_reached = not any(obstacle.is_certain for obstacle in self.obstacles)
        return is_reached and self.muted_by is None and self.claim.strength > Strength.NONE


@dataclass(eq=False)
class Body:
    """A test or a helper."""

    test: SourceTest
    source: Node
    is_helper: bool = False
    checks: list[Check] = field(default_factory=list)
    # For each case, the point where it ends.
    endings: list[Check] = field(default_factory=list)
    is_focused: bool = False


@dataclass
class Flow:
    checks: list[Check] = field(default_factory=list)
    exits: list[Obstacle] = field(default_factory=list)

    def hinder(self, obstacles: Iterable[Obstacle]) -> "Flow":
        for obstacle in obstacles:
            for check in self.checks:
                check.obstacles.append(obstacle)
        return self

    def add(self, other: "Flow") -> None:
        self.checks += other.checks
        self.exits += other.exits

    def settled(self, *ways: str) -> "Flow":
        """As seen from outside a function or a loop, which these ways of leaving do not get past."""
        for check in self.checks:
            check.needs_condition = False
        return Flow(self.checks, [leaving for leaving in self.exits if leaving.way not in ways])

    def uncertain(self, source: Node) -> "Flow":
        """As seen from outside a branch. One that asserts something before it leaves has done its part."""
        kept = [] if self.asserts else self.exits
        return Flow(self.checks, [Obstacle(source, False, leaving.way) for leaving in kept])

    @property
    def asserts(self) -> bool:
        return any(
            check.is_live and check.claim.relation not in (FINISHES, SUCCEEDS) for check in self.checks
        )
