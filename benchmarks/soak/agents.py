"""The scripted model. Each role acts only on what its client shows it, and mends only when told to."""

import itertools
import json
import re
import shlex
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass

from support.model import PROMPT_KEYS, text_of, tool
from support.teams import MESSAGE

from . import patches

# It yields shell commands, and is sent the output and exit code of each.
Turn = Generator[str, tuple[str, int], None]
STILL_RUNNING = re.compile(r"Process running with session ID (\d+)")


@dataclass
class Playing:
    turn: Turn
    messages: int
    command: int = 0


class Agents:
    def __init__(self, hub: str, flaws: dict[int, str], hosts: list[str]) -> None:
        self.hub, self.flaws, self.hosts = hub, flaws, hosts
        self.calls, self.begun, self.tried = 0, set(), set()
        # While it is clear, the workers get no answer, and so the rest of their teams is idle.
        self.may_work, self.kept_waiting = threading.Event(), set()
        self.on_call: Callable[[str, str], None] = lambda role, address: None
        self._playing: dict[str, Playing] = {}
        self._numbers, self._lock = itertools.count(1), threading.Lock()

    def answer(self, host: str, request: dict) -> object:
        text = text_of(request)
        for key in PROMPT_KEYS:  # The model keeps every request.
            request.pop(key, None)
        found = re.search(r"You are (\w+-\w{6}), (\w+) in team", text)
        with self._lock:
            # A client repeats a request that is kept waiting too long, which is no new call.
            self.calls += not (found and found[1] in self.kept_waiting and not self.may_work.is_set())
        if not found:
            return "I have no assignment."
        address, role = found.groups()
        if role == "worker":
            self.kept_waiting.add(address)
            self.may_work.wait()
        self.on_call(role, address)
        return self._step(host, role, address, text)

    def _step(self, host: str, role: str, address: str, text: str) -> object:
        messages, result = len(set(MESSAGE.findall(text))), None
        if playing := self._playing.pop(address, None):
            since = text.partition(f"\nbegin-{playing.command}\n")[2]
            if ended := re.search(rf"(?m)^end-{playing.command} (\d+)", since):
                result = since[: ended.start()], int(ended[1])
            elif running := STILL_RUNNING.findall(text.partition(f"echo begin-{playing.command};")[2]):
                self._playing[address] = playing
                return tool("write_stdin", session_id=int(running[-1]), chars="", yield_time_ms=30_000)
        # With no result, this is a new turn, or the command was cut off.
        if not (playing and result):
            playing = Playing(getattr(self, role)(address, text), messages)
        try:
            command = playing.turn.send(result)
        except StopIteration:
            return self._step(host, role, address, text) if messages > playing.messages else "Done for now."
        playing.command, self._playing[address] = next(self._numbers), playing
        line = f"echo begin-{playing.command}; {command}; echo end-{playing.command} $?"
        if host == "codex":
            return tool("exec_command", cmd=line, yield_time_ms=30_000, login=False)
        return tool("Bash", command=line, timeout=600_000)

    def orchestrator(self, address: str, text: str) -> Turn:
        order, team = re.search(r"Get order (o-\w+)", text)[1], address.rpartition("-")[2]
        shown, _ = yield f"{self.hub} order show {order} --json && {self.hub} team status {team} --json"
        state, roles = _field(shown, "state"), re.findall(r'"role": "(\w+)"', shown)
        if state in ("open", "taken") and "worker" not in roles:
            host = self.hosts[_number(shown) % len(self.hosts)]
            yield f"{self.hub} team add worker --order {order} --host {host}"
        elif state == "verified" and "reviewer" not in roles:
            yield f"{self.hub} team add reviewer --task 'Review order {order}.'"

    def worker(self, address: str, text: str) -> Turn:
        order = re.search(r"Your order is (o-\w+)", text)[1]
        shown, _ = yield f"{self.hub} order show {order}"
        self.begun.add(number := _number(shown))
        flaw = self.flaws.get(number, "")
        if "To mend" in shown and flaw != patches.STUBBORN:
            flaw = ""
        self.tried |= {number} if flaw else set()
        done = f"{self.hub} order done {order}"
        _, code = yield f"{_commit(patches.files(number, address, flaw))} && {done}"
        if code and flaw in (patches.BREAKS, patches.WEAKENS):
            whole = {name: patches.PROJECT[name] for name in patches.FIXED}
            _, code = yield f"{_commit(whole)} && {done}"
        if code:
            yield f"{self.hub} order receipt {order} --status blocked --commit HEAD --uncertain 'It fails.'"
        yield f"{self.hub} send orchestrator 'I have finished.'"

    def reviewer(self, address: str, text: str) -> Turn:
        """It approves everything, so that no bad patch is stopped by the script."""
        order = re.search(r"Review order (o-\w+)", text)[1]
        shown, _ = yield f"{self.hub} order show {order} --json"
        review = f"order review {order} --commit {_field(shown, 'commit')} --approve --note 'Looks right.'"
        yield f"{self.hub} {review} && {self.hub} send orchestrator Approved."


def _commit(files: dict[str, str]) -> str:
    writes = [f"printf {shlex.quote(json.dumps(text)[1:-1])} > {name}" for name, text in files.items()]
    return " && ".join(
        [*writes, "git add -A", "(git diff --cached --quiet || git commit -qm 'Add a feature')"]
    )


def _field(shown: str, name: str) -> str:
    found = re.search(rf'"{name}": "([^"]*)"', shown)
    return found[1] if found else ""


def _number(shown: str) -> int:
    return int(re.search(r"Add feature (\d+)", shown)[1])
