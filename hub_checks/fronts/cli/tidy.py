import argparse
import os

from hub_checks.base.hub import Hub
from hub_checks.base.text import shell_word
from hub_checks.flows.operations import tidy
from hub_checks.model.notes import memory, tidying
from hub_checks.model.notes.tidying import Finding

from .calls import call_from_shell
from .output import add_json_option, show, warn

EXAMPLE = "bin/hub tidy ops/environments"
KEYS = ("id", "kind", "path", "text", "diff")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", help="one folder, or hub for the root; the default is all")
    parser.add_argument("--accept", nargs="*", metavar="ID", help="make these changes, or with no id all")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    call = call_from_shell(hub)
    scopes = [call.folder(args.folder)] if args.folder else [None, *call.viewer.list_folders()]
    found = [finding for scope in scopes for finding in tidying.findings(call.viewer, scope)]
    if args.accept is None:
        launcher = hub.command("hub", from_root=os.getcwd() == hub.root)
        again = " ".join([launcher, "tidy", *([shell_word(args.folder)] if args.folder else []), "--accept"])
        last = f"Nothing was changed. To make every change: {again}, or add the ids of some."
        parts = [*map(_in_words, found), *([last] if any(finding.diff for finding in found) else [])]
        show(args, _as_data(found), "\n\n".join(parts) or "Nothing to tidy.")
    else:
        done = tidy.accept(call, found, args.accept)
        show(args, _as_data(done), tidy.in_words(done))
    unread = [
        fact.problem for scope in scopes for fact in memory.read_memories(call.viewer, scope) if fact.problem
    ]
    for problem in unread:
        warn(f"not checked: {problem}")
    return 3 if unread else 0


def _in_words(finding: Finding) -> str:
    title = f"{finding.kind.capitalize()}: {finding.path} {finding.text}"
    return f"[{finding.id}] {title}\n{finding.diff}" if finding.diff else title


def _as_data(found: list[Finding]) -> list[dict[str, str]]:
    return [{key: getattr(finding, key) for key in KEYS} for finding in found]
