"""Starting an agent for a folder, in this terminal or in a new one."""

import os
import shlex
import shutil
from typing import NoReturn

from ..core import config, environment, files
from ..core.errors import HubError
from ..core.hub import Hub
from ..hosts.claude import install
from ..hosts.claude import launch as claude
from ..hosts.claude.launch import Launch
from ..machine import terminal
from ..notes import folders
from ..notes.privacy import Viewer


def hidden_agents(hub: Hub, folder: str | None) -> list[str]:
    viewer = Viewer(hub, folder)
    return [folders.agent_name(each) for each in folders.list_folders(hub) if not viewer.sees(each)]


def describe(hub: Hub, launch: Launch) -> str:
    """The launch as a shell line."""
    variables = _variables(hub, launch)
    settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items() if value]
    return (
        f"cd {shlex.quote(launch.directory)} && {' '.join(settings)} {shlex.join(claude.argv(hub, launch))}"
    )


def require_client(hub: Hub, launch: Launch) -> None:
    program = claude.argv(hub, launch)[0]
    if not shutil.which(program):
        raise HubError(f"{program} is not installed; install Claude Code, or set agent.command in hub.yml")


def run_here(hub: Hub, launch: Launch) -> NoReturn:
    argv = claude.argv(hub, launch)
    environment.apply(dict.fromkeys(claude.SESSION_VARIABLES, "") | _variables(hub, launch))
    os.chdir(launch.directory)
    os.environ["PWD"] = launch.directory
    os.execvp(argv[0], argv)


def run_in_window(hub: Hub, folder: str | None, kind: str, work_args: list[str]) -> str:
    """The window runs `work --here`, which sheds whatever a shared tmux server inherited."""
    script = hub.kept("launch", f"{os.urandom(6).hex()}.sh")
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


def _variables(hub: Hub, launch: Launch) -> dict[str, str]:
    return environment.for_session(hub, launch.folder, list(install.wrapper_variables(hub, launch.command)))
