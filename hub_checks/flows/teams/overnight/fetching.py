"""Bringing a team's work back. No commit here is lost by it, and no checkout changes."""

from hub_checks.base import git, objects, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Trip
from hub_checks.features.orders import repos
from hub_checks.flows.teams.cleanup import RESCUE

from . import machines, notes, trips
from .dispatch import TRANSFER_SECONDS
from .machines import Machine

FETCH = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")


def fetch(hub: Hub, machine: Machine, teams: list[Trip]) -> list[str]:
    with hub.lock(f"overnight-{machine.name}"):
        told = notes.collect(machine)
        told += [line for trip in teams for line in _fetch_branches(machine, trip)]
        return told + notes.report(machine, notes.trade(hub, machine))


def clean_up(hub: Hub, trip: Trip) -> list[str]:
    """Fetch a team's work and remove the team. Safe to repeat after a failure: the record goes last."""
    machine = machines.named(hub, trip.machine)
    try:
        told = fetch(hub, machine, [trip])
    except HubError as error:
        raise type(error)(f"nothing was cleaned up, since the work cannot be fetched: {error}") from None
    if trip.id in trips.teams_on(machine):
        machine.run(machines.hub_line("team", "cleanup", trip.id), "clean up", 600)
        # Only now are there rescue refs.
        told += fetch(hub, machine, [trip])
    trips.forget(hub, trip)
    return [*dict.fromkeys(told), f"Team {trip.id} is gone. Its files are in the trash on {machine.name}."]


def _fetch_branches(machine: Machine, trip: Trip) -> list[str]:
    prefix, repo = f"refs/overnight/{trip.id}", trip.repo
    refspecs = [
        f"+refs/heads/{trip.branch}:{prefix}/landed",
        f"+refs/heads/team/{trip.id}/*:{prefix}/agents/*",
        f"+{RESCUE}/{trip.id}/*:{prefix}/rescue/*",
    ]
    before = _refs(repo, prefix)
    with machines.git_over_ssh():
        result = git.attempt(repo, *FETCH, machine.url(trip.far_repo), *refspecs, timeout=TRANSFER_SECONDS)
    told = []
    for ref, new in _refs(repo, prefix).items():
        if (old := before.get(ref)) != new:
            told.append(f"Fetched {ref}")
        if old and not objects.is_ancestor(repo, old, new):
            git.run(repo, "update-ref", f"{ref}-{old[:8]}", old)
            told.append(f"It was rewritten there; what it held before is {ref}-{old[:8]}")
    if result.returncode:
        raise HubError(f"could not fetch from {machine.name} into {repo}: {processes.complaint(result)}")
    return told + _follow(repo, trip.branch, f"{prefix}/landed")


def _follow(repo: str, branch: str, landed: str) -> list[str]:
    tip = repos.tip(repo, branch)
    if tip and objects.is_ancestor(repo, landed, tip):
        return []
    if not (tip and objects.is_ancestor(repo, tip, landed)):
        return [f"{branch} has changed here too, and is left as it is; in {repo}, run: git merge {landed}"]
    # Git refuses this for a branch that any worktree has open, or is rebasing.
    if git.attempt(repo, *FETCH, ".", f"{landed}:refs/heads/{branch}").returncode:
        return [
            f"{branch} is checked out, and is left as it is; in {repo}, run: git merge --ff-only {landed}"
        ]
    return [f"Fast-forwarded {branch} in {repo}"]


def _refs(repo: str, prefix: str) -> dict[str, str]:
    rows = git.run(repo, "for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
    return dict(row.rpartition(" ")[::2] for row in rows)
