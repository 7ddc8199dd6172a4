"""Everything that is set up to start teams by itself."""

from hub_checks.base.hub import Hub
from hub_checks.features.guard.standing import Trigger

from . import routine_terms, ticket_triggers


def every(hub: Hub) -> list[Trigger]:
    return [*routine_terms.triggers(hub), *ticket_triggers.every(hub)]
