import argparse
from dataclasses import asdict

from hub_checks.adapters import scheduler
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.machine import machine_name
from hub_checks.flows.scheduling import job_health, job_runner, jobs, schedule

from .output import add_json_option, show

EXAMPLE = "bin/schedule install"
ACTIONS = ("install", "uninstall", "status", "run", "follow")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "action",
        nargs="?",
        default="status",
        choices=ACTIONS,
        help="run does one job as the scheduler would; follow applies hub.yml to the installed jobs",
    )
    add("job", nargs="?", choices=jobs.NAMES, help="for run")
    add("--here", action="store_true", help="install: move the briefing and monitors to this machine")
    add("--scheduler", choices=scheduler.NAMES, help="install: use this one, not the first that answers")
    add("--dry-run", action="store_true", help="install, uninstall: print it, and change nothing")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if (args.action == "run") != bool(args.job):
        raise UsageError("run needs a job, and no other action takes one: bin/schedule run monitor")
    if args.action != "install" and (args.here or args.scheduler):
        raise UsageError("--here and --scheduler are only for install")
    if args.dry_run and args.action in ("run", "follow"):
        raise UsageError("--dry-run is only for install and uninstall")
    if args.action == "status":
        return _status(hub, args)
    if args.action == "run":
        result, summary = job_runner.run(hub, args.job)
        show(args, {"result": result, "summary": summary}, f"{result}: {summary}")
        return {jobs.FAILED: 1, jobs.UNKNOWN: 3}.get(result, 0)
    if args.action == "install":
        lines = schedule.install(hub, args.here, args.scheduler, args.dry_run)
    elif args.action == "uninstall":
        lines = schedule.uninstall(hub, of_any_clone=True, dry_run=args.dry_run)
    else:
        lines = [schedule.follow(hub)]
    show(args, {"details": lines}, "\n".join(lines))
    return 0


def _status(hub: Hub, args: argparse.Namespace) -> int:
    ours, rows = jobs.own_installation(hub), job_health.statuses(hub)
    lines = []
    for row in rows:
        lines.append(f"{row.job:<10}{row.line()}")
        if row.problem:
            lines.append(f"{'':<10}! {row.problem}")
    if ours:
        nowhere = job_health.nowhere(hub, ours)
        notes = list(filter(None, [nowhere, scheduler.named(ours.scheduler).caveat()]))
        lines.insert(0, f"Jobs in {ours.scheduler} on {machine_name()}:")
    else:
        nowhere, notes = "", [f"this clone has installed no job; {job_health.INSTALL}"]
    data = {
        "scheduler": ours.scheduler if ours else None,
        "machine": machine_name(),
        "jobs": list(map(asdict, rows)),
        "notes": notes,
    }
    show(args, data, "\n".join([*lines, *(f"Note: {note}" for note in notes)]))
    return int(bool(nowhere) or any(row.problem and not row.is_warning for row in rows))
