"""Saving a memory, and removing one."""

from collections.abc import Sequence
from typing import Annotated

from hub_checks.base.text import clip, first, shell_word
from hub_checks.model.notes import folders, forgetting, memory, memory_checks, remembering, writable
from hub_checks.model.statements import comparing

from .call import About, Call, Result
from .inputs import Name

MAX_CHARACTERS = remembering.FACT_CHARACTERS
MOST_SHOWN = 4
LABELS = {comparing.CHANGED: "Contradicts", comparing.SAME: "Repeats", comparing.CLOSE: "Is close to"}


def remember(
    call: Call,
    name: Name,
    fact: str,
    description: str = "",
    rests_on: Annotated[Sequence[str], About("PATH, PATH:10-20 or PATH#symbol")] = (),
    replace: bool = False,
    supersedes: Annotated[Sequence[Name], About(most=50)] = (),
    folder: str = "",
    internal: bool = False,
) -> Result:
    """Save one lasting fact."""
    viewer, chosen = call.viewer, call.folder(folder)
    writable.require(call.hub, viewer, chosen)
    saving = remembering.Fact(name, fact, description, rests_on, list(filter(None, supersedes)), internal)
    path, said = remembering.remember(viewer, chosen, saving, replace)
    met = memory_checks.near(viewer, chosen, path)
    lines = [f"{LABELS[kind]} {other.shown_path}: {clip(clause, 200)}" for kind, other, clause in met]
    if met:
        lines = [*first(lines, MOST_SHOWN), _advice(call, chosen, met[0][1])]
    return Result("\n".join([said, *lines]))


def _advice(call: Call, folder: str | None, other: memory.Memory) -> str:
    owner = folders.owning(other.path)
    name = other.shown_path.removeprefix(f"{memory.directory(owner)}/").removesuffix(".md")
    if other.path.endswith(f"/{memory.INDEX}"):
        return f"If that no longer holds, take its line out of {other.shown_path}."
    if owner != folder:
        forget = f"{call.hub.command('hub')} forget {shell_word(owner or folders.ROOT)} {shell_word(name)}"
        return f"If that no longer holds, run: {forget}"
    return f"If this takes its place, save it again with --supersedes {shell_word(name)}"


def forget(call: Call, folder: str, name: str) -> Result:
    """Remove a memory."""
    chosen = call.folder(folder)
    writable.require(call.hub, call.viewer, chosen)
    return Result(forgetting.forget(call.hub, chosen, name))
