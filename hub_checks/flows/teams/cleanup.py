"""Stopping a team, and removing what its manifest names. No commit and no file is lost by it."""

import contextlib
import os
import shutil
import tempfile

from hub_checks.base import files, git, objects
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import git_dir
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team
from hub_checks.features.orders import listing, repos, taking
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.peers.messages import mailbox
from hub_checks.model import alerts
from hub_checks.model.sessions import seats
from hub_checks.model.sessions.caller import Caller

from . import closing, manifest, members, panes, pulse

RESCUE = "refs/hub-rescue"


def stop(hub: Hub, team: Team, reason: str) -> None:
    """End its agents. Call it under the teams' lock. The watcher then ends by itself."""
    team.stopped = reason
    manifest.save(hub, team)
    members.end(hub, team, list(team.members.values()))
    alerts.replace(hub, f"team-{team.id}", [])
    pulse.clear_alarm(hub, team)


def clean_up(hub: Hub, team_id: str) -> list[str]:
    """Stop a team and remove its things. Safe to repeat after a failure, since the manifest goes last."""
    told = []
    with manifest.editing(hub, team_id) as team:
        stop(hub, team, "it is being cleaned up")
        closing.close(hub, team, [team.keeper] if team.keeper else [], [])
        trash = os.path.join(os.path.dirname(os.path.dirname(team.directory)), "trash", team.id)
        for member in team.members.values():
            told += _remove_worktree(team, member, trash)
            _give_back(hub, member)
            seats.remove(hub, member.address)
        _drop_mail(hub, team)
        with contextlib.suppress(OSError):
            os.rmdir(team.directory)
        if team.socket and not panes.listing(team):
            files.remove(team.socket)
        manifest.stored(hub, team.id).remove()
    where = f" Its files are in {trash}" if os.path.isdir(trash) else ""
    return [*told, f"Team {team.id} is gone.{where}"]


def _remove_worktree(team: Team, member: Member, trash: str) -> list[str]:
    repo, told = team.repo, []
    trees = repos.worktrees(repo) if os.path.isdir(repo) else {}
    tip = repos.tip(repo, member.branch) if trees else None
    work = _snapshot(member) if member.worktree in trees else None
    target = (repos.tip(repo, team.branch) if trees else None) or member.base
    for suffix, commit in (("", work), ("-branch", tip)):
        is_covered = suffix and work and commit and objects.is_ancestor(repo, commit, work)
        if commit and not is_covered and not objects.is_ancestor(repo, commit, target):
            ref = f"{RESCUE}/{team.id}/{member.name}{suffix}"
            git.run(repo, "update-ref", ref, commit)
            told.append(f"{member.name} had work that is not on {team.branch}; it is kept as {ref} in {repo}")
    if os.path.lexists(member.worktree):
        os.makedirs(trash, exist_ok=True)
        kept = os.path.join(trash, f"{member.name}-{os.urandom(2).hex()}")
        # A worktree has its own clones of submodules, and git would delete them with their commits.
        if work and os.path.isdir(modules := f"{git_dir(member.worktree)}/modules"):
            shutil.move(modules, f"{kept}-submodules")
        shutil.move(member.worktree, kept)
        # Its link to the repo is about to lead nowhere.
        if os.path.isfile(os.path.join(kept, ".git")):
            os.unlink(os.path.join(kept, ".git"))
    if trees:
        # Only this one's entry, where `prune` would also drop those of the user's unplugged disks.
        git.attempt(repo, "worktree", "remove", "--force", "--force", member.worktree)
    if tip and member.branch not in repos.worktrees(repo).values():
        git.run(repo, "update-ref", "-d", f"refs/heads/{member.branch}", tip)
    return told


def _snapshot(member: Member) -> str:
    """Its HEAD, or commits on top of that with all that is not committed or ignored."""
    worktree = member.worktree
    head = repos.commit_of(worktree, "HEAD") or member.base
    with tempfile.TemporaryDirectory() as scratch:
        # A rescue commit is the hub's, and must be made even where git knows no author.
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index"), **git.identity()}
        git.run(worktree, "read-tree", head, env=env)
        # What git cannot add, such as an empty repo inside it, is still in the trash.
        git.attempt(worktree, "add", "--all", "--ignore-errors", env=env, timeout=objects.SECONDS)
        tree = git.run(worktree, "write-tree", env=env)
    # What is staged may differ from the files. During a conflict there is no such tree.
    for message, state in (("Staged work", git.ask(worktree, "write-tree")), ("Uncommitted work", tree)):
        if state and state != git.run(worktree, "rev-parse", f"{head}^{{tree}}"):
            head = git.run(
                worktree, "commit-tree", "--no-gpg-sign", "-p", head, "-m", message, state, env=git.identity()
            )
    return head


def _give_back(hub: Hub, member: Member) -> None:
    order = Ledger.read(hub).find(member.order)
    if order and (order.state, order.holder) == (listing.TAKEN, member.address):
        with contextlib.suppress(HubError):  # A damaged ledger is the doctor's to report.
            taking.give_back(hub, Caller(hub, None, None), order.id)


def _drop_mail(hub: Hub, team: Team) -> None:
    addresses = {member.address for member in team.members.values()}
    with hub.lock(mailbox.LOCK):
        for message in mailbox.queued(hub):
            if message["to"] in addresses:
                mailbox.mark(hub, message, mailbox.UNDELIVERED)
