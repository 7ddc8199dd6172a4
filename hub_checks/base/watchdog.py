"""A temporary folder, and a process that cleans up after its owner however the owner ends.

The process waits on a pipe that only the owner holds open. Then it ends the programs that it was told to
watch, with all that they started, and removes the folder.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from . import processes

if TYPE_CHECKING:
    from psutil import Process

# A program with the folder's path in this variable is ended too, even if it has detached itself.
MARK = "HUB_RUN"
# No descendant of its owner, since an agent's shell tool kills a whole tree of processes.
DETACH = 'exec 3<&0; "$@" <&3 3<&- &'
GRACE_SECONDS = 2
MAX_LOG_BYTES = 50_000_000


class Watchdog:
    def __init__(self, directory: str, pipe: int) -> None:
        self.directory, self.pipe = directory, pipe

    def watch(self, pid: int) -> None:
        """Have a process ended if ours dies. The process must lead a session of its own."""
        self._tell(pid)

    def release(self, pid: int) -> None:
        """Stop watching a process. Call it once the process has ended, since another may get its number."""
        self._tell(-pid)

    def run(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], log: str, seconds: float
    ) -> int | None:
        """Run a program with its output going to `log`. Returns its exit code, or None at the time limit."""
        deadline = time.monotonic() + seconds
        with open(log, "ab") as output:
            output.truncate(0)
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**env, MARK: self.directory},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            self.watch(process.pid)
            try:
                while time.monotonic() < deadline:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        return process.wait(0.5)
                    # Endless output must not fill the disk, and only its end is read.
                    if os.fstat(output.fileno()).st_size > MAX_LOG_BYTES:
                        output.truncate(0)
                return None
            finally:
                processes.end_group(process)
                self.release(process.pid)

    def _tell(self, number: int) -> None:
        with contextlib.suppress(BrokenPipeError):  # Someone has ended it, and the work goes on.
            os.write(self.pipe, b"%d\n" % number)


@contextlib.contextmanager
def guarded_directory(prefix: str, has_marked_programs: bool = True) -> Iterator[Watchdog]:
    directory = os.path.realpath(tempfile.mkdtemp(prefix=prefix))
    argv = ["/bin/sh", "-c", DETACH, "sh", *processes.python_call(clean_up, directory, has_marked_programs)]
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    try:
        with subprocess.Popen(
            argv, cwd="/", stdin=pipe, stdout=pipe, stderr=null, start_new_session=True
        ) as process:
            assert process.stdin
            try:
                yield Watchdog(directory, process.stdin.fileno())
            finally:
                process.communicate()  # Its output closes once it has cleaned up.
    finally:
        remove_tree(directory)


def clean_up(directory: str, has_marked_programs: bool) -> None:
    """What the watching process does."""
    sessions: set[int] = set()
    for number in map(int, sys.stdin):
        sessions = (sessions | {number}) if number > 0 else (sessions - {-number})
    try:
        if sessions or has_marked_programs:
            _end_programs(sessions, directory)
    finally:
        remove_tree(directory)


def remove_tree(directory: str) -> None:
    """Read-only folders too, such as Go's module cache."""
    for parent, names, _ in os.walk(directory):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path) and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                with contextlib.suppress(OSError):
                    os.chmod(path, 0o700)
    shutil.rmtree(directory, ignore_errors=True)


def _end_programs(sessions: set[int], directory: str) -> None:
    import psutil

    found: set[Process] = set()
    for ending in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        # On macOS, psutil raises SystemError for some processes of other users.
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError, SystemError):
                if os.getsid(process.pid) in sessions or process.environ().get(MARK) == directory:
                    found |= {process, *process.children(recursive=True)}
        if not found:
            return
        for process in found:
            with contextlib.suppress(psutil.Error):
                process.send_signal(ending)
        found = set(psutil.wait_procs(found, GRACE_SECONDS if ending == signal.SIGTERM else 0.1)[1])
