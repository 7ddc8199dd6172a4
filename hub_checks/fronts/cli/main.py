"""`bin/hub COMMAND`. A command is a module with EXAMPLE, `configure` and `run`, imported only when used."""

from __future__ import annotations

import os
import sys

from hub_checks.adapters.hosts import caller
from hub_checks.base import environment, files, store, venv
from hub_checks.base.cache import save_caches
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.template_files import IGNORED_LINKS, UPDATE_MARK

from .catalog import ANYWHERE, COMMANDS, FOR_EVERY_HUB, TOPICS
from .commands import guarded, load

# What the completion scripts call.
COMPLETE = "complete"
# What the post-commit hook calls when a commit has taken files out of git.
FOLLOW = "follow-template-files"


def main(root: str, args: list[str]) -> int:
    if args[:1] in (["-h"], ["--help"], ["help"]):
        print(usage())
        return 0
    if args == ["--version"]:
        return guarded(lambda: _show_version(Hub(root)), root)
    if args[:1] == [COMPLETE]:
        from . import candidates

        return guarded(lambda: candidates.show(Hub(root), args[1:]), root)
    if args == [FOLLOW]:
        # A commit of Copier's update removes files too. What it lost is for the next command to tell.
        is_update = os.path.exists(os.path.join(root, UPDATE_MARK))
        return 0 if is_update else guarded(lambda: follow_template_files(Hub(root)), root)
    if not args or args[0] not in COMMANDS:
        print(f"hub: no command {args[0]}; bin/hub --help lists them" if args else usage(), file=sys.stderr)
        return 2
    return guarded(lambda: run(None if needs_no_hub(args) else Hub(root), args[0], args[1:]), root)


def needs_no_hub(words: list[str]) -> bool:
    return bool(words) and (words[0] in ANYWHERE or (words[0] in FOR_EVERY_HUB and "--all" in words))


def usage() -> str:
    lines = ["usage: bin/hub COMMAND [--help]"]
    for topic, commands in TOPICS.items():
        lines += ["", f"{topic}:", *(f"  {name:<12}{summary}" for name, (_, summary, _) in commands.items())]
    return "\n".join([*lines, "", "example: bin/hub context projects/app"])


def run(hub: Hub | None, name: str, words: list[str]) -> int:
    (command, parser), needs_libraries = load(name), COMMANDS[name][2]
    args = command.parse(parser, words) if hasattr(command, "parse") else parser.parse_intermixed_args(words)
    if name in ANYWHERE:
        return int(command.run_anywhere(args))
    if hub is None:
        from . import every_hub

        return every_hub.run(name, words, args)
    environment.drop_foreign(hub)
    if needs_libraries:
        venv.require(hub)
    environment.apply(environment.pins(hub))
    caller.adopt(hub)
    if os.path.exists(hub.path(UPDATE_MARK)) or files.list_names(hub.records(IGNORED_LINKS)):
        follow_template_files(hub)
    code: int = command.run(hub, args)
    if files.read_as_empty or store.passed_over:
        from hub_checks.model import damage

        for alert in damage.passed_over(hub):
            print(f"hub: {alert.text}", file=sys.stderr)
    save_caches(hub)
    return code


def follow_template_files(hub: Hub) -> int:
    """Put back what plain `copier update` lost. A failure is said, and holds up no command."""
    if venv.is_built(hub):
        venv.load(hub)
        from hub_checks.flows.updating import plain_update

        try:
            said = plain_update.follow(hub)
        except (HubError, OSError) as error:
            said = [f"could not check that Copier's update lost nothing: {explain(error)}"]
        for line in said:
            print(f"hub: {line}", file=sys.stderr)
    return 0


def _show_version(hub: Hub) -> int:
    from . import version

    venv.require(hub)
    print(version.of_hub(hub.root))
    return 0
