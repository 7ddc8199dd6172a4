"""scripts/new-hub and `hub create`: copy, set up, check, offer a remote, and say what comes next."""

import argparse
import os
import shlex
import subprocess
import sys

from hub_checks.adapters import forges
from hub_checks.base import config, defaults, environment
from hub_checks.base.errors import HubError
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.flows.creating import create
from hub_checks.model.notes import new_repos

from .commands import guarded, new_parser
from .output import aside, read_answer, write

TEXT_OPTIONS = {
    "persona": "the role; --list shows them",
    "client": "who the work is for",
    "owner": "who the agents work for",
    "name": "the hub's short name (default: CLIENT-PERSONA)",
    "folders": 'the work areas, such as "projects/app ops/ci-cd" (default: the persona\'s)',
    "code-owner": "the GitHub owner of repos that are named without one",
    "remote": "a box to reach over SSH, as user@host[:port]",
    "remote-key": "the path of its SSH key",
    "remote-dir": "the directory that commands run in there",
    "staging-url": "a URL for the doctor to check",
    "briefing": "the time of the weekday briefing (default: 08:00)",
    "claude": "Claude Code, or your wrapper around it (default: claude)",
    "claude-config-dir": "that install's config folder",
    "model": "the model for deep work and the persona's agent (default: the persona's)",
    "agent-model": "the model of folder agents and specialists (default: sonnet)",
    "briefing-model": "the model that writes the briefing (default: haiku)",
    "embed-model": "an Ollama model for search by meaning",
    "ollama-url": "where Ollama listens",
}
LIST_OPTIONS = {
    "repo": ("repos", f"{new_repos.FORMS}, for the first folder's Code table"),
    "secret": ("secrets", "the name of a secret that the work needs"),
    "brain-path": ("brain_paths", "a folder, file or glob for search to cover"),
}
REQUIRED = ("persona", "client", "owner")


def build_parser(program: str) -> argparse.ArgumentParser:
    example = f'{program} ~/hubs/acme --persona devops-sre --client "Acme Corp" --owner "Your Name"'
    parser = new_parser(program, "Make a hub and set it up", example)
    _configure(parser)
    return parser


def main(program: str, words: list[str]) -> int:
    parser = build_parser(program)
    args = parser.parse_args(words)
    missing = [f"--{name}" for name in REQUIRED if getattr(args, name) is None]
    if not (args.destination or args.dest):
        missing.append("DEST")
    if missing and not args.list:
        parser.error(f"missing {', '.join(missing)}")
    return guarded(lambda: _run(args), None)


def _configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DEST --persona P --client C --owner O [options] | --list"
    parser.add_argument("destination", nargs="?", metavar="DEST", help="a new or empty folder")
    parser.add_argument("--dest", help=argparse.SUPPRESS)
    parser.add_argument("--list", action="store_true", help="show the personas")
    for name, help_text in TEXT_OPTIONS.items():
        parser.add_argument(f"--{name}", metavar="TEXT", help=help_text)
    for name, (key, help_text) in LIST_OPTIONS.items():
        parser.add_argument(
            f"--{name}", dest=key, action="append", metavar="TEXT", help=f"{help_text}; repeatable"
        )
    parser.add_argument("--effort", choices=defaults.EFFORTS, help="the effort of deep-work sessions")
    parser.add_argument("--auto-sync", choices=["on", "off"], help="push the notes unattended (default: on)")
    parser.add_argument("--bmad", action="store_true", help="install the BMAD planning skills; needs Node")


def _run(args: argparse.Namespace) -> int:
    with create.open_template() as template:
        if args.list:
            for slug, persona in create.personas(template).items():
                write(f"{slug:<27}{persona['title']:<38}{' '.join(persona['folders'])}")
            return 0
        hub = create.render(template, args.destination or args.dest, _answers(args))
    environment.drop_foreign(hub)
    write(f"Wrote the hub to {hub.root}")
    # From here on the hub exists: what fails is reported, and can be finished by hand.
    is_ready = _run_in(hub, "setup")
    if is_ready:
        _run_in(hub, "doctor", "-q")
    loaded = config.load(hub)
    name = loaded.values.name if loaded.values else "NAME"
    make_remote = shlex.join(forges.default().create_command(name))
    steps = {
        f"cd {shlex.quote(hub.root)}": "",
        "bin/setup": "" if is_ready else "it did not finish; see above",
        make_remote: "" if is_ready and _offer_remote(hub, name) else "or add any private remote",
        "bin/work hub --here": "the main agent; approve Claude Code's trust prompt",
        "bin/new projects/NAME --repo PATH": "a folder for a repo of the client's",
        "bin/work FOLDER": "deep work in that folder's repo",
    }
    lines = [
        f"  {step}  # {why}" if why else f"  {step}"
        for step, why in steps.items()
        if why or step.startswith("cd ")
    ]
    write("\n".join(["", "Next:", *lines]))
    return 0


def _answers(args: argparse.Namespace) -> dict[str, object]:
    keys = [name.replace("-", "_") for name in TEXT_OPTIONS] + [key for key, _ in LIST_OPTIONS.values()]
    answers = {key: getattr(args, key) for key in [*keys, "effort", "bmad"] if getattr(args, key) is not None}
    for key in answers.keys() & {"remote_key", "claude", "claude_config_dir"}:
        answers[key] = with_tilde(answers[key])
    if args.folders is not None:
        answers["folders"] = [folder.rstrip("/") for folder in args.folders.replace(",", " ").split()]
    if args.auto_sync:
        answers["auto_sync"] = args.auto_sync == "on"
    answers["brain_paths"] = [_portable(path) for path in args.brain_paths or []]
    answers["repos"] = ["=".join(filter(None, new_repos.row(repo))) for repo in args.repos or []]
    return answers


def _portable(path: str) -> str:
    """Spell a typed path so that the hub can read it from its own folder, and on another machine."""
    return with_tilde(os.path.abspath(os.path.expanduser(path)))


def _run_in(hub: Hub, *words: str) -> bool:
    write("")
    return subprocess.run([hub.path("bin", "hub"), *words], cwd=hub.root, timeout=3600).returncode == 0


def _offer_remote(hub: Hub, name: str) -> bool:
    forge = forges.default()
    if not (sys.stdin.isatty() and forge.is_installed()):
        return False
    try:
        account = forge.account(hub)
        question = f"\nCreate the private repo {account}/{name} on {forge.title} and push the hub? [y/N] "
        if account is None or read_answer(question).strip().lower() not in ("y", "yes"):
            return False
        write(forge.create(hub, name))
    except (HubError, EOFError, KeyboardInterrupt) as error:
        aside(f"No remote was made. {error}")
        return False
    return True
