"""What the scheduler calls: one run of one job, locked, limited in time, logged and recorded."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from typing import IO, NamedTuple

from hub_checks.base import config, files, logs, processes
from hub_checks.base.clock import second_of
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.schedule import INSTALLED, LAST_RUN, Run
from hub_checks.features.history import intake
from hub_checks.scanner.display import safe

from . import job_environment, job_health, jobs, schedule
from .jobs import FAILED, OK, SKIPPED, UNKNOWN

# How long a job gets to end its own children.
GRACE_SECONDS = 10
LOGGED_CHARACTERS = 20_000


class Ending(NamedTuple):
    result: str
    # One line for the job's record, and all that it printed for the log.
    summary: str
    output: str = ""


def run(hub: Hub, job: str) -> tuple[str, str]:
    """Run a job unless it is running, and return its result and summary."""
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
    if job == jobs.SYNC:
        # A checkout with no hooks tells of no session, and its client deletes them in time.
        intake.catch_up(hub)
    return outcome.result, outcome.summary


def execute(argv: list[str], cwd: str, seconds: float, lock: int) -> Ending:
    """Run a job's command. It shares the lock, which so stays held if this process is killed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A pipe would keep us waiting for whatever the job has left running on purpose.
    with tempfile.TemporaryFile() as file:
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
            pass_fds=[lock],
        )
        try:
            result, stopped = {0: OK, 3: UNKNOWN}.get(process.wait(seconds), FAILED), ""
        except subprocess.TimeoutExpired:
            result, stopped = FAILED, f"ended at its time limit of {seconds:g} s"
        except KeyboardInterrupt:
            result, stopped = UNKNOWN, "interrupted"
        if stopped:
            processes.end_group(process, GRACE_SECONDS)
        output = f"{_masked_end(file)}\n{stopped}".strip()[-LOGGED_CHARACTERS:]
    # Commands flush each line, so an error that ends one comes last.
    return Ending(result, _last_line(output, result), output)


def _masked_end(file: IO[bytes]) -> str:
    """The end of a job's output. Far more is masked than is kept, since half a secret is not recognised."""
    file.seek(max(file.seek(0, os.SEEK_END) - files.MAX_TEXT_BYTES, 0))
    return safe(file.read().decode(errors="replace")).strip()


def _run_and_record(hub: Hub, job: str, lock: int) -> Run:
    before, log = jobs.last_run(hub, job), hub.local("logs", f"{job}.log")
    this = Run(time.time(), time.monotonic(), os.getpid(), failures=before.failures if before else 0)
    LAST_RUN.at(hub, job).write(this)
    jobs.clear_errors(hub, job)
    log_before = files.signature(log)
    try:
        ending = _attempt(hub, job, lock)
    except (HubError, OSError) as error:
        ending = Ending(FAILED, _last_line(text := safe(str(error))), text)
    this.ended, (this.result, this.summary, output) = time.time(), ending
    this.failures = 0 if this.result in (OK, SKIPPED) else this.failures + 1
    LAST_RUN.at(hub, job).write(this)
    # Sync writes its own line, unless it never got that far.
    if job != jobs.SYNC or files.signature(log) == log_before:
        stamp = second_of(this.started)
        details = "".join(f"  {line}\n" for line in output.split("\n")) if "\n" in output else ""
        logs.append(log, f"{stamp} {this.result}: {this.summary}\n{details}")
    return this


def _attempt(hub: Hub, job: str, lock: int) -> Ending:
    if reason := jobs.why_not_here(config.require(hub), job):
        return Ending(SKIPPED, reason)
    words = [job, {jobs.COMMS: "tick", jobs.TICKETS: "run"}.get(job, "--auto")]
    return execute([hub.path("bin", "hub"), *words], hub.root, jobs.time_limit(hub, job), lock)


def _last_line(text: str, result: str = "") -> str:
    """The last line, without a label that only repeats the program's name or the result."""
    line = text.rpartition("\n")[2].removeprefix("hub: ").removeprefix(f"{result}: ")
    return line.strip()[:300] or "it printed nothing"


def _look_after_schedule(hub: Hub) -> None:
    hub.config = None
    with INSTALLED.at(hub).lock():
        if (ours := jobs.own_installation(hub)) is None:
            return
        job_health.record(hub, ours)
    with contextlib.suppress(HubError):  # The run has recorded what is wrong with hub.yml.
        if not schedule.is_current(hub, ours):
            # Detached, because launchd ends a job that reloads itself.
            processes.in_background(hub.root, "schedule", "follow")
