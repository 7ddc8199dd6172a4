"""Keeping this clone's hours, tokens and dollars up to date, and writing them into the files that sync."""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from hub_checks.adapters.hosts import markers
from hub_checks.base import config, environment, processes
from hub_checks.base.errors import HubError, UsageError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.records.totals import PUBLISHED, Published
from hub_checks.features.history import intake, timing
from hub_checks.features.usage import due, publishing
from hub_checks.features.usage.hours import this_clone
from hub_checks.features.usage.hours.other_hubs import OtherHubs
from hub_checks.model import alerts

ALERT = "totals"
IMPORT_SECONDS, AT_ONCE = 600, 4
# It does not say which, since that is another client's name.
OTHER_HUB_BEHIND = (
    "another hub on this machine could not take in its sessions, so some of its time may be counted here; "
    "the owner can see which with: bin/hub usage --hours --all"
)


def catch_up(hub: Hub, with_other_hubs: bool) -> list[str]:
    """Take in what no hook has told of, before hours are shown. Returns what went wrong.

    Other hubs share the person's minutes, so for the owner each of them takes in its own sessions too.
    """
    problems = [intake.catch_up(hub), _attempt(hub, timing.record_live)]
    if with_other_hubs and not (os.environ.get(environment.HUB) or markers.is_agent_session()):
        roots = [other.root for other in OtherHubs(hub).hubs]
        problems.append("" if catch_up_in(roots, environment.pins(hub)) else OTHER_HUB_BEHIND)
    return list(filter(None, problems))


def catch_up_in(roots: list[str], pinned: Iterable[str] = ()) -> bool:
    """Have those hubs take in their latest sessions, each with its own runtime. Returns whether all did."""
    dropped = {*config.OVERRIDES, environment.FOLDER, *pinned}
    variables = {name: value for name, value in os.environ.items() if name not in dropped}

    def catch_up_one(root: str) -> bool:
        argv = [f"{root}/bin/hub", "sessions", "list", "-n1"]
        try:
            code = processes.run(argv, env=variables, timeout=IMPORT_SECONDS).returncode
        except HubError:
            return False
        # A hub that lacks the command counts no hours, so it has no share in any.
        return code in (0, UsageError.exit_code)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return all(list(pool.map(catch_up_one, roots)))


def publish(hub: Hub) -> None:
    """Bring the files up to date, for a commit that follows. A failure is an alert, and stops no commit."""
    if config.load(hub).is_newer:
        return
    with PUBLISHED.at(hub).lock():
        started = time.time()
        problems = [problem for write in (_hours, publishing.publish) if (problem := _attempt(hub, write))]
        PUBLISHED.at(hub).write(Published(started, 0 if problems else due.sources(hub)))
    texts = [f"this clone's totals are not up to date for other clones: {text}" for text in problems[:1]]
    alerts.replace(hub, ALERT, [alerts.new_alert("totals-stale", "", text, is_notice=True) for text in texts])


def _hours(hub: Hub) -> None:
    timing.record_live(hub)
    this_clone.publish(hub)


def _attempt(hub: Hub, write: Callable[[Hub], None]) -> str:
    try:
        write(hub)
    except (HubError, OSError) as error:
        return explain(error)
    except Exception:
        return log_crash(hub.root, "errors.log")
    return ""
