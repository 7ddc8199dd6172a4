"""Reaching a machine of `teams.machines`. Scripts go over standard input, so only sh ever reads them."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from hub_checks.adapters.system import ssh
from hub_checks.base import config, environment, processes, schema
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import safe

FOLDER = "agent-hub-overnight"
# No login of this machine is lent, whatever the user's ssh config says. The first of two options counts.
OPTIONS = ("-a", "-x", "-k", "-oClearAllForwardings=yes", "-oRemoteCommand=none", *ssh.OPTIONS[1:])
# What a profile prints comes before this.
MARK = "--- hub ---"
SECONDS = 120
Answer = TypeVar("Answer")


@dataclass
class Machine:
    name: str
    destination: str
    # Under the home folder there.
    directory: str

    def url(self, path: str) -> str:
        return f"ssh://{self.destination}/~/{self.directory}/{path}"

    def run(self, script: str, doing: str, timeout: float = SECONDS) -> str:
        """Run a script with a login shell's variables.

        `$base` is our folder, and `$plain_git` is git without those variables.
        """
        start = f'echo "\n{MARK}"; set -e; base="$HOME/{self.directory}"'
        line = f"exec sh -c {shlex.quote(_LOGIN)}"
        argv = ["ssh", "-T", *OPTIONS, "--", f"ssh://{self.destination}", line]
        try:
            text = os.fsencode(f"{{ {start}\n{script}\n}} </dev/null\n")
            result = processes.run(argv, stdin=text, timeout=timeout)
        except UnknownError:
            raise UnknownError(f"{self.name} gave no answer in {timeout:g} s") from None
        _, has_begun, output = result.stdout.decode(errors="replace").partition(f"{MARK}\n")
        reason = safe(processes.complaint(result)).removeprefix("hub: ")
        if result.returncode == ssh.NOT_RUN or not has_begun:
            raise UnknownError(f"cannot reach {self.name} ({self.destination}) without a prompt: {reason}")
        if result.returncode:
            raise HubError(f"could not {doing} on {self.name}: {reason}")
        return output

    def ask(self, script: str, doing: str, shape: type[Answer], timeout: float = SECONDS) -> Answer:
        """Run a script that prints JSON of this shape."""
        try:
            return self.check(json.loads(self.run(script, doing, timeout)), shape, doing)
        except ValueError:
            raise self._not_understood(doing) from None

    def check(self, answer: object, shape: type[Answer], doing: str) -> Answer:
        try:
            return schema.decode(answer, shape)
        except schema.Mismatch:
            raise self._not_understood(doing) from None

    def _not_understood(self, doing: str) -> HubError:
        step = f"run bin/doctor in ~/{self.directory}/hub"
        return HubError(f"could not {doing} on {self.name}", next_step=step, subject=self.name)

    def hand_over(self, *words: str) -> NoReturn:
        """Become ssh, with a terminal. The words must need no quoting, since any login shell reads them."""
        assert all(word == shlex.quote(word) for word in words)
        line = f"""exec "$SHELL" -l -c 'exec "$HOME/{self.directory}/hub/bin/hub" {" ".join(words)}'"""
        os.execvp("ssh", ["ssh", "-t", *OPTIONS, "--", f"ssh://{self.destination}", line])


_LOGIN = 'plain_git=$(command -v git); export plain_git; exec "$SHELL" -l -c "exec sh -s"'


def named(hub: Hub, name: str) -> Machine:
    values = config.require(hub)
    if (destination := values.teams.machines.get(name)) is None:
        listed = ", ".join(values.teams.machines) or "none"
        raise UsageError(f"{safe(name[:40])} is not in teams.machines in {config.FILE}, which lists {listed}")
    if _host(destination) == _host(values.remote.host):
        raise HubError(
            f"{name} is the box in remote.host; a team and the hub's notes go only to your own machine"
        )
    return Machine(name, destination, f"{FOLDER}/{values.id}")


def hub_line(*words: str) -> str:
    return f'cd "$base/hub"; bin/hub {shlex.join(words)}'


@contextlib.contextmanager
def git_over_ssh() -> Iterator[None]:
    """Give git our ssh options, in the environment, so that sync's calls and the gate get them too."""
    before = os.environ.get("GIT_SSH_COMMAND", "")
    environment.apply({"GIT_SSH_COMMAND": shlex.join(["ssh", "-T", *OPTIONS])})
    try:
        yield
    finally:
        environment.apply({"GIT_SSH_COMMAND": before})


def _host(destination: str) -> str:
    return destination.rpartition("@")[2].partition(":")[0].casefold()
