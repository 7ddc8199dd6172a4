"""The document for a client or a successor, from the notes alone. It has no private folder and no secret."""

import itertools
import re
import time
from collections.abc import Iterable, Iterator

from hub_checks.adapters import forges
from hub_checks.adapters.keyring import secret_errors, secret_store
from hub_checks.base import config, files
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub
from hub_checks.base.text import clip
from hub_checks.features.monitors import discovery
from hub_checks.features.orders import goals, listing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.model import monitor_table
from hub_checks.model.notes import (
    access,
    folders,
    journal,
    markdown,
    memory,
    memory_doubts,
    reminders,
    state,
    state_sections,
)
from hub_checks.model.notes.masking import read_note
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.scan import mask

from . import excerpt

ENTRY_CHARACTERS = 600
TITLES = {state_sections.NEXT: "Where to start"}


class Handover:
    def __init__(self, hub: Hub, viewer: Viewer, entries: int) -> None:
        self.hub, self.entries, self.settings = hub, entries, config.require(hub)
        self.viewer = viewer
        self.folders, self.archived = viewer.list_folders(), viewer.list_folders(folders.ARCHIVE)
        self.hidden = viewer.hidden_folders() + viewer.hidden_folders(folders.ARCHIVE)
        ledger = Ledger.read(hub)
        self.orders, problems = ledger.rows(viewer), ledger.problems
        self.goals, goal_problems = goals.visible(hub, Caller(hub, None, viewer.folder))
        self.monitors, self.readings = discovery.find(hub), monitor_table.Table(hub)
        # For the terminal: what could not be read, and how many items name a hidden folder.
        self.problems, self.withheld = [*problems, *goal_problems, *self.readings.problems], 0
        self.has_all_secrets = True
        self.text = mask("\n\n".join(self._blocks()) + "\n")[0]
        self.masked = self.text.count("[masked: ")

    def _blocks(self) -> Iterator[str]:
        answers = config.load(self.hub).answers
        yield f"# Handover: {answers.get('client', self.settings.name)}"
        yield f"From {answers.get('owner', 'the owner')}, as of {time.strftime('%Y-%m-%d')}."
        yield from self._part("## Access to revoke or rotate", self._to_revoke())
        yield from _under("## Shared by all areas", self._notes(None))
        for note in state.read_states(self.viewer):
            yield from _under(f"## {note.folder}", [*self._state(note), *self._notes(note.folder)])
        yield from self._part("## Retired areas", self.archived)

    def _state(self, found: state.State) -> Iterator[str]:
        if found.problem:
            self.problems.append(found.problem)
            yield "Its state could not be read."
        elif blocks := self._excerpt(f"{found.folder}/{state.FILE}", "###"):
            yield from (f"State as of {day_of(found.updated)}.", *blocks)

    def _notes(self, folder: str | None) -> Iterator[str]:
        orders = [
            f"{row['title']} ({row['state']}, {row['id']})" for row in self.orders if row["folder"] == folder
        ]
        unclosed = [goal for goal in self.goals if goal.folder == folder and goal.state not in listing.CLOSED]
        due = reminders.read(self.viewer, self.problems, [folder])
        yield from self._part("### Open orders", orders)
        yield from self._part("### Open goals", (f"{goal.title} ({goal.state})" for goal in unclosed))
        yield from self._part("### Reminders", (f"{item.due or 'No date'}: {item.text}" for item in due))
        yield from _under("### Repos and access", self._excerpt(f"{folder or '.'}/{access.FILE}", "####"))
        yield from self._part("### Lasting facts", self._facts(folder))
        if folder:
            yield from self._part("### Monitors", self._monitors(folder))
            # The root's entries are left out, since briefings sum up the private folders too.
            yield from self._part("### Recent history", self._history(folder))

    def _to_revoke(self) -> Iterator[str]:
        settings, names = self.settings, set(secret_store.declared(self.hub))
        try:
            names.update(secret_store.names(self.hub))
        except secret_errors.Unavailable:
            self.has_all_secrets = False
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

    def _facts(self, folder: str | None) -> Iterator[str]:
        memories = memory.read_memories(self.viewer, folder)
        doubts = memory_doubts.doubts(self.hub, folder, memories, is_hurried=False)
        for fact in memories:
            if fact.problem:
                self.problems.append(fact.problem)
            elif fact.path.endswith(f"/{memory.INDEX}"):
                yield fact.description
            else:
                fields, body = markdown.split_front_matter(self._read(fact.path))
                # A fact is shown or left out whole, so nothing is filtered here.
                parts = (part for one in excerpt.sections(body, bool) for part in (one.title, *one.blocks))
                body = "\n\n".join(filter(None, parts))
                lead = "" if clip(fact.description, None) in clip(body, None) else f"{fact.description}\n\n"
                # Claude Code's kind for what it has learnt about the person.
                if str(fields.get("type")).casefold() != "user":
                    yield lead + body + (f"\n\nRecheck: {doubts[fact.path]}." if fact.path in doubts else "")

    def _monitors(self, folder: str) -> Iterator[str]:
        for monitor in (found for found in self.monitors if found.folder == folder):
            rows = [
                row
                for row in self.readings.states(self.viewer)
                if row.name.partition("::")[0] == monitor.path
            ]
            for row in rows:
                since = f"{row.kind} since {day_of(row.at)}"
                detail = f"; {row.text}" if row.text else ""
                yield f"`{monitor_table.short_name(row.name)}`: {since}{detail}"
            if not rows:
                yield f"`{monitor_table.short_name(monitor.name)}`: never run"

    def _history(self, folder: str) -> Iterator[str]:
        notes = journal.newest_first(self.viewer, self.problems, folder, with_write_ups=False)
        for entry in itertools.islice(notes, self.entries):
            if self._may_show(entry.text):
                yield f"{entry.day}: {clip(entry.text, ENTRY_CHARACTERS)}"

    def _part(self, heading: str, items: Iterable[str]) -> Iterator[str]:
        bullets = ["- " + re.sub(r"\n(?=.)", "\n  ", item.strip()) for item in items if self._may_show(item)]
        yield from _under(heading, ["\n".join(bullets)] if bullets else [])

    def _excerpt(self, path: str, heading: str) -> list[str]:
        blocks = []
        for section in excerpt.sections(markdown.split_front_matter(self._read(path))[1], self._may_show):
            if section.title:
                blocks.append(f"{heading} {TITLES.get(section.title, section.title)}")
            blocks += section.blocks
        return blocks

    def _may_show(self, text: str) -> bool:
        paths = (path for folder in self.hidden for path in (folder, f"../{folder.partition('/')[2]}"))
        names_one = any(re.search(rf"(?i){re.escape(path)}(?![\w-])", text) for path in paths)
        self.withheld += names_one
        return not names_one

    def _read(self, path: str) -> str:
        try:
            return read_note(self.viewer, path)
        except files.Unreadable as error:
            self.problems.append(f"{path} {error.cause}")
        except FileNotFoundError:
            pass
        return ""


def _under(heading: str, blocks: Iterable[str]) -> list[str]:
    found = list(blocks)
    return [heading, *found] if found else []
