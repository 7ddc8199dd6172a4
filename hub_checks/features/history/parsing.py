"""From a host's transcript to a masked session."""

import collections
import os
import time
from collections.abc import Callable, Iterable

from hub_checks.adapters.hosts import history
from hub_checks.adapters.hosts.steps import Kind, PastSession, Skipped, Step
from hub_checks.base import schema
from hub_checks.base.text import clip
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import mask

from .archive import Archived
from .masking import Masker
from .summary import Summary

TITLE = 200


def read(
    past: PastSession,
    own_folders: list[str],
    kept: list[Step],
    allowed: AllowList,
    choose: Callable[[list[Step]], tuple[list[Step], str]],
) -> Archived:
    """Read and mask a transcript. Steps that are `kept` stay, though the host has since dropped them.

    `choose` picks the session's own steps, and names the session that holds the others.
    """
    skipped, masker = Skipped(), Masker(allowed)
    found = _by_id(past, map(masker.shortened, history.steps(past, skipped)))
    every = [*(step for step in kept if step.id not in found), *found.values()]
    if all(step.time for step in every):
        every = _by_time(every)
    # Shared steps are masked too, since they may give away a secret that a later step repeats.
    steps, continues = choose(masker.masked(every))
    times = [step.time for step in steps if 0 < step.time < schema.LATEST_TIMESTAMP] or [last_written(past)]
    summary = Summary(
        past.host,
        past.id,
        own_folders,
        mask(past.directory, allowed)[0],
        started=min(times),
        ended=max(times),
        title=title(steps),
        steps=len(steps),
        skipped=skipped.total,
        continues=continues,
        source=past.signature,
    )
    return Archived(summary, steps)


def title(steps: list[Step]) -> str:
    return clip(next((step.text for step in steps if step.kind is Kind.PROMPT), ""), TITLE)


def _by_id(past: PastSession, steps: Iterable[Step]) -> dict[str, Step]:
    """The steps, each once. One whose id is missing, or is that of a different step, gets a new one."""
    found: dict[str, Step] = {}
    counts: collections.Counter[str] = collections.Counter()
    for step in steps:
        step.id = step.id or past.id
        other = found.get(step.id, step)
        if (other.text, other.path, other.added) != (step.text, step.path, step.added):
            counts[step.id] += 1
            step.id = f"{step.id}+{counts[step.id]}"
        found[step.id] = step
    return found


def _by_time(steps: list[Step]) -> list[Step]:
    """The steps in order of time, with each failed command still followed by its error."""
    times = [
        before.time if before.failed and step.kind is Kind.ERROR else step.time
        for before, step in zip([*steps[:1], *steps], steps, strict=False)
    ]
    return [steps[at] for at in sorted(range(len(steps)), key=times.__getitem__)]


def last_written(past: PastSession) -> float:
    try:
        return max(map(os.path.getmtime, past.files))
    except (OSError, ValueError):
        return time.time()
