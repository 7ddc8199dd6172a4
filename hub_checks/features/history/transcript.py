"""A past session written out, step by step."""

import msgspec

from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.base.clock import second_of, utc

from . import display
from .archive import FIRST_STEP_LINE, Archived

PAGE = 20_000
MOST_SHOWN = {Kind.PROMPT: 2_000, Kind.ANSWER: 2_000}
MOST_SHOWN_OTHERWISE = 400


def as_text(session: Archived, first_line: int = 0, is_full: bool = False) -> str:
    """One page of the session from `first_line` on, with long steps cut short, or else all of it."""
    summary = session.summary
    lines = [display.heading(summary), f"Started {utc(summary.started)} in {summary.directory}."]
    if summary.continues:
        lines.append(f"It continues {summary.continues}, which holds the earlier steps.")
    if summary.skipped:
        lines.append(f"{summary.skipped} of its records could not be read.")
    size = 0
    for line, step in enumerate(session.steps, FIRST_STEP_LINE):
        if line < first_line:
            continue
        if size > PAGE and not is_full:
            left = len(session.steps) + FIRST_STEP_LINE - line
            lines.append(f"… and {left} more step(s); read on with --line {line}, or see all with --full.")
            break
        text, most = body(step), MOST_SHOWN.get(step.kind, MOST_SHOWN_OTHERWISE)
        if len(text) > most and not is_full:
            text = f"{text[:most]}… ({len(text) - most} more characters with --full)"
        lines.append(f"{line} {label(step)}: {text}".replace("\n", "\n    "))
        size += len(lines[-1])
    return "\n".join(lines)


def as_data(session: Archived) -> dict[str, object]:
    steps = [
        msgspec.structs.asdict(step) | {"line": line, "time": second_of(step.time) if step.time else None}
        for line, step in enumerate(session.steps, FIRST_STEP_LINE)
    ]
    return display.data(session.summary) | {"steps": steps}


def label(step: Step) -> str:
    words = ("subagent's" if step.by_subagent else "", "failed" if step.failed else "", step.kind.value)
    return " ".join(filter(None, words))


def body(step: Step) -> str:
    lines = [step.path.removeprefix(f"{step.directory}/"), step.text.strip()]
    added, removed = step.added.splitlines(), step.removed.splitlines()
    same = set(added) & set(removed)
    lines += [f"+ {line}" for line in added if line not in same]
    lines += [f"- {line}" for line in removed if line not in same]
    lines += [f"made commit {commit}" for commit in step.commits]
    return "\n".join(filter(None, lines))
