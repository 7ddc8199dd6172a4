"""Running other programs. Hooks import this module but seldom use it, so subprocess is imported late."""

from __future__ import annotations

import os
import sys

from . import quick_json
from .errors import HubError, UnknownError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from subprocess import CompletedProcess, Popen


def run(
    argv: Sequence[str],
    *,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = 60,
) -> CompletedProcess[bytes]:
    """Run with no terminal, so that nothing can prompt. At the time limit its whole group is ended."""
    import subprocess

    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise HubError(f"cannot run {argv[0]}: {error.strerror}") from None
    with process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except (subprocess.TimeoutExpired, KeyboardInterrupt) as error:
            end_group(process)
            if isinstance(error, KeyboardInterrupt):
                raise
            raise UnknownError(f"{os.path.basename(argv[0])} gave no answer in {timeout:g} s") from None
    return subprocess.CompletedProcess(argv, process.returncode, output, errors)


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


def end_group(process: Popen[bytes], grace_seconds: float = 2) -> None:
    import signal
    import subprocess

    # git removes its lock files on SIGTERM, so that comes first.
    for ending in (signal.SIGTERM, signal.SIGKILL):
        try:
            os.killpg(process.pid, ending)
            process.wait(grace_seconds)
        except (OSError, subprocess.TimeoutExpired):
            pass


def complaint(result: CompletedProcess[bytes]) -> str:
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
    import subprocess

    null = subprocess.DEVNULL
    return subprocess.Popen(argv, cwd=cwd, stdin=null, stdout=null, stderr=null, start_new_session=True)


def in_background(root: str, *command: str) -> None:
    detach([os.path.join(root, "bin", "hub"), *command], root)


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except PermissionError:
        # Another user's process is not our session either. But Codex's macOS sandbox refuses every signal.
        return "CODEX_SANDBOX" in os.environ
    except (OSError, OverflowError):
        return False
    return True


def pid_space() -> str:
    """A name for this process's pid namespace. A pid means the same only within one."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
