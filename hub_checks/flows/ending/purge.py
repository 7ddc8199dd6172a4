"""`uninstall --purge`: also this clone's teams, secrets and local data. Notes and the client's code stay."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from hub_checks.adapters.keyring import secret_errors, secret_store
from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, config_parser, files, git, process_facts
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.features.sync import branch, commit, local_files, syncing
from hub_checks.flows.sessions import finish
from hub_checks.flows.teams import cleanup, manifest
from hub_checks.flows.teams.overnight import machines, trips
from hub_checks.model.notes import access
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

from . import uninstall

LOCAL = "the venv, search index, logs, review transcripts and browser profile with its logins"
KEPT = (
    "checkpoints, past sessions, transcript copies, messages, drafts, "
    "waiting approvals, token use and other records"
)
PATIENCE_SECONDS = 20
LISTED_FILES = 50
SERVICE_OVERRIDE = "AGENT_KEYCHAIN_SERVICE"


@dataclass
class Plan:
    teams: list[str]
    secrets: list[str] = field(default_factory=list)
    goes: list[str] = field(default_factory=list)
    stays: list[str] = field(default_factory=list)
    # Why the secrets that hub.yml names could not be looked for.
    doubt: str = ""


def prepare(hub: Hub) -> Plan:
    """Removes nothing, and refuses if something would be lost."""
    teams = manifest.load_all(hub)
    members = {member.address for team in teams for member in team.members.values()}
    if others := [session.address for session in registry.live(hub) if session.address not in members]:
        raise HubError(f"sessions are still running: {named(others)}", next_step="end them, then repeat")
    if far := [trip.id for trip in trips.seen_by(hub, Caller(hub, None, None))]:
        raise HubError(
            f"teams are on other machines: {named(far)}",
            next_step="run bin/hub team fetch, then team cleanup",
        )
    _require_synced(hub)
    _require_nothing_else_inside(hub)
    plan = Plan([team.id for team in teams])
    plan.goes += [f"Would end team {team.id} of {team.folder}, and keep its work." for team in teams]
    plan.goes += uninstall.uninstall(hub, dry_run=True)
    _plan_secrets(hub, plan)
    plan.goes += [f"Would delete {with_tilde(path)}: {what}." for path, what in _places(hub).items()]
    plan.stays += _left(hub)
    return plan


def carry_out(hub: Hub, plan: Plan) -> Iterator[str]:
    """Remove what the plan lists, with a line for each step.

    Safe to repeat after a failure, since what the runtime itself needs goes last.
    """
    for team_id in plan.teams:
        yield from cleanup.clean_up(hub, team_id)
    _wait_for_background(hub)
    if plan.teams:
        # Ending a team writes notes.
        finish.finish_ended(hub)
        with branch.exclusive(hub):
            commit.commit(hub, ["ledger"], "End the teams")
        yield syncing.sync_if_automatic(hub, wait=True).line()
    # The question may have been open for long.
    _require_synced(hub)
    for name in plan.secrets:
        secret_store.forget(hub, name)
        yield f"Forgot the secret {name}."
    yield from uninstall.uninstall(hub, dry_run=False)
    for empty in (os.path.join(_code_directory(hub), "teams"), _code_directory(hub)):
        with contextlib.suppress(OSError):
            os.rmdir(empty)
    # Saving them would bring .local back.
    hub.caches.clear()
    for path in _places(hub):
        os.unlink(path) if os.path.islink(path) else shutil.rmtree(path)
        yield f"Deleted {with_tilde(path)}."
    if plan.doubt:
        raise UnknownError(f"the secrets may still be in the keyring: {plan.doubt}")


def _places(hub: Hub) -> dict[str, str]:
    return {hub.records(): KEPT, hub.local(): LOCAL}


def _require_synced(hub: Hub) -> None:
    """Raise unless the remote has everything.

    As of the last sync, since the access to the remote may be gone already.
    """
    registry.retire_dead(hub)
    if registry.list_names(hub, registry.ENDED):
        raise HubError("an ended session is not written up yet", next_step="run bin/hub finish, then repeat")
    with branch.exclusive(hub):
        pending = commit.list_pending(hub, [])
    if changed := sorted({*pending.changed, *pending.left_out()} - {*pending.ignored}):
        raise HubError(
            f"not committed: {named(changed)}", next_step="run bin/sync --yes or commit by hand, then repeat"
        )
    if git.run(hub.root, "remote") and git.run(hub.root, "rev-list", "-1", "HEAD", "--not", "--remotes"):
        raise HubError("some notes have not reached the remote", next_step="run bin/sync --yes, then repeat")


def _require_nothing_else_inside(hub: Hub) -> None:
    for path in (*_code(hub), *_logins(hub)):
        real = Path(hub.path(os.path.expanduser(path))).resolve()
        for place in _places(hub):
            if real.exists() and not os.path.islink(place) and real.is_relative_to(os.path.realpath(place)):
                raise HubError(
                    f"{with_tilde(path)} would go with {with_tilde(place)}",
                    next_step="move it out, then repeat",
                )


def _plan_secrets(hub: Hub, plan: Plan) -> None:
    if os.environ.get(SERVICE_OVERRIDE):
        raise HubError(
            f"{SERVICE_OVERRIDE} may name another hub's secrets", next_step="unset it, then repeat"
        )
    if config.require(hub).keyring.command:
        plan.stays.append("The secrets behind keyring.command; remove them with that program.")
    elif user := next((other for other in _other_hubs(hub) if _shares_secrets(hub, other)), None):
        if user in known_hubs.missing():
            raise HubError(
                f"{with_tilde(user['root'])} may use the same secrets, and is not there",
                next_step="run bin/setup where it is now, or drop it with bin/hub list --prune",
            )
        plan.stays.append(f"The secrets, which {with_tilde(user['root'])} uses too (see hub list).")
    else:
        try:
            plan.secrets = secret_store.names(hub)
        except (secret_errors.NoSessionBus, secret_errors.NoKeyring, secret_errors.SwitchedOff) as error:
            plan.stays.append(f"Any secrets, since the keyring cannot be asked: {error}")
            plan.doubt = str(error) if secret_store.declared(hub) else ""
    if plan.secrets:
        plan.goes.append(
            f"Would forget {', '.join(plan.secrets)} (keyring service {secret_store.service(hub)})."
        )


def _other_hubs(hub: Hub) -> list[dict[str, str]]:
    return [known for known in known_hubs.present() + known_hubs.missing() if known["id"] != hub.clone_id()]


def _shares_secrets(hub: Hub, other: dict[str, str]) -> bool:
    """Of one that has moved, or whose settings this runtime cannot read, only the name is known."""
    try:
        values = config_parser.parse(files.read_text(os.path.join(other["root"], config.FILE)))
    except (OSError, HubError):
        return other["name"] == config.require(hub).name
    return secret_store.service_of(values["id"], values["keyring"]["service"]) == secret_store.service(hub)


def _left(hub: Hub) -> Iterator[str]:
    values = config.require(hub)
    only_copy = ""
    if not git.run(hub.root, "remote"):
        only_copy = " It has no remote, so it may be the only copy."
    elif git.run(hub.root, "rev-list", "-1", "--branches", "--glob=refs/stas[h]", "--not", "--remotes"):
        only_copy = " It is the only copy of a stash or of a branch."
    yield f"The hub's folder, {with_tilde(hub.root)}, with the notes and their history.{only_copy}"
    if ignored := local_files.find(hub):
        yield f"In that folder, and only on this machine: {named(ignored, LISTED_FILES)}. Copy what you need."
    for link in filter(os.path.islink, _places(hub)):
        yield f"What is in {os.path.realpath(link)}, since only the link to it goes."
    yield from (f"The client's code in {with_tilde(path)}." for path in _code(hub))
    for name in values.teams.machines:
        yield f"Any copy in ~/{machines.named(hub, name).directory} on {name}."
    yield from (f"The login in {path}." for path in _logins(hub))
    yield "The agent clients' own transcripts, and the search model that all hubs share."


def _code(hub: Hub) -> list[str]:
    code = {access.checkout(hub, repo) for _, repo in access.all_repos(hub)}
    if manifest.load_all(hub) or files.list_names(_code_directory(hub)):
        code.add(_code_directory(hub))
    return sorted(filter(None, code))


def _logins(hub: Hub) -> list[str]:
    values = config.require(hub)
    return list(filter(None, (values.remote.key, values.identity.gh_config_dir, values.agent.config_dir)))


def _code_directory(hub: Hub) -> str:
    return hub.path(os.path.expanduser(config.require(hub).code.dir), config.unique_name(hub))


def _wait_for_background(hub: Hub) -> None:
    """A board, a job or a write-up would put the notes back into a new index."""
    script, running = hub.path(".hub", "run.py"), []
    for process in psutil.process_iter():
        words, directory = process_facts.command_line(process), process_facts.directory(process) or "/"
        paths = (os.path.join(directory, word) for word in words[:6] if word.endswith("/.hub/run.py"))
        if process.pid != os.getpid() and script in map(os.path.realpath, paths):
            running.append(process)
    if alive := psutil.wait_procs(running, PATIENCE_SECONDS)[1]:
        raise HubError(
            f"process {alive[0].pid} of this hub, such as a board, still runs",
            next_step="end it, then repeat",
        )
