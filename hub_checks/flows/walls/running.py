"""Running a program inside a folder's walls. This process stays outside, as the keeper of their door."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from collections.abc import Iterator

from hub_checks.adapters import walls
from hub_checks.adapters.hosts import Host
from hub_checks.adapters.walls import checkouts, clients, reach
from hub_checks.adapters.walls.plans import Plan
from hub_checks.adapters.walls.rules import HIDDEN
from hub_checks.base import door, environment, files, processes, progress, spawning
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.walls import OPENED
from hub_checks.base.text import shell_word
from hub_checks.model.notes import folders

from .keeping import Keeper

ENDINGS = (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM)
# The program that holds the walls must outlast these signals, so it starts with them ignored. This runs
# first inside: it undoes that, says that the walls stand and whom to signal, and becomes the command.
FIRST_INSIDE = """
import _signal, posix, sys
pipe, signals, program, *words = sys.argv[1:]
for number in signals.split(): _signal.signal(int(number), _signal.SIG_DFL)
posix.write(int(pipe), b"%d" % posix.getpid()); posix.close(int(pipe))
try: posix.execv(program, words)
except OSError as error: print(f"hub: cannot run {words[0]}: {error.strerror}", file=sys.stderr)
sys.exit(126)
"""


def run(
    hub: Hub, folder: str | None, argv: list[str], host: Host | None, start_in: str = "", way: str = ""
) -> int:
    """Run a command here, and return its exit code. `start_in` is a checkout that the owner has named.

    `way` is the path for the door, if the command has been told it.
    """
    program, plan, name = _find(argv[0]), Plan(hub, folder), folder or folders.ROOT
    for line in left_closed(plan):
        progress.say(line)
    named = checkouts.of_path(hub, start_in) if start_in else []
    # A team's orchestrator has the hub add worktrees beside its own.
    team = [os.path.dirname(start_in)] if start_in and environment.MEMBER in os.environ else []
    with _door(plan, way or door.new(hub.root)) as way:
        inside = plan.for_agent(host, way, named)
        if inside.access(os.getcwd()) == HIDDEN:
            raise HubError(f"this directory is hidden by the walls of {name}", next_step="start in another")
        keeper = Keeper(plan, way, inside, lambda: plan.for_commands([*named, *team]))
        environment.apply({environment.HUB: hub.root, environment.FOLDER: folder or "", door.VARIABLE: way})
        environment.apply(clients.own_store(hub, folder, host))
        signalled = _watch_children()
        code = keeper.serve(_start(walls.command(inside), program, argv), signalled)
        keeper.remove_links_out()
    del os.environ[door.VARIABLE]
    if keeper.has_had_hooks:
        # For a session that ended without its last hook, and for what needs the other hubs in view.
        processes.in_background(hub.root, "finish")
    return code if code >= 0 else 128 - code


def left_closed(plan: Plan) -> list[str]:
    return [
        f"{place} stays closed, since it came into the Code table while a walled session ran. "
        f"To open it: bin/new {plan.folder or 'FOLDER'} --repo {shell_word(place)}"
        for place in plan.left_closed
        if os.path.lexists(f"{place}/.git")
    ]


def _find(program: str) -> str:
    places = [program] if "/" in program else [f"{folder}/{program}" for folder in os.get_exec_path()]
    if found := next(
        (place for place in places if os.path.isfile(place) and os.access(place, os.X_OK)), None
    ):
        return found
    raise HubError(f"cannot run {program}: there is no such program")


@contextlib.contextmanager
def _door(plan: Plan, way: str) -> Iterator[str]:
    """A new door's folder. Those of keepers that were killed are cleared first."""
    hub, name = plan.hub, os.path.basename(way)
    for stored in OPENED.every(hub):
        earlier = os.path.basename(stored.path).removesuffix(".json")
        if not files.is_locked(_lock(hub, earlier)):
            _clear(hub, earlier)
    with files.Lock(_lock(hub, name)):
        places = {own: [*{*plan.code.get(own, [])} - {*plan.left_closed}] for own in plan.own}
        checkouts.note_start(hub, name, places)
        os.makedirs(way, mode=0o700)
        try:
            yield way
        finally:
            _clear(hub, name)


def _lock(hub: Hub, name: str) -> str:
    return hub.records("locks", f"door-{name}")


def _clear(hub: Hub, name: str) -> None:
    checkouts.note_end(hub, name)
    way = f"{door.all_doors(hub.root)}/{name}"
    with contextlib.suppress(OSError):
        for parent, _, names in os.walk(way, topdown=False):
            for file in names:
                os.unlink(f"{parent}/{file}")
            os.rmdir(parent)
    files.remove(reach.record_of(way))
    files.remove(_lock(hub, name))


def _watch_children() -> int:
    """A pipe that gets a byte at each signal."""
    signalled, on_signal = os.pipe()
    os.set_blocking(on_signal, False)
    signal.set_wakeup_fd(on_signal, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return signalled


def _start(walled: list[str], program: str, argv: list[str]) -> spawning.Spawned:
    """Start the command in this terminal, and pass on the signals that only this process gets."""
    heeded = [number for number in ENDINGS if signal.signal(number, signal.SIG_IGN) != signal.SIG_IGN]
    signals = " ".join(str(int(number)) for number in (*heeded, *spawning.IGNORED_HERE))
    told, tell = os.pipe()
    os.set_inheritable(tell, True)
    first = [sys.executable, "-I", "-S", "-c", FIRST_INSIDE, str(tell), signals, program, *argv]
    child = spawning.Spawned(os.posix_spawn(walled[0], [*walled, *first], os.environ))
    os.close(tell)
    if not (pid := os.read(told, 32)):
        walls.require()
        raise UnknownError("the walls could not be put up, so nothing was run")

    def pass_on(number: int, _: object) -> None:
        with contextlib.suppress(OSError):
            if number in (signal.SIGHUP, signal.SIGTERM) or not _is_in_foreground():
                os.kill(int(pid), number)

    for number in heeded:
        signal.signal(number, pass_on)
    return child


def _is_in_foreground() -> bool:
    """Whether a terminal has sent the same signal to the command."""
    try:
        terminal = os.open("/dev/tty", os.O_RDONLY)
    except OSError:
        return False
    try:
        return os.tcgetpgrp(terminal) == os.getpgrp()
    finally:
        os.close(terminal)
