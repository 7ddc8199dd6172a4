"""Making a copied or cloned hub ready on this machine. Every step is safe to repeat."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import connections
from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, files, git, processes, venv
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import git_dir
from hub_checks.base.hub import Hub
from hub_checks.features.search import index, model_loader, models
from hub_checks.features.sync import branch, commit, health
from hub_checks.flows.scheduling import jobs, schedule
from hub_checks.flows.sessions.brief import brief
from hub_checks.model.notes import access, folders, journal, memory, memory_doubts
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.statements import parser as statements

from . import auto_memory, bmad, existing

GIT_HOOKS = ".githooks"
MARK = "setup.json"
EMBEDDING_SECONDS = 5
# Passed on only in a clone that has one, since some of them run many times in every git command.
RARE_GIT_HOOKS = (
    "applypatch-msg", "pre-applypatch", "post-applypatch", "pre-auto-gc", "post-index-change",
    "reference-transaction", "sendemail-validate",
)  # fmt: skip
Step = Callable[[Hub], Iterator[str]]


def set_up(hub: Hub, say: Callable[[str], None]) -> None:
    git.require_version()
    steps: dict[str, Step] = {
        "Libraries": _libraries,
        "Git repo": _repo,
        "Git hooks": _git_hooks,
        "Settings": _settings,
        "Checkouts": _checkouts,
        "First commit": _first_commit,
        "Agent clients": _clients,
        "Schedule": _schedule,
        "Search": _search,
        "BMAD": _bmad,
    }
    for number, (title, step) in enumerate(steps.items(), 1):
        for line in step(hub):
            say(f"[{number}/{len(steps)}] {title}: {line}")
    health.record_at_setup(hub)
    known_hubs.remember(hub)
    _warm_caches(hub)


def is_set_up(hub: Hub) -> bool:
    return os.path.exists(hub.records(MARK))


def _libraries(hub: Hub) -> Iterator[str]:
    venv.ensure(hub)
    venv.load(hub)
    hub.config = None
    config.refuse_newer_format(hub)
    yield "up to date in .local/venv"


def _repo(hub: Hub) -> Iterator[str]:
    if hub.git_dir:
        yield "already there"
        return
    before = hub.records()
    git.run(hub.root, "init", "--initial-branch=main")
    hub.git_dir = git_dir(hub.root)
    if os.path.isdir(before):
        shutil.move(before, hub.records())
    yield "created"


def _git_hooks(hub: Hub) -> Iterator[str]:
    earlier = git.ask(hub.root, "config", "--local", "core.hooksPath")
    if earlier and not _is_a_hubs_hooks(hub.path(earlier)):
        git.run(hub.root, "config", "hub.earlierHooks", earlier)
    git.run(hub.root, "config", "core.hooksPath", GIT_HOOKS)
    # Any run of the hook also adds the include that keeps this setting in force.
    directory = processes.checked(
        [hub.path(".hub", "git-hook"), "--earlier"], "find your git hooks", cwd=hub.root
    )
    for name in RARE_GIT_HOOKS:
        shim = f"{GIT_HOOKS}/{name}"
        if os.access(hub.path(directory.strip(), name), os.X_OK) and not os.path.exists(hub.path(shim)):
            files.write_atomic(
                hub.path(shim), f'#!/bin/sh\nexec "${{0%/*}}/../.hub/git-hook" {name} "$@"\n', 0o777
            )
            files.append(
                hub.path(git.run(hub.root, "rev-parse", "--git-path", "info/exclude")), f"\n/{shim}\n"
            )
    yield f"{GIT_HOOKS}, which also runs the hooks that you had"


def _is_a_hubs_hooks(directory: str) -> bool:
    """This hub's, also at a place that it has left, or those of the hub that it was copied from."""
    top, name = os.path.split(os.path.realpath(directory))
    return name == GIT_HOOKS and (os.path.isdir(f"{top}/.hub") or not os.path.isdir(directory))


def _settings(hub: Hub) -> Iterator[str]:
    config.require(hub)
    yield f"{config.FILE} is valid"


def _checkouts(hub: Hub) -> Iterator[str]:
    """Take in what exists. Only a new hub's notes are filled in: on a later clone they are the owner's."""
    rows = access.all_repos(hub)
    is_new_hub = not journal.list_files(hub)
    if not (is_new_hub or is_set_up(hub)):
        existing.set_strangers_aside(hub, rows)
    yield from existing.missing(hub, rows)
    if is_new_hub:
        for row in rows:
            yield from existing.unfailing(existing.notes(hub, [row]))
    yield from auto_memory.copy_existing(hub)
    if not is_set_up(hub):
        yield from existing.unfailing(existing.sessions(hub))
    yield f"{sum(bool(access.checkout(hub, repo)) for _, repo in rows)} of {len(rows)} are on this machine"


def _first_commit(hub: Hub) -> Iterator[str]:
    if git.head(hub.root):
        yield "already there"
        return
    if not journal.list_files(hub):
        journal.write(hub, None, "Hub created.")
    with branch.exclusive(hub):
        refused = commit.commit(hub, [], "Create the hub").refused
    yield "made"
    yield from (f"held back: {refusal.text}" for refusal in refused)


def _clients(hub: Hub) -> Iterator[str]:
    wired = [host for host in hosts.every() if host.wiring().wire_clone(hub)]
    files.write_atomic(hub.records(MARK), "{}")  # Hooks only ask whether it is there.
    yield f"{', '.join(host.title for host in wired)} is wired in the hub; {connections.refresh(hub)}"


def _schedule(hub: Hub) -> Iterator[str]:
    for job in jobs.NAMES:
        jobs.clear_errors(hub, job)  # Setup is the cure for a runner that cannot start.
    yield schedule.follow(hub)


def _search(hub: Hub) -> Iterator[str]:
    yield from existing.search(hub, folders.list_folders(hub))
    lack = ""
    try:
        if models.kind(hub) == models.LOCAL:
            models.require_runtime()
            yield f"getting {models.REPO} and {models.RERANKER} (114 MB, once per machine)..."
            lack = model_loader.download(hub)
        # Enough for a new hub. A large one goes on in the background of its first search.
        index.embed_missing(hub, wait=False, seconds=EMBEDDING_SECONDS)
        yield f"indexed; model {models.name(hub)}{lack}"
    except models.Unavailable as error:
        yield f"by keyword only: {error}"


def _bmad(hub: Hub) -> Iterator[str]:
    if not config.require(hub).bmad:
        yield f"not wanted (bmad in {config.FILE})"
        return
    if not bmad.is_installed(hub):
        yield f"installing {bmad.PACKAGE}..."
        bmad.install(hub)
    yield "installed"


def _warm_caches(hub: Hub) -> None:
    """So that the first session's hooks need not ask git how old each note is, nor compile patterns."""
    statements.read("The build runs on 2 machines, and the tests run on 4.")
    with contextlib.suppress(HubError):  # The doctor reports it; setup has done its own job.
        brief(hub, None, cap=None, from_root=True)
        shared = memory.read_memories(owner := Viewer.of_owner(hub), None)
        for folder in folders.list_folders(hub):
            own = memory.read_memories(owner, folder)
            memory_doubts.doubts(hub, folder, own, is_hurried=False)
            memory_doubts.pairs(hub, folder, own + shared, is_hurried=False)
