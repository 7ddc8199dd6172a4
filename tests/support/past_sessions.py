"""Transcripts in the form that Claude Code writes, for tests of what the hub makes of them."""

import json
import time
from pathlib import Path

from hub_checks.base.clock import DAY, second_of

from .shell import write


class Transcript:
    """Each method adds its records to the file, and returns the transcript."""

    def __init__(self, name, directory, days_ago=0.01):
        self.name, self.directory, self.time = name, str(directory), time.time() - days_ago * DAY
        self.path = write(Path.home() / ".claude/projects/any" / f"{name}.jsonl", "")
        self.count = 0

    def fork(self, name):
        copy = Transcript(name, self.directory)
        copy.path.write_bytes(self.path.read_bytes())
        copy.time = self.time
        return copy

    def prompt(self, text):
        return self._record("user", text)

    def answer(self, text, **message):
        return self._record("assistant", [{"type": "text", "text": text}], **message)

    def command(self, line, output="", failed=False):
        return self.call("Bash", {"command": line}, output, failed)

    def edit(self, path, new, old=""):
        given = {"file_path": f"{self.directory}/{path}", "new_string": new, "old_string": old}
        return self.call("Edit", given)

    def append(self, line):
        with self.path.open("a") as file:
            file.write(f"{line}\n")
        return self

    def call(self, tool, given, output="", failed=False):
        call = f"call-{self.count}"
        self._record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self._record("user", [result])

    def _record(self, role, content, **message):
        self.count, self.time = self.count + 1, self.time + 1
        record = {"type": role, "uuid": f"{self.name}-{self.count}", "sessionId": self.name}
        record |= {"cwd": self.directory, "timestamp": second_of(self.time)}
        return self.append(json.dumps(record | {"message": {"role": role, "content": content, **message}}))
