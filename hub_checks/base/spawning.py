"""Starting a program in a session of its own. The usual case does without subprocess, a slow import."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Mapping, Sequence
    from subprocess import Popen
else:
    import _signal as signal  # Without the enums around it.

# Python ignores these signals, and a child would inherit that.
IGNORED_HERE = (signal.SIGPIPE, signal.SIGXFSZ)


class Spawned:
    """A child process, with the part of `Popen` that is needed to wait for it and to end it."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.returncode: int | None = None

    def poll(self) -> int | None:
        """Its exit code, or None while it runs."""
        if self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, os.WNOHANG)
            except ChildProcessError:  # Whoever started us has SIGCHLD ignored, so no code is kept.
                ended, status = self.pid, 0
            self.returncode = os.waitstatus_to_exitcode(status) if ended else None
        return self.returncode


def start(
    argv: Sequence[str], streams: Sequence[int], cwd: str | None = None, env: Mapping[str, str] | None = None
) -> Spawned | Popen[bytes]:
    """Start a program whose only open files are `streams`: its input, output and errors. Raises OSError."""
    # posix_spawn cannot change the folder, and looks for the program on our own PATH.
    if cwd is None and (env is None or env.get("PATH") == os.environ.get("PATH")) and min(streams) > 2:
        try:
            return _spawn(argv, streams, os.environ if env is None else env)
        except (OSError, ValueError, NotImplementedError):
            pass  # Some builds of Python cannot start a session this way. A real fault is raised below.
    return popen(argv, streams, cwd, env)


def popen(
    argv: Sequence[str], streams: Sequence[int], cwd: str | None, env: Mapping[str, str] | None = None
) -> Popen[bytes]:
    """As `start`, through subprocess, which also reaps a child that nobody waits for."""
    import subprocess

    stdin, stdout, stderr = streams
    return subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )


def _spawn(argv: Sequence[str], streams: Sequence[int], env: Mapping[str, str]) -> Spawned:
    inherited = filter(_would_leak, map(int, os.listdir("/dev/fd")))
    actions = [
        *((os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)),
        *((os.POSIX_SPAWN_CLOSE, number) for number in inherited),
    ]
    pid = os.posix_spawnp(argv[0], list(argv), env, file_actions=actions, setsid=True, setsigdef=IGNORED_HERE)
    return Spawned(pid)


def _would_leak(descriptor: int) -> bool:
    try:
        return descriptor > 2 and os.get_inheritable(descriptor)
    except OSError:
        return False  # It was that of the listing itself.
