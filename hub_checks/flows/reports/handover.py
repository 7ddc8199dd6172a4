"""The document for a client or a successor at the end of an engagement."""

import itertools
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hub_checks.adapters import forges
from hub_checks.adapters.keyring import secret_errors, secret_store
from hub_checks.base.clock import day_of
from hub_checks.base.text import clip
from hub_checks.features.monitors import discovery
from hub_checks.features.orders import goals, listing
from hub_checks.model import monitor_table
from hub_checks.model.notes import access, folders, journal, reminders, state, state_sections
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import Caller

from . import entries, excerpt, orders, writing
from .document import Document
from .facts import Facts
from .writing import as_text

ENTRY_CHARACTERS = 600
TITLES = {state_sections.NEXT: "Where to start"}


class Handover(Document):
    def __init__(self, viewer: Viewer, most_entries: int) -> None:
        super().__init__(viewer, "handover")
        hub, self.most_entries, self.folders = self.hub, most_entries, viewer.list_folders()
        self.facts = Facts(self.screen, [None, *self.folders])
        self.journal_files = journal.files_by_folder(hub)
        self.goals, goal_problems = goals.visible(hub, Caller(hub, None, viewer.folder))
        self.monitors, table = discovery.find(hub), monitor_table.Table(hub)
        self.readings = table.states(viewer)
        self.screen.problems += [*goal_problems, *table.problems]
        self.open_orders, self.landed = defaultdict(list), defaultdict(list)
        for row in self.ledger.rows(viewer):
            self.open_orders[row["folder"]].append(row)
        for delivery in orders.delivered(self.screen, self.ledger):
            self.landed[delivery.folder].append(delivery)
        parts = ((name, "\n\n".join(blocks)) for name, blocks in self._parts())
        self.text = "\n\n".join(writing.masked(hub, name, text) for name, text in parts if text) + "\n"

    def _parts(self) -> Iterator[tuple[str, list[str]]]:
        byline = f"From {as_text(self.owner)}, as of {time.strftime('%Y-%m-%d')}."
        to_revoke = self._part("## Access to revoke or rotate", self._to_revoke(), "hub.yml")
        yield "start", [f"# Handover: {as_text(self.client)}", byline, *to_revoke]
        yield folders.ROOT, _under("## Shared by all areas", self._notes(None))
        for note in state.read_states(self.viewer):
            yield note.folder, _under(f"## {note.folder}", [*self._state(note), *self._notes(note.folder)])
        retired = self._part("## Retired areas", self.viewer.list_folders(folders.ARCHIVE), folders.ARCHIVE)
        # What is left is of folders that were archived or renamed.
        earlier = (line for folder in list(self.landed) for line in self._landed(folder))
        yield "end", [*retired, *_listed("## Orders landed in earlier areas", earlier)]

    def _state(self, found: state.State) -> Iterator[str]:
        if found.problem:
            self.screen.problems.append(found.problem)
            yield "Its state could not be read."
        elif blocks := self._excerpt(f"{found.folder}/{state.FILE}", "###"):
            yield from (f"State as of {day_of(found.updated)}.", *blocks)

    def _notes(self, folder: str | None) -> Iterator[str]:
        passed = self.screen.passed
        titled = ((passed(row["title"], row["id"]), row) for row in self.open_orders.get(folder or "", []))
        yield from _listed(
            "### Open orders",
            (f"{as_text(title)} ({row['state']}, {row['id']})" for title, row in titled if title),
        )
        yield from _listed("### Landed orders", self._landed(folder or ""))
        unclosed = [goal for goal in self.goals if goal.folder == folder and goal.state not in listing.CLOSED]
        titles = ((passed(goal.title, goal.id), goal.state) for goal in unclosed)
        yield from _listed("### Open goals", (f"{as_text(title)} ({now})" for title, now in titles if title))
        yield from _listed("### Reminders", self._reminders(folder))
        yield from _under(
            "### Repos and access",
            self._excerpt(f"{folder}/{access.FILE}" if folder else access.FILE, "####"),
        )
        yield from _listed("### Lasting facts", self.facts.of(folder))
        if folder:
            yield from self._part("### Monitors", self._monitors(folder), folder)
            yield from _listed(
                "### Recent history", itertools.islice(self._history(folder), self.most_entries)
            )

    def _landed(self, folder: str) -> Iterator[str]:
        for one in self.landed.pop(folder, []):
            details = ", ".join(
                [one.id, f"commit {one.commit}", *(writing.link(*link) for link in one.links)]
            )
            doubt = (
                f" Still uncertain: {as_text(clip(one.uncertain, ENTRY_CHARACTERS))}" if one.uncertain else ""
            )
            yield f"{day_of(one.at)}: {as_text(one.title)} ({details}). {one.proof}{doubt}"

    def _reminders(self, folder: str | None) -> Iterator[str]:
        path = reminders.path_of(folder)
        if due := reminders.read(self.viewer, self.screen.problems, [folder]):
            # One may stand in a comment, or under a heading that hides it.
            shown = set(re.findall(r"(?m)^.*$", "\n".join(self._excerpt(path, "#"))))
            words = [" ".join(re.findall(r"\w+", line)) for line in shown]
            for item in due:
                text = self.screen.without_comments(item.text, path).strip()
                start = " ".join(re.findall(r"\w+", text.partition("\n")[0])[:4])
                if start and any(start in line for line in words) and self.screen.passed(text, path):
                    yield writing.inert(f"{item.due or 'No date'}: {text}")

    def _to_revoke(self) -> Iterator[str]:
        settings, names = self.settings, set(secret_store.declared(self.hub))
        try:
            names.update(secret_store.names(self.hub))
        except secret_errors.Unavailable:
            self.notices.append("The keyring could not be asked; only the secrets in hub.yml are named.")
        yield from (f"Rotate the secret `{name}`." for name in sorted(names))
        repos = [repo.name for folder, repo in access.all_repos(self.hub) if folder in self.folders]
        account = f" of `{settings.identity.gh_account}`" if settings.identity.gh_account else ""
        for name in dict.fromkeys([*repos, *settings.code.repos]):
            yield f"Revoke the access{account} to the repo `{name}`."
        for forge, section in forges.FORGES.items():
            whose = account if forge == forges.DEFAULT else ""
            for name in section(settings).owners:
                yield f"Revoke the access{whose} to `{name}` on {forges.TITLES[forge]}."
        if settings.remote.host:
            login = "@".join(filter(None, [settings.remote.user, settings.remote.host]))
            yield f"Remove the SSH key for `{login}`."
        if settings.slack.user:
            yield f"Revoke the Slack access of the member `{settings.slack.user}`."
        yield "Go through the machines, services and credentials under each area's Repos and access."

    def _monitors(self, folder: str) -> Iterator[str]:
        for monitor in (found for found in self.monitors if found.folder == folder):
            rows = [row for row in self.readings if row.name.partition("::")[0] == monitor.path]
            for row in rows:
                detail = f"; {row.text}" if row.text else ""
                yield f"`{monitor_table.short_name(row.name)}`: {row.kind} since {day_of(row.at)}{detail}"
            if not rows:
                yield f"`{monitor_table.short_name(monitor.name)}`: never run"

    def _history(self, folder: str) -> Iterator[str]:
        for entry in entries.newest_first(self.screen, folder, self.journal_files.get(folder, [])):
            if text := self.screen.passed(entry.text, entry.place):
                yield writing.inert(f"{day_of(entry.at)}: {clip(text, ENTRY_CHARACTERS)}")

    def _part(self, heading: str, items: Iterable[str], place: str) -> list[str]:
        return _listed(heading, (writing.inert(self.screen.passed(item, place)) for item in items))

    def _excerpt(self, path: str, marks: str) -> list[str]:
        """A note's blocks, without its title or an empty section, and with these marks for each heading."""

        def shows(text: str) -> bool:
            return self.screen.shows(text, path)

        def read(_: str) -> list[str]:
            found: list[str] = []
            heading = ""
            for at, (level, text) in enumerate(excerpt.blocks(self.screen.read(path).body, shows, shows)):
                if not level:
                    found += filter(None, [heading, text])
                heading = f"{marks} {TITLES.get(text, text)}" if level and (at, level) != (0, 1) else ""
            return list(map(writing.inert, found))

        return self.screen.kept_for(path, read)


def _listed(heading: str, items: Iterable[str]) -> list[str]:
    bullets = ["- " + item.replace("\n", "\n  ").replace("\n  \n", "\n\n") for item in items if item]
    return _under(heading, ["\n".join(bullets)] if bullets else [])


def _under(heading: str, blocks: Iterable[str]) -> list[str]:
    found = list(blocks)
    return [heading, *found] if found else []
