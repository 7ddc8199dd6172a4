"""One command with secrets in its environment, and none in its output unless a person is reading."""

import contextlib
import os
import select
import signal
import subprocess
import time

from hub_checks.base.errors import HubError

from . import audience
from .masker import Masker

FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
PASSED_ON = (*FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
# How long the output of what the command left running is still passed on.
LINGER_SECONDS = 1


def run(argv: list[str], grants: dict[str, str], values: dict[str, str]) -> int:
    """Run a command with secrets in its variables, and mask them in its output.

    `grants` gives each variable's secret by name. When a signal ends the command, it ends this process.
    """
    environment = {**os.environ, **{variable: values[name] for variable, name in grants.items()}}
    out, err = (None if audience.is_person(descriptor) else subprocess.PIPE for descriptor in (1, 2))
    if out and err and os.path.sameopenfile(1, 2):
        err = subprocess.STDOUT  # One pipe keeps the order of the two.
    try:
        # Inherited descriptors stay open, for arguments such as <(...).
        child = subprocess.Popen(argv, env=environment, stdout=out, stderr=err, close_fds=False)
    except OSError as error:
        raise HubError(f"cannot run the command after --: {error.strerror}") from None
    for number in PASSED_ON:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: _pass_on(child, received))
    _relay(child, values)
    code = child.wait()
    if -code in PASSED_ON and -code != signal.SIGQUIT:
        signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    return code if code >= 0 else 128 - code


def _pass_on(child: subprocess.Popen[bytes], number: int) -> None:
    # The terminal has told the command already, and many take a second Ctrl-C as an order to stop uncleanly.
    if not (number in FROM_KEYBOARD and _is_in_foreground()):
        child.send_signal(number)


def _is_in_foreground() -> bool:
    with contextlib.suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _relay(child: subprocess.Popen[bytes], values: dict[str, str]) -> None:
    pipes = {pipe: (to, Masker(values)) for to, pipe in enumerate((child.stdout, child.stderr), 1) if pipe}
    deadline = float("inf")
    while pipes:
        is_last = time.monotonic() > deadline
        if child.poll() is not None:
            deadline = min(deadline, time.monotonic() + LINGER_SECONDS)
        for pipe in select.select(list(pipes), [], [], 0.1)[0]:
            to, masker = pipes[pipe]
            chunk = os.read(pipe.fileno(), 1 << 20)
            if not _write(to, masker.feed(chunk) if chunk else masker.finish()) or not chunk:
                # If our reader has gone, this is how the command learns of it.
                pipe.close()
                del pipes[pipe]
        if is_last:
            break
    for to, masker in pipes.values():
        _write(to, masker.finish())


def _write(descriptor: int, data: bytes) -> bool:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            select.select([], [descriptor], [])
        except BrokenPipeError:
            return False
    return True
