"""The owner letting held lines into the documents. Apart, since the owner check is slow to import."""

from collections.abc import Callable

from hub_checks.adapters.system import owner
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.reports import screen
from hub_checks.flows.reports.document import Document

from .output import aside

ACTION = "release a held line"


def release(hub: Hub, build: Callable[[], Document], ids: list[str]) -> None:
    owner.require_terminal(ACTION)
    held = {item.id: item for item in build().screen.held}
    if unknown := [name for name in ids if name not in held]:
        raise UsageError(
            f"{unknown[0][:40]} is not held back from this document", next_step="give the same days"
        )
    for item in map(held.__getitem__, dict.fromkeys(ids)):
        aside(f"From {item.place}:\n\n{item.text}\n")
        owner.confirm(ACTION, "May the client read all of that?")
        screen.release(hub, item)
