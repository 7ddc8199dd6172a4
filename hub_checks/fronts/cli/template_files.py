"""Putting back what plain `copier update` lost."""

from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.flows.updating import plain_update

from . import output


def run_unlisted(hub: Hub, words: list[str]) -> int:
    """Put it back. A failure is said, and holds up no command."""
    try:
        said = plain_update.follow(hub)
    except (HubError, OSError) as error:
        said = [f"could not check that Copier's update lost nothing: {explain(error)}"]
    for line in said:
        output.warn(line)
    return 0
