"""Counting a session's calls of the model, from the transcripts of its session and its subagents."""

import contextlib

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import long_lines
from hub_checks.adapters.hosts.records import Line, Reader
from hub_checks.model.sessions.registry import Session

# So that the cap also stops a turn that never ends.
OWN_CALLS_A_TURN = 50


class Calls:
    """One session's calls. Each `update` reads only what was written since the last."""

    def __init__(self) -> None:
        self.positions: dict[str, int] = {}
        # By id, since an answer may have several lines, and a subagent's file may repeat its parent's.
        self.is_subagents: dict[str, bool] = {}
        self.last_answer = 0.0

    def update(self, session: Session) -> None:
        if reader := hosts.named(session.host).reader():
            subagents = reader.subagent_files(session.transcript, session.id, session.started)
            for path in [session.transcript, *subagents] if session.transcript else []:
                with contextlib.suppress(OSError):
                    self._read(session, reader, path)

    def turns(self) -> int:
        """What they add to the turns that the session has ended."""
        subagents = sum(self.is_subagents.values())
        return subagents + (len(self.is_subagents) - subagents) // OWN_CALLS_A_TURN

    def _read(self, session: Session, reader: Reader, path: str) -> None:
        with open(path, "rb") as file:
            file.seek(self.positions.get(path, 0))
            while (raw := long_lines.read_line(file)).endswith(b"\n"):
                self.positions[path] = file.tell()
                if reader.marker not in raw or not (answer := reader.answer(line := Line(raw))):
                    continue
                # An error is written as an answer of no tokens, and a resumed file holds older ones.
                if answer.input + answer.cached + answer.output and line.time() >= session.started:
                    is_subagents = path != session.transcript or reader.is_subagents(line)
                    self.is_subagents.setdefault(answer.key.partition(" ")[0], is_subagents)
                    if not is_subagents:
                        self.last_answer = max(self.last_answer, line.time())
