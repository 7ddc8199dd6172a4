"""Putting the jobs into this machine's scheduler, keeping them right, and taking them out."""

import os
import shutil
from collections.abc import Iterable

from hub_checks.adapters import scheduler
from hub_checks.adapters.scheduler import Entry
from hub_checks.base import config, files, schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine, machine_name
from hub_checks.base.records.schedule import INSTALLED, RUNNING, Clocks, Installation
from hub_checks.model import alerts

from . import job_environment, job_health, jobs
from .job_health import INSTALL

NOT_OURS = "the jobs run another clone, or were edited; bin/schedule install brings them here"


def is_dry(asked: bool = False) -> bool:
    return asked or os.environ.get("SCHEDULE_DRY") == "1"


def install(hub: Hub, here: bool = False, wanted: str | None = None, dry_run: bool = False) -> list[str]:
    """Put the jobs into the scheduler, and return the lines to print."""
    from hub_checks.base import config_parser  # Setup loads this module before any library is there.

    if hub.git_dir is None:
        raise HubError("the hub is not a git repo yet", next_step="run bin/setup")
    values, before = config.require(hub), jobs.own_installation(hub)
    earlier = values.schedule.machine
    if not (earlier or here) and alerts.recorded(hub, "incoming"):
        raise HubError("what waits for bin/sync --accept may name another machine; accept it, or pass --here")
    claims = (here or not earlier) and not is_this_machine(earlier)
    if claims:
        values.schedule.machine = machine_name()
    name = scheduler.choose(wanted or (before.scheduler if before else None))
    backend, entries = scheduler.named(name), jobs.entries(hub, values)
    if is_dry(dry_run):
        edit = [f"Would set schedule.machine in {config.FILE} to {machine_name()}."] if claims else []
        texts = [backend.render(values.id, entry).rstrip() for entry in entries]
        return [*edit, f"Would give {name} {len(entries)} job(s):", *texts]
    with INSTALLED.at(hub).lock():
        variables = job_environment.capture(hub)
        ours = Installation(values.id, name, hub.root, hub.clone_id(), machine_name(), variables)
        if before is None:
            _forget(hub)
        _write(hub, ours, entries)
        if claims:
            config_parser.edit(hub.path(config.FILE), {"schedule.machine": machine_name()})
        _remove(values.id, [other for other in scheduler.NAMES if other != name], before)
        job_health.record(hub, ours)
    lines = [f"Installed in {name}: {', '.join(ours.written) or 'no job'}."]
    lines += _about_machines(earlier, claims)
    if not values.sync.auto:
        lines.append("There is no sync job, since sync.auto is off.")
    if caveat := backend.caveat():
        lines.append(f"Note: {caveat}")
    return lines


def uninstall(hub: Hub, of_any_clone: bool = False, dry_run: bool = False) -> list[str]:
    """Remove the scheduled jobs, and return the lines to print.

    Without `of_any_clone`, a clone that does not hold the jobs leaves the scheduler alone.
    """
    ours, dry_run, removed = jobs.own_installation(hub), is_dry(dry_run), []
    with INSTALLED.at(hub).lock():
        if of_any_clone:
            removed = _remove(ours.key if ours else config.require(hub).id, scheduler.NAMES, ours, dry_run)
        elif ours and _holds_the_jobs(ours, {}):
            removed = _remove(ours.key, [ours.scheduler], ours, dry_run)
        if not dry_run:
            _forget(hub)
    verb = "Would remove" if dry_run else "Removed"
    return [f"{verb} {jobs_there}." for jobs_there in removed] or ["No job is installed."]


def is_current(hub: Hub, ours: Installation) -> bool:
    return ours.root == hub.root and ours.written == _texts(ours, jobs.entries(hub, config.require(hub)))


def follow(hub: Hub) -> str:
    """Bring installed jobs up to date with hub.yml and the hub's place. Returns one line about it."""
    if jobs.installation(hub) is None:
        return "not installed; bin/schedule install turns the jobs on"
    if is_dry():
        return "left as it is (SCHEDULE_DRY)"
    with INSTALLED.at(hub).lock():
        if (ours := jobs.own_installation(hub)) is None:
            copied = jobs.installation(hub)
            return _leave_to_the_original(hub, copied.root if copied else hub.root)
        try:
            return _follow(hub, ours)
        except HubError as error:
            job_health.record(hub, ours, f"the schedule could not be brought up to date: {error}")
            return f"not brought up to date: {error}"


def _follow(hub: Hub, ours: Installation) -> str:
    entries = jobs.entries(hub, config.require(hub))
    texts = _texts(ours, entries)
    if not _holds_the_jobs(ours, texts):
        if scheduler.named(ours.scheduler).read(ours.key):
            job_health.record(hub, schema.replace(ours, written={}))
            return NOT_OURS
        raise HubError(f"its jobs are gone from {ours.scheduler}; {INSTALL} (or uninstall)")
    changed = [job for job in jobs.NAMES if texts.get(job) != ours.written.get(job)]
    runs = (jobs.last_run(hub, job) for job in changed)
    if any(run and run.result == RUNNING for run in runs):
        # launchd would end it. Its runner calls this again afterwards.
        return "a job is running, and the change follows when it ends"
    if changed or ours.root != hub.root:
        _write(hub, ours, entries)
    job_health.record(hub, ours)
    return f"updated in {ours.scheduler}: {', '.join(changed)}" if changed else "up to date"


def _leave_to_the_original(hub: Hub, holder: str) -> str:
    """A move to another disk looks like a copy, and then nothing is left for the jobs to run."""
    _forget(hub)
    if not os.path.isdir(holder):
        problem = "the scheduled jobs were installed for a folder that is gone"
        alerts.replace(
            hub, "schedule", [alerts.new_alert("jobs-orphaned", holder, problem, INSTALL, is_notice=True)]
        )
    return NOT_OURS


def _holds_the_jobs(ours: Installation, wanted: dict[str, str]) -> bool:
    """Whether the scheduler runs this clone's jobs.

    Not once another clone has installed its own. `wanted` is what an interrupted update may have left.
    """
    found = scheduler.named(ours.scheduler).read(ours.key)
    known = {*ours.written.values(), *wanted.values()}
    return found == ours.written or not known.isdisjoint(found.values())


def _texts(ours: Installation, entries: list[Entry]) -> dict[str, str]:
    return {entry.job: scheduler.named(ours.scheduler).render(ours.key, entry) for entry in entries}


def _write(hub: Hub, ours: Installation, entries: list[Entry]) -> None:
    for entry in entries:
        files.write_atomic(entry.error_file, "")
    scheduler.named(ours.scheduler).write(ours.key, entries)
    added = ours.added if ours.root == hub.root else {}
    ours.root, ours.clone, ours.written = hub.root, hub.clone_id(), _texts(ours, entries)
    ours.added = {job: added.get(job) or Clocks.now() for job in ours.written}
    INSTALLED.at(hub).write(ours)


def _remove(key: str, names: Iterable[str], ours: Installation | None, dry_run: bool = False) -> list[str]:
    """Take the jobs out of these schedulers.

    Another clone, or this one earlier, may have used any of the schedulers.
    """
    removed = []
    for name in names:
        try:
            found = scheduler.named(name).read(key)
        except HubError:
            if ours and ours.scheduler == name:
                raise
            continue  # Such as a cron that is missing, or closed to this user.
        if found:
            removed.append(f"{', '.join(found)} from {name}")
            if not dry_run:
                scheduler.named(name).write(key, [])
    return removed


def _forget(hub: Hub) -> None:
    shutil.rmtree(hub.records("schedule"), ignore_errors=True)
    alerts.replace(hub, "schedule", [])


def _about_machines(earlier: str, claims: bool) -> list[str]:
    if claims:
        return [
            f"Briefing and monitors run on this machine, {machine_name()}; {config.FILE} now says so.",
            f"Run bin/sync --yes here, then bin/sync --accept on {earlier or 'any other machine'}."
            + (" Until then, both run them." if earlier else ""),
        ]
    if is_this_machine(earlier):
        return []
    return [f"Briefing and monitors run on {earlier}. To move them here: bin/schedule install --here"]
