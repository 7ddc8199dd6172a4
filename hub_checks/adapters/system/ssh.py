"""Running something on the hub's remote box, without ever prompting."""

import os
import shlex
import subprocess
from typing import TYPE_CHECKING, NoReturn

from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.processes import Finished

if TYPE_CHECKING:  # `bin/remote` runs before the libraries are installed.
    from hub_checks.base.config_schema import Remote

OPTIONS = ("-T", "-oBatchMode=yes", "-oConnectTimeout=10", "-oServerAliveInterval=15")
# ssh's own exit code for a command that never ran.
NOT_RUN = 255


def argv(remote: "Remote", command: list[str]) -> list[str]:
    """The ssh command, to be run in the hub. One word is a line for the box's shell; several stay intact."""
    if not remote.host:
        raise HubError("this hub has no remote box", next_step=f"set remote.host in {config.FILE}")
    options = {"-l": remote.user, "-p": str(remote.port or ""), "-i": os.path.expanduser(remote.key)}
    words = [word for option, value in options.items() if value for word in (option, value)]
    line = command[0] if len(command) == 1 else " ".join(map(_quoted, command))
    return ["ssh", *OPTIONS, *words, "--", remote.host, _entering(remote) + line]


def run(hub: Hub, command: list[str], timeout: float) -> Finished:
    """Run a command there. ssh stays in the caller's process group, so that it ends with that."""
    remote = config.require(hub).remote
    try:
        done = subprocess.run(
            argv(remote, command), cwd=hub.root, input=b"", capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise UnknownError(f"{remote.host} gave no answer in {timeout:g} s") from None
    except OSError as error:
        raise HubError(f"cannot run ssh: {error.strerror}") from None
    return Finished(done.returncode, done.stdout, done.stderr)


def hand_over(hub: Hub, command: list[str]) -> NoReturn:
    """Become ssh, which then has this process's input, output, signals and exit code."""
    words = argv(config.require(hub).remote, command)
    os.chdir(hub.root)
    try:
        os.execvp(words[0], words)
    except OSError as error:
        raise HubError(f"cannot run ssh: {error.strerror}") from None


def _entering(remote: "Remote") -> str:
    # A login starts at home, and a quoted ~ would not be expanded.
    directory = remote.dir.removeprefix("~/")
    if directory in ("", "~"):
        return ""
    problem = f"hub: cannot enter {remote.dir} on {remote.host}; create it, or correct remote.dir in hub.yml"
    refusal = shlex.join(["sh", "-c", f'printf "%s\\n" "$0" >&2; exit {NOT_RUN}', problem])
    return f"cd -- {_quoted(directory)} 2>/dev/null || exec {refusal}; "


def _quoted(word: str) -> str:
    # shlex leaves a leading = bare, and zsh expands that to a program's path.
    return "'='" + shlex.quote(word[1:]) if word.startswith("=") else shlex.quote(word)
