"""Taking in what a client's work has left before there was a hub. Each step yields what to tell the user."""

import os
from collections.abc import Iterator

from hub_checks.base import progress
from hub_checks.base.errors import HubError, explain
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.base.text import shell_word
from hub_checks.features.search import index
from hub_checks.features.search.repos import commits, documents, listing
from hub_checks.flows.sessions import checkouts
from hub_checks.model.notes import access, new_repos, state
from hub_checks.model.notes.access import Repo
from hub_checks.model.notes.state_sections import DRAFT

from . import auto_memory, code_row, first_state

SESSIONS_PER_LINE = 25
Row = tuple[str, Repo]


def take_in(hub: Hub, rows: list[Row]) -> Iterator[str]:
    """All that follows when repos are added to a folder, or found on this machine."""
    yield from missing(hub, rows)
    if not any(access.checkout(hub, repo) for _, repo in rows):
        return
    steps = {
        "Notes": notes(hub, rows),
        "Memory": memories(hub),
        "History": sessions(hub),
        "Search": search(hub, [folder for folder, _ in rows]),
    }
    for number, (title, step) in enumerate(steps.items(), 1):
        yield from (f"[{number}/{len(steps)}] {title}: {line}" for line in unfailing(step))


def unfailing(step: Iterator[str]) -> Iterator[str]:
    """The step's lines, or why it stopped. The hub works without it, so the other steps go on."""
    try:
        yield from step
    except (HubError, OSError) as error:
        yield f"not done: {explain(error)}"


def set_strangers_aside(hub: Hub, rows: list[Row]) -> None:
    """On another machine a table's path may hold another repo, whose memory and sessions are not ours."""
    for folder, repo in rows:
        if (path := access.checkout(hub, repo)) == access.listed_path(hub, repo) and path:
            try:
                checkouts.locate(hub, repo)
                is_ours = not new_repos.is_local(repo) or new_repos.is_checkout_of(hub, folder, repo, path)
            except HubError:
                is_ours = False
            if not is_ours:
                access.ignore_listed_path(hub, repo)


def missing(hub: Hub, rows: list[Row]) -> Iterator[str]:
    for folder, repo in rows:
        if not (repo.owned_by or access.checkout(hub, repo)):
            where = f"at {repo.listed_checkout}" if repo.listed_checkout else "checked out"
            name = shell_word(folder)
            yield (
                f"{repo.name} is not {where} here. If you have it, run: bin/new {name} --repo PATH. "
                f"Otherwise bin/work {name} clones it."
            )


def notes(hub: Hub, rows: list[Row]) -> Iterator[str]:
    """Fill in each row, and draft its folder's state."""
    for folder, repo in rows:
        if not (found := access.checkout(hub, repo)):
            continue
        checkout = os.path.realpath(found)
        if repo.listed_checkout and found != access.listed_path(hub, repo):
            yield f"on this machine {repo.name} is at {with_tilde(found)}; the notes stay as they are"
        elif (top := work_tree(checkout, (hub.root, os.path.expanduser("~")))) and top != hub.root:
            cells = code_row.fill(hub, folder, repo, top, checkout)
            filled = "; ".join(f"{title} {cell}" for title, cell in cells.items())
            yield f"{folder}/{access.FILE} got {filled}" if cells else f"{folder}/{access.FILE} is kept"
            count = first_state.draft(hub, folder, repo, top, checkout, code_row.default_branch(top))
            outcome = f"got {count} item(s) marked {DRAFT}" if count else "is kept"
            yield f"{folder}/{state.FILE} {outcome}"


def memories(hub: Hub) -> Iterator[str]:
    yield from auto_memory.copy_existing(hub) or ["none to copy"]


def sessions(hub: Hub) -> Iterator[str]:
    # Imported here, since it needs the libraries that setup first installs.
    from hub_checks.features.history import intake

    def tell(done: int, total: int) -> None:
        if total > SESSIONS_PER_LINE and not done % SESSIONS_PER_LINE:
            progress.say(f"  read {done} of {total} past sessions...")

    tally = intake.take_all(hub, progress=tell)
    count = tally.new + tally.updated
    yield f"took in {count} past session(s); bin/hub sessions list shows them" if count else "no new sessions"
    if advice := tally.advice():
        yield advice


def search(hub: Hub, folders: list[str]) -> Iterator[str]:
    """Index the hub, and say what these folders' checkouts add to it."""
    counts: dict[str, tuple[int, int]] = {}
    for group in listing.groups(hub):
        if not set(folders).isdisjoint(group.owners.split(listing.SEPARATOR)):
            before = counts.get(group.top, (0, 0))
            counts[group.top] = before[0] + len(group.documents), before[1] + len(group.commits)
    for top, (read, logged) in counts.items():
        first = "the first " if read >= documents.MOST else ""
        newest = "the newest " if logged >= commits.MOST else ""
        yield f"indexing {first}{read} document(s) and {newest}{logged} commit(s) in {with_tilde(top)}..."
    index.index_keywords(hub)
