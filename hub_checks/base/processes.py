"""Running other programs."""

from __future__ import annotations

import os
import select
import sys
import time

from . import quick_json, spawning
from .errors import HubError, UnknownError
from .schema import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from io import FileIO
    from subprocess import Popen

    Child = spawning.Spawned | Popen[bytes]

SIGKILL, SIGTERM = 9, 15
BLOCK_BYTES = 65_536


class Finished(Struct):
    """How a program ended, and what it wrote."""

    returncode: int
    stdout: bytes
    stderr: bytes


def run(
    argv: Sequence[str],
    *,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = 60,
) -> Finished:
    """Run with no terminal, so that nothing can prompt. At the time limit its whole group is ended."""
    deadline = time.monotonic() + timeout
    (its_input, to_input), (output, its_output), (errors, its_errors) = os.pipe(), os.pipe(), os.pipe()
    with open(to_input, "wb", 0) as feed, open(output, "rb", 0), open(errors, "rb", 0):
        try:
            process = spawning.start(argv, (its_input, its_output, its_errors), cwd, env)
        except OSError as error:
            raise HubError(f"cannot run {argv[0]}: {error.strerror}") from None
        finally:
            for descriptor in (its_input, its_output, its_errors):
                os.close(descriptor)
        try:
            written = _exchange(feed, stdin, (output, errors), deadline)
            if written is None or (code := _wait(process, deadline)) is None:
                raise UnknownError(f"{os.path.basename(argv[0])} gave no answer in {timeout:g} s")
        except BaseException:
            end_group(process)
            raise
    return Finished(code, *written)


def _exchange(feed: FileIO, data: bytes, outputs: Sequence[int], deadline: float) -> list[bytes] | None:
    """Feed a program while reading its outputs to their ends, so that neither side waits for the other.

    Returns None at the deadline.
    """
    unsent, blocks = memoryview(data), {output: list[bytes]() for output in outputs}
    waiting = {feed.fileno(): select.POLLOUT} | dict.fromkeys(outputs, select.POLLIN)
    os.set_blocking(feed.fileno(), False)
    while waiting:
        if (seconds := deadline - time.monotonic()) <= 0:
            return None
        poller = select.poll()
        for descriptor, event in waiting.items():
            poller.register(descriptor, event)
        for descriptor, _ in poller.poll(min(seconds, 60) * 1000):
            if descriptor in blocks:
                blocks[descriptor].append(block := os.read(descriptor, BLOCK_BYTES))
                if not block:
                    del waiting[descriptor]
            elif not (unsent := _send(feed, unsent)):
                feed.close()
                del waiting[descriptor]
    return [b"".join(blocks[output]) for output in outputs]


def _send(feed: FileIO, data: memoryview) -> memoryview:
    """Write what the pipe takes, and return the rest. None is left once the program has stopped reading."""
    try:
        return data[feed.write(data[:BLOCK_BYTES]) or 0 :]
    except BrokenPipeError:
        return data[:0]


def _wait(process: Child, deadline: float) -> int | None:
    """The exit code, or None at the deadline."""
    pause = 0.00005
    while (code := process.poll()) is None and time.monotonic() < deadline:
        time.sleep(pause := min(pause * 2, 0.05))
    return code


def python_call(function: Callable[..., object], *args: object) -> list[str]:
    """The command that calls one of our functions in a new interpreter. Its arguments go as JSON."""
    start = (
        "import importlib, json, sys; sys.path[:], module, name, args = json.loads(sys.argv[1]); "
        "getattr(importlib.import_module(module), name)(*args)"
    )
    call = quick_json.dumps([sys.path, function.__module__, function.__name__, args])
    return [
        sys.executable,
        "-I",
        "-S",
        "-X",
        "utf8",
        *(["-B"] if sys.dont_write_bytecode else []),
        "-c",
        start,
        call,
    ]


def end_group(process: Child, grace_seconds: float = 2) -> None:
    # git removes its lock files on SIGTERM, so that comes first.
    for ending in (SIGTERM, SIGKILL):
        try:
            os.killpg(process.pid, ending)
        except OSError:
            pass
        _wait(process, time.monotonic() + grace_seconds)


def complaint(result: Finished) -> str:
    """The line of a failed program's output that most likely says why."""
    text = (result.stderr or result.stdout).decode(errors="replace")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    errors = [line for line in lines if line.lower().startswith(("fatal", "error"))]
    return (errors[0] if errors else lines[-1] if lines else f"exit code {result.returncode}")[:300]


def checked(argv: Sequence[str], doing: str, *, cwd: str | None = None, timeout: float = 60) -> str:
    result = run(argv, cwd=cwd, timeout=timeout)
    if result.returncode:
        raise HubError(f"could not {doing}: {complaint(result)}")
    return result.stdout.decode(errors="replace")


def detach(argv: Sequence[str], cwd: str) -> Popen[bytes]:
    """Start a program that outlives this process, even when the client ends the hook's process group."""
    with open(os.devnull, "r+b", 0) as null:
        return spawning.popen(argv, [null.fileno()] * 3, cwd)


def in_background(root: str, *command: str) -> None:
    """Detach one of the hub's commands, at its root."""
    argv = [os.path.join(root, "bin", "hub"), *command]
    # A server has subprocess loaded, and needs it to reap its children. A hook ends before they do.
    if "subprocess" in sys.modules:
        detach(argv, root)
        return
    with open(os.devnull, "r+b", 0) as null:
        spawning.start(["/bin/sh", "-c", 'cd "$0" && exec "$@"', root, *argv], [null.fileno()] * 3)


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except PermissionError:
        # Another user's process is not our session either. But Codex's macOS sandbox refuses every signal.
        return "CODEX_SANDBOX" in os.environ
    except (OSError, OverflowError):
        return False
    return not _is_zombie(pid)


def _is_zombie(pid: int) -> bool:
    """Whether it has ended and no parent has collected it, which in a container may never happen."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            return file.read(512).rpartition(b") ")[2].startswith(b"Z")
    except OSError:
        return False


def command_line(pid: int) -> list[str]:
    """A process's words, for a hook, which cannot load psutil. `ps` splits an argument that has spaces."""
    try:
        if not os.path.isdir("/proc/self"):
            return run(["ps", "-ww", "-o", "args=", "-p", str(pid)]).stdout.decode(errors="replace").split()
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            return file.read().decode(errors="replace").split("\0")
    except (OSError, HubError):
        return []


def pid_space() -> str:
    """A name for this process's pid namespace. A pid means the same only within one."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
