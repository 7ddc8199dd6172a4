"""Turning a tool's call and its outcome into steps, which every host does in the same way."""

import os
import re
from collections.abc import Iterator
from datetime import datetime

from .steps import Kind, Step

# Of a longer error, the start and the end are kept.
ERROR_START, ERROR_END = 500, 1500
MOST_WAITING = 200
# What `git commit` and `git cherry-pick` print: [main (root-commit) 1a2b3c4] Subject
COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] (.{0,200})", re.MULTILINE)
MOST_COMMITS = 100


class Calls:
    """Stamps steps with the time and place of the current record, and holds calls until they end."""

    def __init__(self, directory: str, by_subagent: bool = False) -> None:
        self.directory, self.by_subagent = directory, by_subagent
        self.branch, self.time = "", 0.0
        self.waiting: dict[str, list[Step]] = {}

    def set_time(self, stamp: str) -> None:
        """A record without a time keeps that of the one before."""
        try:
            self.time = datetime.fromisoformat(stamp).timestamp()
        except (ValueError, OverflowError):
            return

    def stamp(self, step: Step, step_id: str) -> Step:
        step.id, step.time, step.branch, step.by_subagent = step_id, self.time, self.branch, self.by_subagent
        step.directory = _inside(self.directory, step.directory) if step.directory else self.directory
        if step.path:
            step.path = _inside(step.directory, step.path)
        return step

    def begin(self, call_id: str, step_id: str, steps: list[Step]) -> Iterator[Step]:
        """Hold what a call will have done if it succeeds."""
        if len(self.waiting) >= MOST_WAITING:
            yield from _commands(self.waiting.pop(next(iter(self.waiting))))
        yield from _commands(self.waiting.pop(call_id, []))
        self.waiting[call_id] = [self.stamp(step, f"{step_id}.{index}") for index, step in enumerate(steps)]

    def needs_output(self, call_id: str) -> bool:
        """Whether a call that succeeded may have printed a commit. Any script can make one."""
        return any(step.kind is Kind.COMMAND for step in self.waiting.get(call_id, ()))

    def end(self, call_id: str, step_id: str, failed: bool, output: str) -> Iterator[Step]:
        for step in self.waiting.pop(call_id, ()):
            if step.kind is Kind.COMMAND:
                step.failed = failed
                step.commits = tuple(
                    " ".join(found).strip() for found in COMMIT.findall(output)[:MOST_COMMITS]
                )
                yield step
            elif not failed:
                yield step
        if failed and output.strip():
            yield self.error(step_id, output)

    def cancel(self, call_id: str) -> None:
        """Forget a call that never ran."""
        self.waiting.pop(call_id, None)

    def error(self, step_id: str, text: str) -> Step:
        return self.stamp(Step(Kind.ERROR, text=capped(text.strip())), f"{step_id}.error")

    def unfinished(self) -> Iterator[Step]:
        """The commands that were still running when the record ends."""
        for steps in self.waiting.values():
            yield from _commands(steps)
        self.waiting.clear()


def capped(text: str) -> str:
    """The start and the end of a long error, in whole words: half a secret would escape masking."""
    if len(text) <= ERROR_START + ERROR_END:
        return text
    start, end = text[:ERROR_START], text[-ERROR_END:]
    start = start.rpartition("\n")[0] or start.rpartition(" ")[0]
    end = end.partition("\n")[2] or end.partition(" ")[2]
    return f"{start}\n…\n{end}"


def _commands(steps: list[Step]) -> Iterator[Step]:
    return (step for step in steps if step.kind is Kind.COMMAND)


def _inside(directory: str, path: str) -> str:
    return os.path.normpath(os.path.join(directory, path))
