"""A shell command that waits for the owner, with its directory and the commits that it would send."""

import os
import subprocess
from typing import TypedDict

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import git_rules, policy, programs, reach
from .command import ASK, UNKNOWN, Verdict
from .situation import Situation

KIND = "command"
# What these send does not come from the checkout.
UNBOUND = ("", "gh", "glab", "mail", "mailx", "sendmail", "ssh", *programs.WEB_CLIENTS, *reach.DATABASES)


class Action(TypedDict):
    command: str
    directory: str
    # Each is a repo, a revision, and what that resolved to.
    commits: list[list[str]]


def plan(text: str, directory: str, verdict: Verdict) -> Action:
    before = verdict.commands[: verdict.commands.index(verdict.held[-1])]
    if any(
        step.program == "git" and git_rules.subcommand(step).program in programs.GIT_CHANGING
        for step in before
    ):
        raise HubError(
            "the owner must see the commit", next_step="run the git steps first, then this step by itself"
        )
    commits = []
    for command in verdict.held:
        call = git_rules.subcommand(command) if command.program == "git" else command
        if command.program in UNBOUND or UNKNOWN in call.cwd:
            continue
        is_push = command.program == "git" and call.program == "push"
        revisions = [source for source, _ in git_rules.pushed(call)] if is_push else ["HEAD"]
        revisions += [option for option in ("--all", "--tags") if is_push and call.has(option)]
        for revision in (name for name in revisions if name and UNKNOWN not in name):
            if found := _resolve(call.cwd, revision):
                commits.append([call.cwd, revision, found])
    return {"command": text, "directory": directory, "commits": commits}


def describe(hub: Hub, action: Action) -> str:
    bound = [f"with {revision} of {repo} at {found[:12]}" for repo, revision, found in action["commits"]]
    return "\n".join([f"Run as you, in {action['directory']}", *bound, "", action["command"], ""])


def check(hub: Hub, action: Action) -> None:
    if not os.path.isdir(action["directory"]):
        raise HubError(f"{action['directory']} is gone")
    for repo, revision, found in action["commits"]:
        if _resolve(repo, revision) != found:
            raise HubError(f"{revision} of {repo} has moved since")
    # The owner's variables, and the state of the repo by now, may give the same words another meaning.
    verdict = policy.judge(Situation(hub, action["directory"]), action["command"])
    if verdict and verdict.level > ASK:
        raise HubError(f"here and now, {verdict.why}")


def carry_out(hub: Hub, action: Action) -> dict[str, str]:
    """Run the command on the owner's terminal, where it may ask its own questions."""
    if code := subprocess.call(["bash", "-c", action["command"]], cwd=action["directory"]):
        raise HubError(f"the command failed with exit code {code}")
    return {}


def _resolve(repo: str, revision: str) -> str:
    found = git.ask(repo, "rev-parse", "--revs-only", "--branches" if revision == "--all" else revision)
    return found or ""
