"""Keeping a door: running the commands that are asked for, until the walled program ends."""

from __future__ import annotations

import contextlib
import os
import select
import stat
from collections.abc import Callable

from hub_checks.adapters import walls
from hub_checks.adapters.walls import reach
from hub_checks.adapters.walls.plans import Plan
from hub_checks.adapters.walls.rules import HIDDEN, Walls
from hub_checks.base import door, processes, spawning
from hub_checks.base.errors import HubError, explain
from hub_checks.model.notes import folders

from . import admission

MAX_REQUEST_BYTES = 10_000_000


class Keeper:
    """`inside` are the walls around the callers, and `outside` gives those around their commands."""

    def __init__(self, plan: Plan, way: str, inside: Walls, outside: Callable[[], Walls]) -> None:
        self.plan, self.way, self.inside, self.outside = plan, way, inside, outside
        self.has_had_hooks = False
        self._start: list[str] = []
        self._rung = b""
        # By the pipe that waits for its exit code.
        self._running: dict[int, processes.Child] = {}
        self._abandoned: list[processes.Child] = []
        os.mkfifo(f"{way}/{door.BELL}", 0o600)
        self._bell = os.open(f"{way}/{door.BELL}", os.O_RDWR | os.O_NONBLOCK)
        self._opened = os.fstat(self._bell).st_ctime

    def serve(self, program: processes.Child, signalled: int) -> int:
        """Returns the program's exit code. `signalled` becomes readable when any child ends."""
        while (code := program.poll()) is None:
            poller = select.poll()
            for descriptor in (self._bell, signalled, *self._running):
                poller.register(descriptor, 0 if descriptor in self._running else select.POLLIN)
            for descriptor, _ in poller.poll():
                if descriptor == signalled:
                    os.read(signalled, 4096)
                elif descriptor in self._running:
                    self._abandon(descriptor)
                else:
                    *names, self._rung = (self._rung[-100:] + os.read(self._bell, 4096)).split(b"\n")
                    for name in filter(bytes.isalnum, names):
                        with contextlib.suppress(OSError, ValueError):  # The caller has gone.
                            self._answer(name.decode())
            self._report()
        os.close(self._bell)
        return code

    def remove_links_out(self) -> None:
        """Remove the links among the notes that lead to something hidden, which the hub would read out."""
        pending = self.plan.notes()
        while pending:
            with contextlib.suppress(OSError):
                for entry in list(os.scandir(pending.pop())):
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif entry.is_symlink() and self._is_new_way_out(entry):
                        os.unlink(entry)

    def _is_new_way_out(self, link: os.DirEntry[str]) -> bool:
        is_new = link.stat(follow_symlinks=False).st_ctime >= self._opened
        return is_new and self.inside.access(link.path) == HIDDEN

    def _answer(self, name: str) -> None:
        with contextlib.ExitStack() as stack:
            place = os.open(f"{self.way}/{name}", os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            stack.callback(_remove, place, f"{self.way}/{name}")

            def take(file: str, flags: int, is_kind: Callable[[int], bool] = stat.S_ISFIFO) -> int:
                descriptor = os.open(file, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place)
                stack.callback(os.close, descriptor)
                if not is_kind(os.fstat(descriptor).st_mode):
                    raise ValueError(file)
                os.set_blocking(descriptor, True)
                return descriptor

            request = os.read(take(door.REQUEST, os.O_RDONLY, stat.S_ISREG), MAX_REQUEST_BYTES)
            streams = list(map(take, door.STREAMS, (os.O_RDONLY, os.O_WRONLY, os.O_WRONLY)))
            end = take(door.END, os.O_WRONLY)
            os.write(end, door.TAKEN)
            try:
                command = self._run(*door.unpack(request), streams)
                self._running[os.dup(end)] = command
            except (HubError, OSError) as error:
                os.write(streams[2], f"hub: {explain(error)}\n".encode(errors="replace"))
                os.write(end, b"1")

    def _run(
        self, cwd: str, parent: int, words: list[str], variables: dict[str, str], streams: list[int]
    ) -> processes.Child:
        hub = self.plan.hub
        if refusal := admission.refusal(words, self.plan.folder or folders.ROOT):
            raise HubError(refusal)
        self.has_had_hooks |= words[0] == "hook"
        self.remove_links_out()
        if not self._start:
            reach.record(self.way, self.inside)
            self._start = walls.command(self.outside())
        argv = [*self._start, hub.path("bin", "hub"), *words]
        directory = cwd if os.path.isdir(cwd) and self.inside.access(cwd) != HIDDEN else "/"
        return spawning.popen(argv, streams, directory, admission.variables(variables, parent, self.way))

    def _abandon(self, end: int) -> None:
        """End a command whose caller has gone, as it would have ended with that caller."""
        command = self._running.pop(end)
        os.close(end)
        with contextlib.suppress(OSError):
            os.killpg(command.pid, processes.SIGTERM)
        self._abandoned.append(command)

    def _report(self) -> None:
        self._abandoned = [command for command in self._abandoned if command.poll() is None]
        for end, command in list(self._running.items()):
            if (code := command.poll()) is not None:
                with contextlib.suppress(OSError):
                    os.write(end, b"%d" % (code if code >= 0 else 128 - code))
                os.close(end)
                del self._running[end]


def _remove(place: int, path: str) -> None:
    for name in (door.REQUEST, door.END, *door.STREAMS):
        with contextlib.suppress(OSError):
            os.unlink(name, dir_fd=place)
    os.close(place)
    os.rmdir(path)
