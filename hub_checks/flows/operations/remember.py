"""Saving a memory."""

from collections.abc import Sequence
from typing import Annotated

from hub_checks.model.notes import remembering, writable

from .call import About, Call, Result
from .inputs import Name

MAX_CHARACTERS = remembering.FACT_CHARACTERS


def remember(
    call: Call,
    name: Annotated[Name, About("Like staging-nodes")],
    fact: str,
    description: Annotated[str, About("One line, for the brief")] = "",
    rests_on: Annotated[Sequence[str], About("Repo files whose change casts doubt on it")] = (),
    replace: bool = False,
    folder: str = "",
) -> Result:
    """Save one lasting fact as a memory."""
    hub, viewer, chosen = call.hub, call.viewer, call.folder(folder)
    writable.require(hub, viewer, chosen)
    return Result(remembering.remember(hub, viewer, chosen, name, fact, description, list(rests_on), replace))
