"""Starting an agent for a folder, in this terminal or in a new one."""

import os
import shlex
import shutil
import sys
import time
from typing import NoReturn

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import command_line, connections, preset, wiring
from hub_checks.adapters.hosts.dialect import Dialect
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.adapters.system import terminal
from hub_checks.adapters.walls import clients
from hub_checks.base import config, door, environment, files, progress
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.hub import Hub
from hub_checks.features.guard import shims
from hub_checks.features.peers import mirror
from hub_checks.flows.walls import running
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry

from . import brief, lifecycle, rules


def hidden_agents(hub: Hub, folder: str | None) -> list[str]:
    return [folders.agent_name(hidden) for hidden in Viewer(hub, folder).hidden_folders()]


def argv(hub: Hub, launch: Launch) -> list[str]:
    client = hosts.named(launch.host).wiring() if launch.host in hosts.NAMES else None
    if launch.effort and not (client and client.host.takes_effort):
        raise UsageError(f"{launch.host} has no option for the effort", next_step="leave out --effort")
    if client and (preset.BRIEF in launch.command or preset.PROMPT in launch.command):
        raise UsageError(
            f"the hub briefs {launch.host} by itself",
            next_step=f"take {preset.BRIEF} and {preset.PROMPT} out of its line of `hosts` in hub.yml",
        )
    if client:
        return [*command_line.words(hub, launch.command), *client.arguments(hub, launch)]
    if launch.model:
        raise UsageError(
            f"{launch.host} is a plain preset", next_step="give its own option for the model after --"
        )
    return preset.argv(hub, launch)


def describe(hub: Hub, launch: Launch) -> str:
    """The launch as a shell line."""
    variables = _variables(hub, launch)
    settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items() if value]
    return f"cd {shlex.quote(launch.directory)} && {' '.join(settings)} {shlex.join(argv(hub, launch))}"


def require_client(hub: Hub, launch: Launch) -> None:
    program = argv(hub, launch)[0]
    if shutil.which(program):
        return
    if launch.host not in hosts.NAMES:
        choices = ", ".join(dict.fromkeys([*hosts.NAMES, *config.require(hub).hosts]))
        raise HubError(f"{program} is not installed; a host is one of {choices}, or any program on PATH")
    host = hosts.named(launch.host)
    raise HubError(
        f"{program} is not installed",
        next_step=f"install {host.title}, or set {host.command_setting} in hub.yml",
    )


def connect_on_first_use(hub: Hub, launch: Launch) -> None:
    if launch.host in hosts.NAMES and hosts.named(launch.host).needs_connecting:
        for line in connections.ensure(hub, launch.host):
            progress.say(line)


def run_here(hub: Hub, launch: Launch) -> NoReturn:
    launch.door = door.new(hub.root) if launch.is_walled else ""
    words = argv(hub, launch)
    environment.apply(dict.fromkeys(wiring.session_variables(), "") | _variables(hub, launch))
    os.environ["PATH"] = shims.first_in(hub, os.environ.get("PATH", os.defpath))
    if launch.host not in hosts.NAMES:
        _begin_plain_session(hub, launch)
    os.chdir(launch.directory)
    os.environ["PWD"] = launch.directory
    if launch.is_walled:
        start_in = launch.directory if launch.is_directory_named else ""
        host = hosts.named(launch.host) if launch.host in hosts.NAMES else clients.named_in(words)
        sys.exit(running.run(hub, launch.folder, words, host, start_in, launch.door))
    os.execvp(words[0], words)


def run_in_window(hub: Hub, folder: str | None, kind: str, work_args: list[str]) -> str:
    """The window runs `work --here`, which sheds whatever a shared tmux server inherited."""
    script = hub.records("launch", f"{os.urandom(6).hex()}.sh")
    lines = [
        'rm -f "$0"',
        f"PATH={shlex.quote(os.environ.get('PATH', os.defpath))}",
        shlex.join([hub.path("bin", "hub"), "work", "--here", *work_args])
        + " || { echo 'Press Enter to close.'; read -r _; }",
    ]
    files.write_atomic(script, "\n".join(lines) + "\n", mode=0o600)
    try:
        return terminal.open_window(kind, script, config.unique_name(hub), folder or folders.ROOT)
    except HubError:
        files.remove(script)
        raise


def _begin_plain_session(hub: Hub, launch: Launch) -> None:
    """What a start hook would do. The program takes over this process, and so its id."""
    host = os.path.basename(launch.host)
    session = registry.begin(hub, host, os.urandom(8).hex(), launch.folder, os.getpid(), time.time())
    session.directory, session.task = launch.directory, launch.prompt
    notes = lifecycle.start(hub, session, after_compaction=False)
    text = brief.brief(hub, launch.folder, Dialect.cap, launch.folder is None, notes)
    given = rules.rules(hub, launch.folder, None, launch.folder is None)
    handed = lifecycle.handed_over(hub, session)
    files.write_atomic(preset.brief_path(hub, launch), f"{given}\n\n{handed}{text}\n", mode=0o600)
    mirror.poke(hub)


def _variables(hub: Hub, launch: Launch) -> dict[str, str]:
    is_known = launch.host in hosts.NAMES
    wrapper = hosts.named(launch.host).wiring().wrapper_variables(hub, launch.command) if is_known else {}
    # Copilot runs its hooks at the top of the repo, and a Code table may name a directory inside one.
    top = work_tree(launch.directory, (hub.root, os.path.expanduser("~")))
    return environment.for_session(hub, launch.folder, list(wrapper)) | {
        environment.HOST: launch.host,
        environment.MEMBER: launch.member,
        environment.HANDOFF: launch.handoff,
        environment.DIRECTORY: top if top and os.path.isdir(launch.directory) else launch.directory,
        preset.BRIEF_VARIABLE: "" if is_known else preset.brief_path(hub, launch),
    }
