"""Sending the hub and a repo's branch to a machine, and starting a team there."""

import os
import re
import shlex
from hashlib import sha256

from hub_checks.adapters.hosts import markers
from hub_checks.base import files, git, processes, progress, schema, venv
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Trip
from hub_checks.features.guard import grant
from hub_checks.features.orders import repos
from hub_checks.flows.sessions import checkouts
from hub_checks.flows.teams import starting, target
from hub_checks.flows.teams.statuses import TeamStatus
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import access

from . import machines, needs, notes, trips
from .machines import Machine

KIND = "overnight"
FAST_FORWARD = "git merge --quiet --ff-only --no-overwrite-ignore"
TRANSFER_SECONDS = 3600


class Place(schema.Struct):
    """What an approval's action has besides that of the same team here."""

    machine: str
    destination: str


def request(hub: Hub, local: Approval, name: str) -> Approval:
    """The approval to start a team on a machine, from the one for the same team here."""
    action = {**local.action, "machine": name, "destination": machines.named(hub, name).destination}
    return Approval(KIND, action, f"{local.summary} on {name}", local.folder, local.by)


def waits_for_owner(hub: Hub) -> bool:
    return markers.is_agent_session() or bool(grant.current(hub))


def describe(hub: Hub, action: dict[str, object]) -> str:
    place = schema.decode(action, Place)
    where = f"{place.machine} ({place.destination})"
    if name := starting.resumed(action):
        return f"Resume {name} on {where}."
    return f"Send the hub and {action['repo']} to {where}. There:\n{starting.describe(hub, action)}"


def check(hub: Hub, action: dict[str, object]) -> None:
    place = schema.decode(action, Place)
    if machines.named(hub, place.machine).destination != place.destination:
        raise HubError(f"{place.machine} is no longer {place.destination}")


def carry_out(hub: Hub, action: dict[str, object]) -> dict[str, object]:
    if not (name := starting.resumed(action)):
        return {"team": start(hub, action)[0].id}
    lines = [machines.hub_line("team", "receive"), machines.hub_line("team", "resume", name)]
    machines.named(hub, schema.decode(action, Place).machine).run("\n".join(lines), "resume the team")
    return {"team": action["team"]}


def start(hub: Hub, action: dict[str, object]) -> tuple[Trip, TeamStatus]:
    """Send what a team needs and start it there. Returns its record and its status."""
    asked = schema.decode(action, starting.Start)
    machine, folder = machines.named(hub, schema.decode(action, Place).machine), asked.folder
    needs.require(hub, machine, asked.host)
    listed = checkouts.choose(hub, folder, asked.repo)
    assert listed
    checkouts.ensure(hub, listed)
    repo = next(iter(repos.worktrees(repos.choose(hub, folder, listed.name)[1])))
    branch = target.ensure(repo, asked.branch)
    progress.say(f"Sending the hub and {branch} of {listed.name} to {machine.name}...")
    with hub.lock(f"overnight-{machine.name}"):
        _send_hub(hub, machine)
        _send_branch(machine, repo, _far_repo(listed), branch)
        given = {"repo": asked.repo, "host": asked.host, "model": asked.model, "effort": asked.effort}
        options = [f"--{name}={value}" for name, value in {**given, "branch": branch}.items() if value]
        # A leading space keeps a task that starts with a dash from being an option.
        words = ["team", "start", "--json", *options, folder, f" {asked.task}", "--", *asked.args]
        lines = [
            machines.hub_line("team", "receive", f"--repo={listed.name}", folder),
            machines.hub_line(*words),
        ]
        answer = machine.ask("\n".join(lines), "start the team", dict[str, object], 900)
    if not re.fullmatch(r"[0-9a-f]+", str(answer.get("id"))):
        raise HubError(f"the hub on {machine.name} started no team", next_step="see bin/hub approvals there")
    far = machine.check(answer, TeamStatus, "start the team")
    trip = Trip(far["id"], machine.name, folder, asked.task, repo, _far_repo(listed), branch)
    trips.save(hub, trip)
    return trip, far


def receive(hub: Hub, folder: str, repo_name: str) -> None:
    """Take over the checkout that was sent. The hub there runs this before it starts any agent."""
    base = os.path.dirname(hub.root)
    if os.path.basename(os.path.dirname(base)) != machines.FOLDER:
        raise HubError("this is not a hub that team start --on has sent")
    if (away := grant.current(hub)) and away.allows_bypass:
        raise HubError("a grant allows bypass there", next_step=f"run bin/hub away off in {hub.root}")
    if listed := checkouts.choose(hub, folder, repo_name) if folder else None:
        files.touch(hub.records(access.OWN_CHECKOUTS_ONLY))
        access.remember_checkout(hub, listed, os.path.join(base, _far_repo(listed)))
    elif folder:
        raise HubError(
            f"{folder}/{access.FILE} has not arrived", next_step="bin/sync shows what holds it back"
        )


def _send_hub(hub: Hub, machine: Machine) -> None:
    create = f'git init --quiet --bare --initial-branch={notes.BRANCH} "$base/{notes.BARE}"'
    machine.run(f'(umask 077; mkdir -p "$base"); {create}', "make the hub's folder")
    for line in [*notes.collect(machine), *notes.report(machine, notes.trade(hub, machine))]:
        progress.say(line)
    lines = [
        f'cd "$base"; test -d hub || git clone --quiet {notes.BARE} hub; cd hub',
        *_identity(hub.root),
        f"git fetch --quiet origin; {FAST_FORWARD} origin/{notes.BRANCH}",
        "bin/setup --quiet",
    ]
    machine.run("\n".join(lines), "update and set up the hub", venv.INSTALL_SECONDS)


def _send_branch(machine: Machine, repo: str, far_repo: str, branch: str) -> None:
    tip, place = repos.require_commit(repo, f"refs/heads/{branch}"), f'"$base/{far_repo}"'
    create = f"test -d {place} || git init --quiet --initial-branch={shlex.quote(branch)} {place}"
    machine.run("\n".join([create, f"cd {place}", *_identity(repo)]), "make the checkout")
    ref, options = f"refs/hub-sent/{tip}", ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
    with machines.git_over_ssh():
        pushed = git.attempt(
            repo, "push", *options, machine.url(far_repo), f"{tip}:{ref}", timeout=TRANSFER_SECONDS
        )
    if pushed.returncode:
        raise HubError(f"could not send {branch} to {machine.name}: {processes.complaint(pushed)}")
    lines = [
        f"cd {place}; trap 'git update-ref -d {ref}' EXIT",
        f'if test "$(git branch --show-current)" = {shlex.quote(branch)}',
        f"then {FAST_FORWARD} {tip} >/dev/null || echo differs",
        f"else git fetch --quiet . {shlex.quote(f'{ref}:refs/heads/{branch}')} || echo differs; fi",
    ]
    if machine.run("\n".join(lines), f"update {branch}", TRANSFER_SECONDS).strip():
        there = f"~/{machine.directory}/{far_repo} on {machine.name}"
        raise HubError(
            f"{there} has work that {branch} here lacks, and was left as it is",
            next_step="merge what bin/hub team fetch brings, and commit or move any changed files there",
        )


def _far_repo(listed: access.Repo) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "-", listed.short_name)
    return f"repos/{name}-{sha256(listed.name.encode()).hexdigest()[:6]}"


def _identity(repo: str) -> list[str]:
    """The commands that give commits there the author that they would have here."""
    found = {key: git.ask(repo, "config", key) for key in ("user.name", "user.email")}
    return [shlex.join(["git", "config", "--", key, value]) for key, value in found.items() if value]
