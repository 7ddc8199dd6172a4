"""`rm`, `find` and `rsync` first in PATH, which see the arguments that only exist at run time."""

from __future__ import annotations

import os

from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .command import Verdict

DIRECTORY = os.path.join(".hub", "shims")


def first_in(hub: Hub, path: str) -> str:
    """PATH with this hub's shims, and no other's. A folder with a colon in its name cannot be in PATH."""
    others = [each for each in path.split(os.pathsep) if not each.endswith(DIRECTORY)]
    return os.pathsep.join(others if os.pathsep in hub.root else [hub.path(DIRECTORY), *others])


def judge(hub: Hub, words: list[str], cwd: str) -> Verdict | None:
    from . import deletion, policy, wrappers
    from .command import Command
    from .situation import Situation

    situation, command = Situation(hub, cwd), Command(words, cwd)
    for each in [command, *wrappers.started_by(command)]:
        if deletion.judge(situation, each, []) and (verdict := policy.judge_command(situation, each, [])):
            return verdict
    return None
