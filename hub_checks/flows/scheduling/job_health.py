"""How each job is doing, for `status`, the doctor and the brief."""

import time
from dataclasses import dataclass

from hub_checks.adapters import scheduler
from hub_checks.base import config, files, store
from hub_checks.base.clock import DAY, HOUR, utc
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine, machine_name
from hub_checks.base.records.schedule import CHECKED, LAST_RUN, RUNNING, Checked, Clocks, Installation
from hub_checks.model import alerts, damage
from hub_checks.model.alerts import Alert, new_alert
from hub_checks.scanner.display import safe

from . import jobs
from .jobs import BRIEFING, NAMES, SYNC

# Time awake, so that a closed lid does not count. The briefing's spans a weekend.
STOPPED_AFTER = dict.fromkeys(NAMES, 3 * HOUR) | {BRIEFING: 75 * HOUR}
# By the calendar, for when nothing of ours runs to look at the time awake.
SILENT_AFTER = 5 * DAY
FAILING_AFTER = dict.fromkeys(NAMES, 3) | {BRIEFING: 1}
INSTALL = "run: bin/schedule install"


@dataclass
class JobStatus:
    job: str
    installed: bool
    machine: str
    when: str
    why_not_here: str
    last_run: str | None
    result: str | None
    summary: str
    problem: str
    is_warning: bool

    def line(self) -> str:
        if not self.installed:
            return "not installed" + (f": {self.why_not_here}" if self.why_not_here else "")
        last = f"last run {self.last_run}, {self.result}" if self.last_run else "not run yet"
        return f"on {self.machine}, {self.when}; {last}" + (f": {self.summary}" if self.summary else "")


def statuses(hub: Hub) -> list[JobStatus]:
    """How each job is doing. The scheduler is asked only if this clone has installed the jobs."""
    values, ours = config.require(hub), jobs.own_installation(hub)
    found = scheduler.named(ours.scheduler).read(ours.key) if ours else {}
    rows = []
    for job in jobs.names(values):
        run, why_not, problem = jobs.last_run(hub, job), jobs.why_not_here(values, job), None
        is_ours = bool(ours and job in found and found[job] == ours.written.get(job))
        installed = bool(ours and is_ours and scheduler.named(ours.scheduler).is_loaded(ours.key, job))
        if ours and not why_not:
            problem = _trouble(hub, ours, job) if installed else _missing(job, job in found, is_ours)
        try:
            LAST_RUN.at(hub, job).load()
        except store.Unusable as error:
            problem = damage.alert(hub, error)
        rows.append(
            JobStatus(
                job=job,
                installed=installed,
                machine=machine_name() if job == SYNC else values.schedule.machine,
                when=f"Mon-Fri at {values.briefing.time}"
                if job == BRIEFING
                else f"every {60 // len(jobs.MINUTES[job])} minutes",
                why_not_here=why_not if ours or values.schedule.machine else "",
                last_run=utc(run.started) if run else None,
                result=run.result if run else None,
                summary=run.summary if run else "",
                problem=problem.text if problem else "",
                is_warning=bool(problem and problem.is_notice),
            )
        )
    return rows


def record(hub: Hub, ours: Installation, error: str = "") -> None:
    """Tell the brief. A job's silence is raised by itself, unless a later run replaces the alert."""
    found = [new_alert("schedule-outdated", "", safe(error))] if error else []
    for job in ours.written:
        since = _last_sign(hub, ours, job).wall
        silent = _alert("job-silent", job, f"has not run since {utc(since)}", "see bin/schedule status", True)
        silent.not_before = since + SILENT_AFTER
        found.append(_trouble(hub, ours, job) or silent)
    if text := nowhere(hub, ours):
        found.append(new_alert("no-machine", "", text))
    alerts.replace(hub, "schedule", found)
    CHECKED.at(hub).write(Checked(hub.root, time.time()))


def nowhere(hub: Hub, ours: Installation) -> str:
    """Why no machine runs the briefing and the monitors, if that is so."""
    values = config.load(hub).values
    if values is None or is_this_machine(name := values.schedule.machine):
        return ""
    if name and name != ours.machine:
        return ""
    cause = f"this machine is no longer called {name}" if name else "schedule.machine is empty"
    return f"no machine runs the briefing and monitors, since {cause}; {INSTALL} --here"


def _missing(job: str, is_written: bool, is_ours: bool) -> Alert:
    if is_written and not is_ours:
        return _alert(
            "job-foreign", job, "was edited, or runs another clone", f"to run this one, {INSTALL}", True
        )
    return _alert(
        "job-missing", job, f"is {'switched off in' if is_ours else 'not in'} the scheduler", INSTALL
    )


def _trouble(hub: Hub, ours: Installation, job: str) -> Alert | None:
    run, since = jobs.last_run(hub, job), _last_sign(hub, ours, job)
    if ours.root != hub.root:
        return _alert("job-moved", job, "points to where the hub was before", "run bin/setup")
    if run and run.started > time.time() + HOUR:
        return new_alert(
            "job-misdated",
            job,
            f"the {job} job's last run is dated in the future",
            "check the clock",
            is_notice=True,
        )
    if complaint := _start_error(hub, job):
        return _alert("job-cannot-start", job, f"could not start: {complaint}")
    if not (run and run.result == RUNNING) and since.seconds_awake_since() > STOPPED_AFTER[job]:
        return _alert("job-stopped", job, f"has stopped: no run since {utc(since.wall)}", INSTALL)
    if run and run.failures >= FAILING_AFTER[job]:
        step = f"see .local/logs/{job}.log" + (f" ({run.summary})" if run.summary else "")
        # Being offline is no breakage, and sync raises its own refusals.
        is_notice = job == SYNC or run.result != jobs.FAILED
        return _alert("job-failing", job, f"has not worked for {run.failures} run(s)", step, is_notice)
    return None


def _alert(kind: str, job: str, trouble: str, next_step: str = "", is_notice: bool = False) -> Alert:
    return new_alert(kind, job, f"the {job} job {trouble}", next_step, is_notice=is_notice)


def _last_sign(hub: Hub, ours: Installation, job: str) -> Clocks:
    added, run = ours.added.get(job) or Clocks.now(), jobs.last_run(hub, job)
    # A job may have been added while the clock was ahead.
    is_later = run and not run.started <= added.wall <= time.time()
    return Clocks(run.started, run.awake) if run and is_later else added


def _start_error(hub: Hub, job: str) -> str:
    try:
        text = files.read_text(jobs.error_file(hub, job))
    except (FileNotFoundError, files.Unreadable):
        return ""
    return safe(text.strip().rpartition("\n")[2].removeprefix("hub: "))[:300]
