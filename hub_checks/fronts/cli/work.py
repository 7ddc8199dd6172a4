import argparse
import os

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import wiring
from hub_checks.adapters.hosts.claude import launch as claude
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.adapters.system import terminal
from hub_checks.base import config, defaults, progress
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.creating import auto_memory
from hub_checks.flows.sessions import checkouts, continuing, launcher, specialists
from hub_checks.flows.walls import choosing
from hub_checks.model.notes import access, folders
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.sessions import handoffs

from . import commands
from .output import add_json_option, show, write

EXAMPLE = 'bin/work ops/environments infra --prompt "Renew the staging certificate" -- --permission-mode plan'


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", help="a folder, or hub for the main session")
    add(
        "repo",
        nargs="?",
        help="OWNER/NAME or NAME from the folder's Code table; the default is its first row",
    )
    add("--here", action="store_true", help="run in this terminal")
    add("--in", dest="directory", default="", metavar="DIR", help="start there, as in a worktree of the repo")
    add("--member", default="", help=argparse.SUPPRESS)
    add("--walled", action="store_true", help="inside the folder's walls; see bin/hub wall")
    add("--dry-run", action="store_true", help="print the command; clone and start nothing")
    add("--prompt", default="", metavar="TEXT", help="the session's first message")
    add(
        "--continue",
        dest="continues",
        nargs="?",
        const="",
        metavar="SESSION",
        help="hand over a session's task, findings, failed attempts and open files; by default the latest",
    )
    add("--host", help=f"{', '.join(hosts.NAMES)}, a name from `hosts` in hub.yml, or a program")
    add("--claude", metavar="CMD", help="the Claude Code program or wrapper to run")
    add("--model")
    add("--effort", choices=defaults.EFFORTS)
    add("--no-remote", action="store_true", help="without Remote Control")
    add("--agent-model", action="append", default=[], metavar="[NAME=]MODEL", help="for specialist agents")
    add("--agent-effort", action="append", default=[], metavar="[NAME=]EFFORT", help="for specialist agents")
    add_json_option(parser)
    parser.usage = "%(prog)s FOLDER [REPO] [options] [-- ARGS FOR THE CLIENT]"


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    end = words.index("--") if "--" in words else len(words)
    args = parser.parse_intermixed_args(words[:end])
    args.client_args = words[end + 1 :]
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    settings = config.require(hub)
    folder = resolve_folder(hub, args.folder)
    if folder is None and args.repo:
        raise UsageError("the main session has no repo", next_step="name a folder")
    if args.directory and not (folder and os.path.isdir(args.directory)):
        raise UsageError("--in needs a folder, and a directory that exists")
    earlier, told = (None, None) if args.continues is None else continuing.find(hub, folder, args.continues)
    # It goes on in the checkout or worktree that it worked in.
    if earlier and folder and not (args.directory or args.repo) and continuing.has_own_tree(hub, earlier):
        args.directory = earlier.directory
    repo = checkouts.choose(hub, folder, args.repo) if folder and not args.directory else None
    usual = checkouts.locate(hub, repo) if repo else hub.path(*filter(None, [folder]))
    host = _from_here(args.host or "") or ("claude" if args.claude else settings.agent.host)
    launch = Launch(
        host=host,
        command=_from_here(args.claude or "") or wiring.command(hub, host),
        folder=folder,
        directory=os.path.realpath(args.directory) if args.directory else usual,
        model=args.model or "",
        effort=args.effort or "",
        prompt=args.prompt,
        client_args=args.client_args,
        member=args.member,
        is_walled=choosing.for_session(hub, args.walled),
        is_directory_named=bool(args.directory),
    )
    if earlier:
        args.continues, launch.handoff = earlier.id, handoffs.new_name()
        launch.prompt = launch.prompt or continuing.first_message(hub, launch)
    if host == "claude":
        _prepare_claude(hub, args, launch)
    elif args.claude or args.agent_model or args.agent_effort:
        raise UsageError(f"--claude, --agent-model and --agent-effort are for Claude Code, not {host}")
    if args.dry_run or os.environ.get("WORK_DRY") == "1":
        clones = checkouts.address(hub, repo) if repo and not os.path.isdir(launch.directory) else None
        first = f"# first clones {clones} into that directory\n" if clones else ""
        data = {"directory": launch.directory, "argv": launcher.argv(hub, launch), "clones": clones}
        first += "# inside the folder's walls\n" if launch.is_walled else ""
        show(args, data, first + launcher.describe(hub, launch))
        return 0
    launcher.require_client(hub, launch)
    kind = "here" if args.here else terminal.choose(settings.agent.terminal or "auto")
    if repo:
        is_new_here = not access.checkout(hub, repo)
        checkouts.ensure(hub, repo)
        if is_new_here and folder:
            commands.module("new").fill_notes(hub, folder, repo)
        auto_memory.copy_existing(hub)
    launcher.connect_on_first_use(hub, launch)
    if kind == "here":
        if earlier and told:
            continuing.hand_over(hub, folder, earlier, told, launch.handoff)
            progress.say(f"Continuing the {earlier.host} session {earlier.id}.")
            if not launch.prompt:
                progress.say("The hub sends it no first message. If it waits, tell it to go on.")
        launcher.run_here(hub, launch)
    write(launcher.run_in_window(hub, folder, kind, _repeated(args, launch)))
    return 0


def _prepare_claude(hub: Hub, args: argparse.Namespace, launch: Launch) -> None:
    settings, folder = config.require(hub), launch.folder
    launch.model, launch.effort = launch.model or settings.agent.model, launch.effort or settings.agent.effort
    if settings.agent.remote_control and not args.no_remote:
        launch.remote_name = folder.partition("/")[2] if folder else settings.name
    launch.specialists = specialists.load(hub, folder, args.agent_model, args.agent_effort)
    launch.hidden_agents = launcher.hidden_agents(hub, folder)
    claude.write_settings(hub, launch)


def _from_here(command: str) -> str:
    """Make a typed program's path absolute. It starts here, while one in hub.yml starts at the hub."""
    return os.path.abspath(command) if "/" in command and os.path.isfile(command) else command


def _repeated(args: argparse.Namespace, launch: Launch) -> list[str]:
    """The same request for the new window, which has neither this directory nor this environment."""
    options = {
        "host": launch.host,
        "in": launch.directory if args.directory else "",
        "claude": launch.command if launch.host == "claude" else "",
        "model": launch.model,
        "effort": launch.effort,
        "prompt": args.prompt,
        "continue": args.continues,
    }
    words = [
        *filter(None, [launch.folder or folders.ROOT, args.repo]),
        *(f"--{name}={value}" for name, value in options.items() if value),
        *(f"--agent-model={choice}" for choice in args.agent_model),
        *(f"--agent-effort={choice}" for choice in args.agent_effort),
    ]
    if args.walled:
        words.append("--walled")
    if not launch.remote_name:
        words.append("--no-remote")
    return [*words, "--", *launch.client_args]
