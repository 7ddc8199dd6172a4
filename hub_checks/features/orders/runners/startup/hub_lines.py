"""Notes which of some statements ran, and stops watching once all have. It may be any Python."""

from __future__ import annotations

import json
import os
import sys
import threading
from types import CodeType, FrameType
from typing import Any

import hub_events  # type: ignore[import-not-found]

# One of the two that Python gives no use.
TOOL = 4


class Watch:
    def __init__(self) -> None:
        with open(os.path.join(hub_events.FOLDER, "statements.json"), encoding="utf-8") as file:
            wanted: dict[str, list[tuple[int, int]]] = json.load(file)
        # For each file, the lines of the statements that have not run, each with its statement's first.
        self.waiting = {
            path: {line: first for first, last in spans for line in range(first, last + 1)}
            for path, spans in wanted.items()
        }
        self.by_name: dict[str, tuple[str, dict[int, int]]] = {}
        self.file = open(hub_events.new_path("python", "lines"), "ab", buffering=0)  # noqa: SIM115
        self.set_trace = sys.settrace

    def of(self, code: CodeType) -> tuple[str, dict[int, int]]:
        name = code.co_filename
        if name not in self.by_name:
            path = os.path.realpath(name)
            self.by_name[name] = path, self.waiting.get(path, {})
        return self.by_name[name]

    def note(self, code: CodeType, line: int) -> None:
        path, waiting = self.of(code)
        first = waiting.get(line)
        if first is not None:
            self.file.write(b"%d %s\n" % (first, os.fsencode(path)))
            for other in [other for other, start in list(waiting.items()) if start == first]:
                waiting.pop(other, None)

    def on_line(self, code: CodeType, line: int) -> object:
        self.note(code, line)
        return vars(sys)["monitoring"].DISABLE

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        return self.on_step if self.of(frame.f_code)[1] else None

    def on_step(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line" and frame.f_lineno in self.of(frame.f_code)[1]:
            self.note(frame.f_code, frame.f_lineno)
            if not any(self.waiting.values()):
                self.set_trace(None)
        return self.on_step

    def give_way(self, tracer: Any) -> None:
        """Before Python 3.12 there is one tracer, and the tests' own comes first."""
        if tracer != self.on_call:
            self.file.write(b"unmeasured\n")
        self.set_trace(tracer)


watches: list[Watch] = []


def start() -> None:
    if watches:
        return
    watches.append(watch := Watch())
    monitoring = getattr(sys, "monitoring", None)
    if monitoring and not monitoring.get_tool(TOOL):
        monitoring.use_tool_id(TOOL, "hub")
        monitoring.register_callback(TOOL, monitoring.events.LINE, watch.on_line)
        monitoring.set_events(TOOL, monitoring.events.LINE)
    elif sys.gettrace() or "coverage" in sys.modules:
        watch.file.write(b"unmeasured\n")
    else:
        threading.settrace(watch.on_call)
        sys.settrace(watch.on_call)
        vars(sys)["settrace"] = watch.give_way
