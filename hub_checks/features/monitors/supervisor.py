"""Running tasks side by side, each in a forked process of its own that no other task can harm."""

import contextlib
import json
import os
import pkgutil
import selectors
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import psutil

from hub_checks.base import processes
from hub_checks.base.watchdog import Watchdog

from .monitor import MOST_WITH_SSH

MAX_OUTPUT_BYTES = 1_000_000
GRACE_SECONDS = 1
ENDINGS = (signal.SIGTERM, signal.SIGHUP)


@dataclass
class Task:
    # Runs in the child. What it returns comes back as the reply, through JSON.
    main: Callable[[], object]
    seconds: int
    uses_ssh: bool = False


@dataclass
class Afresh:
    """Returned by a task that must go on in a new interpreter.

    On macOS, a name lookup or TLS can crash a process that was only forked.
    """

    function: Callable[..., object]
    args: list[object]


@dataclass
class Ended:
    code: int
    output: str
    errors: str
    reply: Any
    # Why the supervisor ended it, if it did.
    stopped: str


def run_all(tasks: list[Task], width: int, guard: Watchdog) -> list[Ended]:
    """Run the tasks, `width` at a time, and return how each ended, in their order.

    Only a daemon that has detached itself outlives this call.
    """
    waiting, running, ended = list(enumerate(tasks)), dict[int, _Child](), dict[int, Ended]()
    handlers = [signal.signal(ending, signal.default_int_handler) for ending in ENDINGS]
    try:
        with selectors.DefaultSelector() as selector:
            while waiting or running:
                while len(running) < width and (entry := _next(waiting, running)):
                    running[entry[0]] = _Child(entry[1], selector, guard)
                is_closing = any(not child.pipes for child in running.values())
                for key, _ in selector.select(0.005 if is_closing else 0.05):
                    key.data.read(key.fd)
                for index, child in list(running.items()):
                    if result := child.poll():
                        ended[index] = result
                        del running[index]
    finally:
        for child in running.values():
            child.end(signal.SIGKILL)
        for ending, handler in zip(ENDINGS, handlers, strict=True):
            signal.signal(ending, handler)
    return [ended[index] for index in range(len(tasks))]


def _next(waiting: list[tuple[int, Task]], running: dict[int, "_Child"]) -> tuple[int, Task] | None:
    has_room = sum(child.task.uses_ssh for child in running.values()) < MOST_WITH_SSH
    at = next((at for at, (_, task) in enumerate(waiting) if has_room or not task.uses_ssh), None)
    return None if at is None else waiting.pop(at)


class _Child:
    def __init__(self, task: Task, selector: selectors.BaseSelector, guard: Watchdog) -> None:
        self.task, self.selector, self.guard = task, selector, guard
        self.deadline, self.stopped = time.monotonic() + task.seconds, ""
        self.strays: list[psutil.Process] = []
        pairs = [os.pipe() for _ in ("output", "errors", "reply")]
        sys.stdout.flush()
        sys.stderr.flush()
        self.pid = os.fork()
        if self.pid == 0:
            _be_the_child(task, guard, *(writer for _, writer in pairs))
        self.received = {reader: bytearray() for reader, _ in pairs}
        self.pipes = set(self.received)
        for reader, writer in pairs:
            os.close(writer)
            os.set_blocking(reader, False)
            selector.register(reader, selectors.EVENT_READ, self)

    def read(self, pipe: int) -> None:
        with contextlib.suppress(BlockingIOError):
            while len(self.received[pipe]) <= MAX_OUTPUT_BYTES and (data := os.read(pipe, 65_536)):
                self.received[pipe] += data
            if len(self.received[pipe]) > MAX_OUTPUT_BYTES:
                self._stop(f"it printed over {MAX_OUTPUT_BYTES // 1_000_000} MB")
            self._close(pipe)

    def poll(self) -> Ended | None:
        # Asked by pid: something that it left running may hold the pipes open.
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if not pid:
            if time.monotonic() > self.deadline and self.stopped:
                self.end(signal.SIGKILL)
            elif time.monotonic() > self.deadline:
                self._stop(f"it timed out after {self.task.seconds} s")
            return None
        self._signal(signal.SIGKILL)
        self.guard.release(self.pid)
        for pipe in list(self.pipes):
            self.read(pipe)
            self._close(pipe)
        output, errors, reply = (data.decode(errors="replace") for data in self.received.values())
        code = os.waitstatus_to_exitcode(status)
        answer = json.loads(reply) if reply and not (code or self.stopped) else None
        return Ended(code, output, errors, answer, self.stopped)

    def end(self, ending: signal.Signals) -> None:
        # Some programs, such as timeout, leave the group.
        with contextlib.suppress(psutil.Error, SystemError):
            leader = psutil.Process(self.pid)
            self.strays += [leader, *leader.children(recursive=True)]
        self._signal(ending)

    def _signal(self, ending: signal.Signals) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.pid, ending)
        for process in self.strays:
            with contextlib.suppress(Exception):
                process.send_signal(ending)

    def _stop(self, reason: str) -> None:
        if not self.stopped:
            self.stopped, self.deadline = reason, time.monotonic() + GRACE_SECONDS
            self.end(signal.SIGTERM)

    def _close(self, pipe: int) -> None:
        if pipe in self.pipes:
            self.pipes.remove(pipe)
            self.selector.unregister(pipe)
            os.close(pipe)


def _be_the_child(task: Task, guard: Watchdog, output: int, errors: int, reply: int) -> NoReturn:
    def start() -> object:
        os.setsid()
        guard.watch(os.getpid())
        os.close(guard.pipe)
        for ending in (*ENDINGS, signal.SIGALRM):
            signal.signal(ending, signal.SIG_DFL)
        # In case the supervisor and its watchdog are both killed.
        signal.alarm(task.seconds + 10 * GRACE_SECONDS)
        for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (errors, 2)):
            os.dup2(source, target)
        # A daemon that a monitor starts would otherwise hold the job's lock, and stop every later run.
        for descriptor in map(int, os.listdir("/dev/fd")):
            with contextlib.suppress(OSError):
                os.set_inheritable(descriptor, descriptor <= 2)
        sys.stdout, sys.stderr = (os.fdopen(stream, "w", 1, errors="replace") for stream in (1, 2))
        answer = task.main()
        if isinstance(answer, Afresh):
            os.set_inheritable(reply, True)
            function = f"{answer.function.__module__}:{answer.function.__name__}"
            argv = processes.python_call(go_on, reply, function, answer.args)
            os.execv(argv[0], argv)
        return answer

    _reply_and_exit(start, reply)


def go_on(reply: int, function: str, args: list[object]) -> NoReturn:
    """Where the new interpreter of an `Afresh` starts."""
    os.set_inheritable(reply, False)
    sys.stdout = os.fdopen(1, "w", 1, errors="replace")
    _reply_and_exit(lambda: pkgutil.resolve_name(function)(*args), reply)


def _reply_and_exit(main: Callable[[], object], reply: int) -> NoReturn:
    code, own_pid = 1, os.getpid()
    try:
        answer = json.dumps(main())
        sys.stdout.flush()
        if os.getpid() == own_pid:
            with os.fdopen(reply, "w") as pipe:
                pipe.write(answer)
        code = 0
    except BaseException as error:
        print(*traceback.format_exception_only(error), file=sys.stderr, flush=True)
    finally:
        os._exit(code)
