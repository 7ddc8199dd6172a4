"""Handing a session's task, findings, failed attempts and open files to a new session on any host."""

import itertools
import os
import re
import time
from dataclasses import dataclass

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import preset
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.adapters.hosts.steps import Step
from hub_checks.base import git, progress
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import PAST, Handoff, SessionRecord
from hub_checks.base.text import age, clip, named
from hub_checks.features.history import intake, queries, reading
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import dirty_files, handoffs, past, registry
from hub_checks.model.sessions.registry import Session

from .write_ups import account, wording
from .write_ups.account import Account

# It is on the client's command line, so it has none of the person's words.
FIRST_MESSAGE = "Continue the session that is handed over before your brief. More of it is in"
# The clients' common options that take a value.
SETTINGS = {
    "--add-dir", "--agent", "--allow-tool", "--allowedTools", "--approval-mode", "--ask-for-approval", "-a",
    "--config", "--effort", "--model", "-m", "--permission-mode", "--profile", "--sandbox", "-s",
}  # fmt: skip
MOST_TRIED, MOST_FAILURES = 20, 100
# How many times as much the file holds as the summary.
LONG_FORM = 8


@dataclass
class Earlier:
    """A session that can be continued. One that had no hooks has no `record`."""

    host: str
    id: str
    folders: list[str]
    directory: str
    last_active: float
    record: SessionRecord | None = None
    is_open: bool = False


def find(hub: Hub, folder: str | None, typed: str) -> tuple[Earlier, Account]:
    """The folder's session with that id, start of one, or address. With none typed, its latest."""
    known = _sessions(Viewer(hub, folder))
    if typed:
        known = [_named(known, typed, folder or folders.ROOT)]
    for earlier in [one for one in known if (folder or folders.ROOT) in one.folders][:MOST_TRIED]:
        told = _account(Viewer(hub, folder), earlier)
        # A terminal that was only opened has nothing to hand over.
        if typed or told.prompts or told.is_known or (earlier.record and earlier.record.files):
            return earlier, told
    raise HubError(
        f"{folder or 'the hub root'} has no session to continue on this machine",
        next_step="leave out --continue; the brief says where a session on another machine stopped",
    )


def has_own_tree(hub: Hub, earlier: Earlier) -> bool:
    """Whether it worked in a checkout or worktree that is still there."""
    return os.path.isdir(earlier.directory) and bool(dirty_files.top_of(hub, earlier.directory))


def hand_over(hub: Hub, folder: str | None, earlier: Earlier, told: Account, name: str) -> None:
    """Save the handoff under a name, by which the new session's start takes it."""
    open_files = _open_files(hub, earlier, told)
    summary, page = (_text(earlier, told, open_files, scale) for scale in (1, LONG_FORM))
    summary += f"\n\nMore of it: {handoffs.page_path(hub, name)}"
    handoffs.save(hub, name, Handoff(folder, summary, told.prompts), f"{page}\n")


def first_message(hub: Hub, launch: Launch) -> str:
    """What sets the new session to work. Empty where the client's own arguments may hold a prompt already."""
    has_place = launch.host in hosts.NAMES or preset.PROMPT in launch.command
    if not has_place or _may_hold_a_prompt(launch.client_args):
        return ""
    return f"{FIRST_MESSAGE} {handoffs.page_path(hub, launch.handoff)}"


def _may_hold_a_prompt(words: list[str]) -> bool:
    """Whether there is more than switches, and settings with their values. In doubt, there is."""
    for before, word in itertools.pairwise(["", *words]):
        is_switch = word.startswith("--") and not re.match(r"--(?:prompt|interactive|$)", word)
        if not (is_switch or word in SETTINGS or before in SETTINGS):
            return True
    return False


def _sessions(viewer: Viewer) -> list[Earlier]:
    """The sessions that the viewer is shown, latest first."""
    hub = viewer.hub
    if caveat := intake.catch_up(hub):
        progress.say(caveat)
    found = {
        one.session: Earlier(one.host, one.session, one.folders, one.directory, one.ended)
        for one in queries.listed(queries.Scope(viewer))
    }
    is_open = {session.id for session in registry.live(hub)}.__contains__
    present = [*registry.list_sessions(hub, registry.ENDED), *registry.list_sessions(hub, registry.LIVE)]
    records = [(one, one.ended) for one in PAST.read_all(hub)]
    for one, when in [*records, *((one, one.ended or one.last_active()) for one in present)]:
        if viewer.sees(one.folder):
            own = [one.folder or folders.ROOT]
            found[one.id] = Earlier(one.host, one.id, own, one.directory, when, one, is_open(one.id))
    return sorted(found.values(), key=lambda one: -one.last_active)


def _named(known: list[Earlier], typed: str, folder: str) -> Earlier:
    exact = [one for one in known if typed in (one.id, one.record and one.record.address)]
    matches = exact[:1] or [one for one in known if one.id.startswith(typed)]
    if not matches:
        raise HubError(f"no session {typed} on this machine", next_step="bin/hub sessions list shows them")
    if len(matches) > 1:
        ids = named([one.id for one in matches])
        raise UsageError(f"{typed} could be {ids}", next_step="give more of the id")
    if folder not in (own := matches[0].folders):
        raise HubError(
            f"{typed} is a session of {own[0]}", next_step=f"run: bin/work {own[0]} --continue {typed}"
        )
    return matches[0]


def _account(viewer: Viewer, earlier: Earlier) -> Account:
    hub, record = viewer.hub, earlier.record
    taken = intake.take(hub, Session("", record)) if record else None
    steps: list[Step] = taken.steps if taken else []
    if record is None or (taken and taken.summary.continues):
        steps = [step for part in reading.with_originals(viewer, earlier.id) for step in part.steps]
    told = account.of_steps(steps)
    own = told.prompts or ([past.task_of(hub, record)] if record else [])
    handed = handoffs.prompts(hub, record) or handoffs.prompts(hub, past.find(hub, earlier.id))
    told.prompts = [text for text in [*handed, *own] if text and not text.startswith(FIRST_MESSAGE)]
    return told


def _open_files(hub: Hub, earlier: Earlier, told: Account) -> dict[str, list[str]]:
    """The files that it was working on by a label, with paths from its own directory."""
    edited = dict.fromkeys([*reversed(told.edited), *(earlier.record.files if earlier.record else [])])
    start, found = os.path.realpath(earlier.directory or hub.root), {}
    for top in dict.fromkeys(dirty_files.top_of(hub, path) for path in [start, *edited]):
        if top and (dirty := dirty_files.uncommitted(top)):
            branch = git.glean(top, "branch", "--show-current") or "no branch"
            own_first = sorted(dirty, key=lambda path: path not in edited)
            found[f"Uncommitted now in {top}, on {branch}"] = own_first
    listed = {path for paths in found.values() for path in paths}
    found["Changed"] = [path for path in edited if path not in listed]
    found["Read last"] = [path for path in reversed(told.read) if path not in listed and path not in edited]
    return {label: [path.removeprefix(f"{start}/") for path in paths] for label, paths in found.items()}


def _text(earlier: Earlier, told: Account, open_files: dict[str, list[str]], scale: int) -> str:
    """The handoff. At scale 1 it takes at most half of a start hook's room."""
    status = "is still open, and may hold claims" if earlier.is_open else "has ended"
    opening = (
        f"# Handed over: continue this session\nThe {earlier.host} session {earlier.id} was last active "
        f"{age(time.time() - earlier.last_active)}, and {status}. Check its findings before you rely on them."
    )
    first, *later = told.prompts or ["Unknown, since its host kept no record. Ask."]
    task = [clip(first, 900) if scale == 1 else first]
    task += [f"Then: {clip(text, 200 * scale)}" for text in later[-3 * scale :]]
    full = [answer for answer in told.answers[:-1] if len(answer) >= wording.FULL_ANSWER] or told.answers[:-1]
    findings = [wording.gist(answer, str, 300 * scale) for answer in full[-2 * scale :]]
    findings += [f"Its last words: {wording.gist(answer, str, 700 * scale)}" for answer in told.answers[-1:]]
    failures = [wording.failure_line(failure, str) for failure in told.failures[-MOST_FAILURES:]]
    labelled = [f"{label}: {named(paths, 8 * scale)}" for label, paths in open_files.items() if paths]
    parts = {
        "The task, in the person's words": task,
        "Findings": findings,
        "Failed attempts": list(dict.fromkeys(reversed(failures)))[: 3 * scale][::-1],
        "Open files": [clip(line, 350 * scale) for line in labelled[: 3 * scale]],
    }
    sections = [f"## {title}\n- " + "\n- ".join(lines) for title, lines in parts.items() if lines]
    return "\n\n".join([opening, *sections])
