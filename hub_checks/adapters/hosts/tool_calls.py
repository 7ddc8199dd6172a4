"""Turning a tool's call and its outcome into steps, which every host does in the same way."""

import hashlib
import os
import re
from collections.abc import Iterator
from datetime import datetime

from .steps import Kind, Step

MOST_WAITING = 200
# What `git commit` and `git cherry-pick` print: [main (root-commit) 1a2b3c4] Subject
COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] (.{0,200})", re.MULTILINE)
MOST_COMMITS = 100


class Calls:
    """Stamps steps with the time and place of the current record, and holds calls until they end."""

    def __init__(self, directory: str, by_subagent: bool = False) -> None:
        self.directory, self.by_subagent = directory, by_subagent
        self.branch, self.time = "", 0.0
        # Whether the record is a program's doing, and the time of a decision that no step carries yet.
        self.is_task, self.decided = False, 0.0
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
        step.is_task = self.is_task and step.kind is Kind.PROMPT
        step.decided, self.decided = self.decided, 0
        if step.path:
            step.path = _inside(step.directory, step.path)
        return step

    def decide(self) -> None:
        """Note that the person has just approved, refused or interrupted something."""
        if not self.is_task:
            self.decided = self.time

    def begin(self, call_id: str, step_id: str, steps: list[Step]) -> Iterator[Step]:
        """Hold what a call will have done if it succeeds."""
        if len(self.waiting) >= MOST_WAITING:
            yield from _commands(self.waiting.pop(next(iter(self.waiting))))
        yield from _commands(self.waiting.pop(call_id, []))
        self.waiting[call_id] = [self.stamp(step, f"{step_id}.{index}") for index, step in enumerate(steps)]

    def needs_output(self, call_id: str) -> bool:
        """Whether a call that succeeded gives a reply, or may have printed a commit as any script can."""
        return self.awaits(call_id, Kind.COMMAND, Kind.REPLY)

    def awaits(self, call_id: str, *kinds: Kind) -> bool:
        return any(step.kind in kinds for step in self.waiting.get(call_id, ()))

    def end(self, call_id: str, step_id: str, failed: bool, output: str) -> Iterator[Step]:
        for step in self.waiting.pop(call_id, ()):
            if step.kind is Kind.COMMAND:
                step.failed = failed
                step.commits = tuple(
                    " ".join(found).strip() for found in COMMIT.findall(output)[:MOST_COMMITS]
                )
                yield step
            elif not failed:
                if step.kind is Kind.REPLY:
                    step.text, step.decided = output.strip(), self.time
                yield step
        if failed and output.strip():
            yield self.error(step_id, output)

    def cancel(self, call_id: str) -> None:
        """Forget a call that never ran."""
        self.waiting.pop(call_id, None)

    def whole(
        self, step_id: str, steps: list[Step], failed: bool = False, output: str = ""
    ) -> Iterator[Step]:
        """A call that is recorded together with its outcome."""
        yield from self.begin(step_id, step_id, steps)
        yield from self.end(step_id, step_id, failed, output)

    def said(self, kind: Kind, step_id: str, text: str) -> Iterator[Step]:
        """A prompt or an answer, unless it is empty. A subagent's prompt is the agent's, and is left out."""
        if (text := text.strip()) and not (kind is Kind.PROMPT and self.by_subagent):
            yield self.stamp(Step(kind, text=text), step_id)

    def error(self, step_id: str, text: str) -> Step:
        return self.stamp(Step(Kind.ERROR, text=text.strip()), f"{step_id}.error")

    def unfinished(self) -> Iterator[Step]:
        """The commands that were still running when the record ends."""
        for steps in self.waiting.values():
            yield from _commands(steps)
        self.waiting.clear()


def digest(*parts: str) -> str:
    """An id for a step that its host gives none, or a new one in each copy."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:24]


def _commands(steps: list[Step]) -> Iterator[Step]:
    return (step for step in steps if step.kind is Kind.COMMAND)


def _inside(directory: str, path: str) -> str:
    return os.path.normpath(os.path.join(directory, path))
