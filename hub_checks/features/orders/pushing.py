"""Sending one commit to one branch of a client's remote, by fast-forward only."""

import os
import re
from typing import TypedDict

from hub_checks.base import git, objects, processes
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import safe

from . import repos
from .ledger import Ledger
from .listing import LANDED, PROPOSED, VERIFIED

KIND = "push"
SECONDS = 300
SHOWN_COMMITS = 30


class Push(TypedDict):
    repo: str
    commit: str
    branch: str
    remote: str
    # The remote's address, and its branch's tip when the push was planned.
    to: str
    was: str


def request(hub: Hub, caller: Caller, repo: str, revision: str, branch: str, remote: str) -> Approval:
    repos.require_shown(caller.viewer, repo)
    action = plan(repo, revision, branch, remote)
    if action["was"] == action["commit"]:
        raise HubError(f"{remote}'s {branch} is at {action['commit'][:9]} already")
    summary = f"push {action['commit'][:9]} to {branch} of {action['to']}"
    # Asked for at the hub's root, it may still be about a private folder's repo.
    folder = caller.folder or repos.folder_of(hub, repo)
    return Approval(KIND, dict(action), summary, folder, caller.address)


def plan(repo: str, revision: str, branch: str, remote: str) -> Push:
    """Everything that the push depends on, as it is now."""
    is_plain = not branch.startswith(("refs/", "tags/", "-", "+")) and branch != "HEAD"
    if not is_plain or git.ask(repo, "check-ref-format", f"refs/heads/{branch}") is None:
        raise UsageError("name a branch, such as main; no tag or other ref can be pushed, and none deleted")
    commit = repos.require_commit(repo, revision)
    urls = (git.ask(repo, "remote", "get-url", "--push", "--all", "--", remote) or "").splitlines()
    if len(urls) != 1:
        raise HubError(f"{repo} must have a remote {remote} with one address to push to")
    listing = git.attempt(repo, "ls-remote", "--", urls[0], f"refs/heads/{branch}", timeout=60)
    if listing.returncode:
        raise UnknownError(safe(f"could not reach {remote}: {processes.complaint(listing)}"))
    rows = (line.split() for line in os.fsdecode(listing.stdout).splitlines())
    was = next((oid for oid, name in rows if name == f"refs/heads/{branch}"), "")
    if was and not objects.is_ancestor(repo, was, commit):
        raise HubError(
            f"{remote}'s {branch} has commits that {commit[:9]} lacks; a push never rewrites, so rebase"
        )
    host, path = host_and_path(urls[0])
    # Without any login that the address holds.
    to = f"{host}/{path}" if host else re.sub("^file://", "", urls[0])
    return {"repo": repo, "commit": commit, "branch": branch, "remote": remote, "to": to, "was": was}


def outgoing(action: Push) -> list[str]:
    """The commits that the remote lacks, in git's words."""
    return [action["commit"], "--not", action["was"] or f"--remotes={action['remote']}", "--"]


def describe(hub: Hub, action: Push) -> str:
    options = ("--format=%h %an: %s", "--shortstat", f"--max-count={SHOWN_COMMITS}")
    log = git.ask(action["repo"], "log", *options, *outgoing(action)) or ""
    count = git.ask(action["repo"], "rev-list", "--count", *outgoing(action))
    change = f"from {action['was'][:9]}" if action["was"] else "a new branch"
    heading = (
        f"Push {action['commit']} of {action['repo']}\nto {action['branch']} ({change}) of {action['to']}"
    )
    return f"{heading}, with {count} commit(s). {_proof(hub, action['commit'])}\n" + log.replace("\n\n", "\n")


def _proof(hub: Hub, commit: str) -> str:
    for order in Ledger.read(hub).with_receipts_for([commit]):
        if order.state in (VERIFIED, PROPOSED, LANDED):
            is_rebased = commit != order.commit
            return f"Order {order.id} verified the last one{', before its rebase' if is_rebased else ''}."
    return "No order has verified the last one."


def check(hub: Hub, action: Push) -> None:
    now = plan(action["repo"], action["commit"], action["branch"], action["remote"])
    if now["to"] != action["to"]:
        raise HubError(f"{action['remote']} now points at {now['to']}")
    # An earlier try may have pushed, and then failed at a later step or been cut off.
    if now["was"] not in (action["was"], action["commit"]):
        raise HubError(f"{action['branch']} has moved on the remote")


def carry_out(hub: Hub, action: Push) -> dict[str, str]:
    ref = f"refs/heads/{action['branch']}"
    # The lease holds it to the tip that the owner saw, of which the commit is a descendant.
    options = (f"--force-with-lease={ref}:{action['was']}", "--no-follow-tags", "--recurse-submodules=no")
    words = ("push", *options, "--", action["remote"], f"{action['commit']}:{ref}")
    result = git.attempt(action["repo"], *words, env={"GIT_LITERAL_PATHSPECS": "0"}, timeout=SECONDS)
    if result.returncode:
        raise HubError(safe(f"the push failed: {' '.join(os.fsdecode(result.stderr).split())[:400]}"))
    to = action["to"] if not action["to"].startswith("/") else action["remote"]
    return {"commit": action["commit"], "branch": action["branch"], "to": to, "was": action["was"]}
