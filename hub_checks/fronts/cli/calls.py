"""A command's call of an operation."""

from hub_checks.adapters.hosts import caller
from hub_checks.base.hub import Hub
from hub_checks.flows.operations.call import Call


def call_from_shell(hub: Hub) -> Call:
    return Call(hub, caller.of_command(hub))
