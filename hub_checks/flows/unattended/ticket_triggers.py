"""The terms of all that the pass over tickets does by itself, which the standing word must cover."""

import contextlib
from collections.abc import Iterator

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.guard.standing import Trigger
from hub_checks.features.orders import code_rows, repos
from hub_checks.flows.sessions import checkouts
from hub_checks.model.notes import access


def every(hub: Hub) -> list[Trigger]:
    values = config.require(hub).tickets
    wanted = {work: values.label, publishing: values.label and values.publish, reviewing: values.reviews}
    return [trigger(hub) for trigger, is_on in wanted.items() if is_on and values.repos]


def work(hub: Hub) -> Trigger:
    values = config.require(hub).tickets
    terms = [
        f"A team for each issue that a writer labels {values.label} in {_repos(hub)}",
        f"Another when its pull request fails or gets comments, up to {values.most_rounds} time(s)",
        *_rows_in_words(hub),
    ]
    return Trigger("tickets", terms)


def publishing(hub: Hub) -> Trigger:
    terms = [
        f"Without asking you, for issues labelled {config.require(hub).tickets.label} in {_repos(hub)}:",
        "push verified and reviewed work to order/ID, open its draft pull request, and link it on the issue",
    ]
    return Trigger("tickets.publish", terms)


def reviewing(hub: Hub) -> Trigger:
    return Trigger("tickets.reviews", [f"A reviewer for each review that is asked of you in {_repos(hub)}"])


def clone_repos(hub: Hub) -> None:
    """Clone the repos that are not here yet, since the terms name the commands that are found in them."""
    values = config.require(hub).tickets
    for name in values.repos if values.label else []:
        for row in rows_called(hub, name).values():
            with contextlib.suppress(HubError):  # The terms then say that it is not checked out.
                checkouts.ensure(hub, row)


def rows_called(hub: Hub, name: str) -> dict[str, access.Repo]:
    """The Code rows of an entry of `tickets.repos`, by their folders."""
    return {folder: row for folder, row in access.all_repos(hub) if is_called(row, name)}


def is_called(row: access.Repo, name: str) -> bool:
    """Whether a name is the row's, or the end of it, as acme/api is of a git URL."""
    whole = f"/{row.name}".casefold().replace(":", "/").removesuffix(".git")
    return whole.endswith(f"/{name}".casefold().replace(":", "/").removesuffix(".git"))


def _rows_in_words(hub: Hub) -> Iterator[str]:
    """Where each repo is, and what is run there. That stands in a note, which anybody may edit or sync."""
    for name in config.require(hub).tickets.repos:
        for folder, row in rows_called(hub, name).items():
            try:
                repo, path = repos.choose(hub, folder, row.name)
                usual = code_rows.commands(hub, folder, repo, path)
            except HubError:
                yield f"{folder}: {row.name} is not checked out"
            else:
                yield f"{folder}: {row.name} in {path}"
                given = {"check": usual.test, "prepare": usual.prepare, "bring": ", ".join(usual.bring)}
                yield from (f"  {label}: {value}" for label, value in given.items() if value)


def _repos(hub: Hub) -> str:
    return ", ".join(config.require(hub).tickets.repos)
