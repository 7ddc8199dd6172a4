"""What the scheduler calls: one run of one job, locked, limited in time, logged and recorded."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time

from hub_checks.base import config, files, logs, processes
from hub_checks.base.clock import second_of
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import safe

from . import job_environment, job_health, jobs, schedule
from .jobs import FAILED, OK, SKIPPED, UNKNOWN, Run

# How long a job gets to end its own children.
GRACE_SECONDS = 10
LOGGED_CHARACTERS = 20_000


def run(hub: Hub, job: str) -> tuple[str, str]:
    """Returns the result and its summary."""
    lock = hub.lock(f"job-{job}", wait=False)
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(lock)
        except BlockingIOError:
            return SKIPPED, "the run before this one has not ended"
        ours = jobs.own_installation(hub)
        variables = job_environment.for_job(ours.variables if ours else {}, os.environ)
        os.environ.clear()
        os.environ.update(variables)
        outcome = _run_and_record(hub, job, lock.descriptor)
    _look_after_schedule(hub)
    return outcome.result, outcome.summary


def execute(argv: list[str], cwd: str, seconds: float, lock: int) -> tuple[str, str]:
    """The result and the output. The job shares the lock, so it stays held if this process is killed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A pipe would keep us waiting for whatever the job has left running on purpose.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            pass_fds=[lock],
        )
        try:
            result, ending = {0: OK, 3: UNKNOWN}.get(process.wait(seconds), FAILED), ""
        except subprocess.TimeoutExpired:
            result, ending = FAILED, f"\nhub: ended at its time limit of {seconds:g} s"
        except KeyboardInterrupt:
            result, ending = UNKNOWN, "\nhub: interrupted"
        if ending:
            processes.end_group(process, GRACE_SECONDS)
        output.seek(max(output.seek(0, os.SEEK_END) - files.MAX_TEXT_BYTES, 0))
        # Masked before it is cut short, since half a secret would not be recognised.
        return result, (safe(output.read().decode(errors="replace")) + ending).strip()[-LOGGED_CHARACTERS:]


def _run_and_record(hub: Hub, job: str, lock: int) -> Run:
    before, log = jobs.last_run(hub, job), hub.local("logs", f"{job}.log")
    this = Run(time.time(), time.monotonic(), os.getpid(), failures=before.failures if before else 0)
    this.save(hub, job)
    jobs.clear_errors(hub, job)
    log_before = files.signature(log)
    try:
        this.result, output = _attempt(hub, job, lock)
    except (HubError, OSError) as error:
        this.result, output = FAILED, safe(str(error))
    this.ended, this.summary = time.time(), _summary(this.result, output)
    this.failures = 0 if this.result in (OK, SKIPPED) else this.failures + 1
    this.save(hub, job)
    # Sync writes its own line, unless it never got that far.
    if job != jobs.SYNC or files.signature(log) == log_before:
        stamp = second_of(this.started)
        details = "".join(f"  {line}\n" for line in output.split("\n")) if "\n" in output else ""
        logs.append(log, f"{stamp} {this.result}: {this.summary}\n{details}")
    return this


def _attempt(hub: Hub, job: str, lock: int) -> tuple[str, str]:
    if reason := jobs.why_not_here(config.require(hub), job):
        return SKIPPED, reason
    words = [job, "tick" if job == jobs.COMMS else "--auto"]
    return execute([hub.path("bin", "hub"), *words], hub.root, jobs.time_limit(hub, job), lock)


def _summary(result: str, output: str) -> str:
    """The last line. An error can come before buffered output, so that goes first."""
    lines = output.split("\n")
    errors = [line for line in lines if line.startswith("hub: ") and result != OK]
    line = (errors or lines)[-1].removeprefix("hub: ").removeprefix(f"{result}: ")
    return line.strip()[:300] or "it printed nothing"


def _look_after_schedule(hub: Hub) -> None:
    hub.config = None
    with hub.lock("schedule"):
        if (ours := jobs.own_installation(hub)) is None:
            return
        job_health.record(hub, ours)
    with contextlib.suppress(HubError):  # The run has recorded what is wrong with hub.yml.
        if not schedule.is_current(hub, ours):
            # Detached, because launchd ends a job that reloads itself.
            processes.in_background(hub.root, "schedule", "follow")
