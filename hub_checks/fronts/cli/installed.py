"""The `hub` command of the installed package. Inside a hub, that hub's own runtime takes over."""

import os
import sys

from hub_checks.adapters.system import known_hubs
from hub_checks.base import template_source
from hub_checks.base.hub import enclosing_hub

from . import main as cli
from .catalog import COMMANDS, COMPLETE, FOR_EVERY_HUB
from .commands import guarded, module
from .output import aside, warn, write

USAGE = """usage: hub create DEST --persona P --client C --owner O
       hub list
       hub status|doctor|update|usage --all
       hub completion bash|zsh|fish
       hub --version

Inside a hub, `hub --help` lists its commands."""


def main() -> int:
    return guarded(lambda: _run(sys.argv[1:]), None)


def _run(words: list[str]) -> int:
    root = enclosing_hub(os.getcwd())
    if words[:1] == ["create"]:
        from . import create

        return create.main("hub create", words[1:])
    if words == ["--version"]:
        version = module("version")
        lines = [version.of_package()]
        if root:
            lines.append(version.of_hub(root))
        write("\n".join(lines))
        return 0
    if words[:1] == [COMPLETE] and (words[1:2] == ["create"] or not _is_set_up(root)):
        return cli.run_unlisted(None, COMPLETE, words[1:])
    if cli.needs_no_hub(words):
        return cli.run_without_hub(words[0], words[1:])
    if root:
        if words[:1] == ["update"]:
            words = template_source.pointed_here(root, words)
        launcher = os.path.join(root, "bin", "hub")
        os.execv(launcher, [launcher, *words])
    if words[:1] in (["-h"], ["--help"], ["help"]):
        write(USAGE)
        return 0
    if words and words[0] in COMMANDS:
        either = ", or add --all" if words[0] in FOR_EVERY_HUB else ""
        warn(f"{words[0]} needs a hub; run it inside one (hub list shows them){either}")
    else:
        aside(USAGE)
    return 2


def _is_set_up(root: str | None) -> bool:
    """Whether setup has run there. Any cloned repo can look like a hub, and Tab must not run its code."""
    return any(hub["root"] == root for hub in known_hubs.present())
