"""The places outside the copy that a check names. Its text is only read."""

import os
import re

from hub_checks.base import git
from hub_checks.base.errors import UnknownError

from . import repos

HOME = re.compile(r'((?<![\w/])~|\$HOME|\$\{HOME\})"?(?=/)')
# startup/ leads these to the copy.
PYTHON_PATH = re.compile(r"""PYTHONPATH=("[^"]*"|'[^']*'|[^\s;&|])*""")


def with_full_paths(command: str) -> str:
    """The command with the home folder filled in.

    Other variables, such as $PWD, have other values in the copy.
    """
    return HOME.sub(lambda _: os.path.expanduser("~"), command)


def refuse_the_checkout(repo: str, commit: str, command: str) -> None:
    """Raise if the command names a checkout, or its version of a file of the commit, as `cd ~/app` does."""
    text = PYTHON_PATH.sub("", with_full_paths(command))
    for top in repos.worktrees(repo):
        for rest in re.findall(rf"(?<![\w.]){re.escape(top)}(?![\w.+@-])([\w./+@-]*)", text):
            if git.attempt(repo, "rev-parse", "--verify", f"{commit}:{rest.strip('/')}").returncode == 0:
                raise UnknownError(
                    f"`{command}` names the checkout, so it would not test the commit; "
                    "issue the order again, with paths that start at the repo's top"
                )
