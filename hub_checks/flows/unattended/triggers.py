"""Everything that is set up to start teams by itself."""

from hub_checks.base.hub import Hub
from hub_checks.features.guard.standing import Trigger


def every(hub: Hub) -> list[Trigger]:
    return []
