"""Signing the hub's commits when commit.gpgsign asks for it.

A key that is locked must not keep notes from being committed or received. So the commit is then made without
a signature and is owed one. Sync pushes nothing until it has made those commits again, signed.
"""

import os
from collections.abc import Mapping

from hub_checks.base import files, git, processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub

# Long enough to touch a hardware key. Nobody may be there to answer a dialog.
SECONDS = 20
# Why signing failed, by hub. One wait for the key is enough for a command.
_failures: dict[str, str] = {}


def commit_tree(hub: Hub, tree: str, parents: list[str], message: str, env: Mapping[str, str]) -> str:
    """Make a commit on no branch. `env` names its author and committer."""
    options = [option for parent in parents for option in ("-p", parent)]
    # The message is UTF-8, whatever the user types their own in.
    command, text = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree, *options), os.fsencode(message)
    is_wanted = _is_wanted(hub)
    if is_wanted and hub.root not in _failures:
        try:
            result = git.attempt(hub.root, *command, "--gpg-sign", env=env, stdin=text, timeout=SECONDS)
        except UnknownError:
            _failures[hub.root] = f"the key gave no answer in {SECONDS} s"
        else:
            if result.returncode == 0:
                return result.stdout.decode().strip()
            _failures[hub.root] = processes.complaint(result)
    made = git.run(hub.root, *command, env=env, stdin=text)
    if is_wanted:
        files.append(hub.records("unsigned"), f"{made}\n")
    return made


def owed(hub: Hub, tip: str, there: list[str]) -> set[str]:
    """The commits that `tip` reaches, `there` does not, and that the hub could not sign."""
    if not os.path.exists(hub.records("unsigned")) or not _is_wanted(hub):
        return set()
    with open(hub.records("unsigned"), errors="replace") as listed:
        unsigned = set(listed.read().split())
    return unsigned.intersection(git.run(hub.root, "rev-list", tip, "--not", *there).split())


def has_failed(hub: Hub) -> bool:
    return hub.root in _failures


def require_signed(hub: Hub, tip: str, there: list[str]) -> None:
    if owed(hub, tip, there):
        raise HubError(
            f"git could not sign ({_failures.get(hub.root, 'no key')}), so your notes are committed here and "
            "not pushed",
            next_step="unlock the key for commit.gpgsign, then run bin/sync --yes",
        )


def forget_owed(hub: Hub) -> None:
    """Forget which commits are still unsigned, once the remote has all of the branch."""
    files.remove(hub.records("unsigned"))


def _is_wanted(hub: Hub) -> bool:
    return git.decide(hub.root, "config", "--type=bool", "commit.gpgsign") == "true"
