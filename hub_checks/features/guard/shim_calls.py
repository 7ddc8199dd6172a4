"""The judgement of a command that has reached a shim, with the arguments that it really has."""

from hub_checks.base.hub import Hub

from . import deletion, policy, wrappers
from .command import Command, Verdict
from .situation import Situation


def judge(hub: Hub, words: list[str], cwd: str) -> Verdict | None:
    situation, typed = Situation(hub, cwd), Command(words, cwd)
    for command in [typed, *wrappers.started_by(typed)]:
        if deletion.judge(situation, command, []) and (
            verdict := policy.judge_command(situation, command, [])
        ):
            return verdict
    return None
