"""Trading notes with the hub there, through a bare repo beside it. That is no remote of this clone."""

import shlex
from collections.abc import Mapping

from hub_checks.base import git, objects, store
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.base.text import named
from hub_checks.features.sync import branch, commit, plan, rebuild, remote, repo_state
from hub_checks.features.sync.gates import content, outgoing
from hub_checks.features.sync.outcome import Outcome
from hub_checks.scanner.display import safe

from . import machines
from .machines import Machine

BARE, BRANCH = "hub.git", "main"


class Bare(remote.Remote):
    def __init__(self, hub: Hub, machine: Machine) -> None:
        url = machine.url(BARE)
        super().__init__(hub, url, BRANCH, repo_state.branch_name(hub), [url], is_upstream=True)
        self.machine = machine

    def _prefix(self) -> str:
        return f"refs/hub-machines/{self.machine.name}/"


class _Synced(Struct):
    """What `sync --json` gives there."""

    status: str
    details: list[str]


def collect(machine: Machine) -> list[str]:
    """Have the hub there commit and hand in what it has. Returns what stayed behind."""
    line = machines.hub_line("sync", "--yes", "--json")
    is_new = 'test ! -e "$base/hub/.git/hub/setup.json"'
    nothing = shlex.quote(store.dumps(_Synced("nothing to sync", [])))
    script = f"if {is_new}; then echo {nothing}; else {line} || :; fi"
    result = machine.ask(script, "commit the notes", _Synced)
    if result.status in ("failed", "skipped"):
        raise HubError(safe(f"could not commit the notes on {machine.name}: {'; '.join(result.details)}"))
    has_left_some = result.status in ("refused", "partial")
    return [safe(f"On {machine.name}, {detail}") for detail in result.details] if has_left_some else []


def trade(hub: Hub, machine: Machine, accepted: Mapping[str, objects.Entry] | None = None) -> Outcome:
    target, message = Bare(hub, machine), f"Trade notes with {machine.name}"
    with machines.git_over_ssh(), branch.exclusive(hub):
        target.fetch()
        theirs, own_remote = target.tip(), remote.find(hub)
        there = [theirs] if theirs else []
        outcome = Outcome(pending=commit.commit(hub, [], message))
        # What the hub's own remote has is never rebuilt, though it is new to this machine.
        published = [*there, *(own_remote.tips().values() if own_remote else ())]
        if rescue := rebuild.clean_unpushed(hub, _head(hub), published):
            outcome.rescue, outcome.pending = rescue, commit.commit(hub, [], message)
        ours = _head(hub)
        if refusals := outgoing.check_objects(hub, [ours], there):
            raise HubError(f"the hub's history cannot go to {machine.name}: {content.summary(refusals[:1])}")
        steps = plan.Plan(ours, ours)
        if theirs:
            base = plan.merge_base(hub, ours, theirs)
            steps = plan.make(hub, ours, theirs, base, outcome.pending.left_out(), accepted or {})
        outcome.waiting, outcome.blocked, outcome.too_big = steps.waiting, steps.blocked, steps.too_big
        if steps.remote != theirs:
            target.push(steps.remote)
        if steps.local != ours:
            branch.move(hub, ours, steps.local, f"notes from {machine.name}", with_files=True)
            outcome.received = len(objects.diff(hub.root, ours, steps.local))
    return outcome


def report(machine: Machine, outcome: Outcome) -> list[str]:
    own = Outcome(
        pending=outcome.pending,
        rescue=outcome.rescue,
        received=outcome.received,
        blocked=outcome.blocked,
        too_big=outcome.too_big,
    )
    told = [f"Notes: {detail}" for detail in own.details()]
    if outcome.waiting:
        command = f"bin/hub team fetch {machine.name} --accept"
        told.append(safe(f"Changes to {named(list(outcome.waiting))} wait for the owner: {command}"))
    return told


def _head(hub: Hub) -> str:
    return git.run(hub.root, "rev-parse", "--verify", "HEAD")
