"""The scheduled jobs, and what they can reach from their own environment."""

import os
import shutil

import pytest

from hub_checks.adapters import scheduler
from hub_checks.adapters.hosts import command_line, wiring
from hub_checks.adapters.keyring import secret_store
from hub_checks.base import config as hub_config
from hub_checks.base import environment, processes
from hub_checks.base.config_schema import Config
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.flows.briefing import model
from hub_checks.flows.scheduling import job_environment, job_health, jobs, routine_health
from hub_checks.flows.scheduling.job_health import INSTALL, JobStatus
from hub_checks.flows.unattended import routine_terms
from hub_checks.model.notes import routines
from hub_checks.model.notes.privacy import Viewer

SECONDS = 60


def _secrets(hub: Hub) -> list[str]:
    """The secrets that scheduled jobs need. Sync never uses them."""
    values = hub_config.load(hub).values
    return secret_store.declared(hub) if values and _runs_here(hub, jobs.MONITOR) else []


def _runs_here(hub: Hub, job: str) -> bool:
    ours = jobs.own_installation(hub)
    return bool(ours and job in ours.written)


@pytest.fixture(scope="module")
def statuses(hub: Hub, config: Config) -> dict[str, JobStatus]:
    return {row.job: row for row in job_health.statuses(hub)}


@pytest.fixture(scope="module")
def variables(hub: Hub, config: Config) -> dict[str, str]:
    ours = jobs.own_installation(hub)
    assert ours
    return job_environment.for_job(ours.variables, scheduler.named(ours.scheduler).environment())


def test_schedule_is_installed(hub: Hub, config: Config) -> None:
    """The schedule is installed"""
    ours = jobs.own_installation(hub)
    if ours is None:
        warn("this clone runs no briefing, monitor or sync by itself", INSTALL)
    if caveat := scheduler.named(ours.scheduler).caveat():
        pytest.xfail(caveat)


@for_each(lambda hub: jobs.names(hub_config.load(hub).values) if jobs.own_installation(hub) else [])
def test_job_runs(request: pytest.FixtureRequest, statuses: dict[str, JobStatus], subject: str) -> None:
    """Scheduled job: {}

    Fails when it [has stopped or keeps failing](schedule.md#when-a-job-stops-or-fails), and warns when its
    last run failed.
    """
    row = statuses[subject]
    if row.why_not_here:
        pytest.skip(row.why_not_here)
    if row.problem and not row.is_warning:
        pytest.fail(row.problem)
    if row.problem or row.result in (jobs.FAILED, jobs.UNKNOWN):
        pytest.xfail(row.problem or row.line())
    if row.last_run is None:
        pytest.skip(row.line())
    request.node.user_properties.append(("detail", f"last run {row.last_run}, {row.result}"))


@for_each(lambda hub: [routine_terms.name(*found) for found in routines.read(Viewer.of_caller(hub))])
def test_routine_can_run(request: pytest.FixtureRequest, hub: Hub, config: Config, subject: str) -> None:
    """Routine: {}

    Fails when it [cannot run](routines.md#when-one-cannot-run), and warns before its standing word ends.
    """
    (row,) = routine_health.statuses(Viewer.of_caller(hub), subject)
    if row.cannot_run:
        pytest.fail(row.text, pytrace=False)
    if row.is_warning:
        pytest.xfail(row.text)
    request.node.user_properties.append(("detail", row.text))


@for_each(_secrets)
def test_jobs_can_read_secret(hub: Hub, variables: dict[str, str], subject: str) -> None:
    """Scheduled jobs can read the secret {}"""
    argv = [hub.path("bin", "hub"), "secret", "--has", subject]
    result = processes.run(argv, cwd=hub.root, env=variables, timeout=SECONDS)
    if result.returncode:
        fail(
            processes.complaint(result).removeprefix("hub: "),
            f"jobs see only `env` in {hub_config.FILE} and the locations that bin/schedule install last saw",
        )


@for_each(lambda hub: ["agent"] if _runs_here(hub, jobs.BRIEFING) else [])
def test_jobs_find_the_agent(hub: Hub, config: Config, variables: dict[str, str], subject: str) -> None:
    """Scheduled jobs find the {} command"""
    if not config.briefing.max_cost:
        pytest.skip("the briefing uses no model")
    program = command_line.words(hub, wiring.command(hub, model.host(hub)))[0]
    if shutil.which(program, path=environment.pins(hub).get("PATH") or variables["PATH"]):
        return
    report = fail if shutil.which(program) else warn
    report(
        f"{os.path.basename(program)} is not on their PATH, so the briefing is the plain one",
        f"from a shell that finds it, {INSTALL}",
    )
