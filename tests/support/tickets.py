"""A hub that follows the labelled issues of a repo on a real Gitea.

`desk` makes its passes in the test's process, and the test plays the agents.
"""

import time

import pytest

from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Pane
from hub_checks.features.orders import finishing, reviews
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.flows import approving
from hub_checks.flows.teams import closing, manifest, members, panes
from hub_checks.flows.tickets import intake, passes
from hub_checks.flows.unattended import ticket_triggers
from hub_checks.model import approvals
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

from .gitea import WRITER
from .hubs import APP
from .shell import commit, git, script, wait_for, write
from .standing import give_word_in_process

LABEL = "agent"
# It passes once there is a file that the work adds.
CHECK = "ls fix-*"


def follow(hub, repo, checkout, check=CHECK):
    """Clone the repo, list it in a folder with its test command, and turn tickets on for it."""
    git(checkout.parent, "clone", "-q", repo.remote, checkout)
    table = f"| Repo | Checkout | Test |\n|---|---|---|\n| {repo.remote} | {checkout} | `{check}` |\n"
    write(hub / APP / "ACCESS.md", f"## Code\n\n{table}")
    hub.configure(tickets={"label": LABEL, "repos": [repo.name]})


class Desk:
    def __init__(self, hub, repo, checkout, give_word):
        self.hub, self.repo, self.checkout, self._give_word = hub, repo, checkout, give_word
        self.panes, self.started = {}, []

    @property
    def own(self):
        return Hub(str(self.hub.root))

    def allow(self, **terms):
        self._give_word(self.own, ticket_triggers.every(self.own), **terms)

    def labelled(self, title="Fix the export", body="It times out.", author=WRITER, by=WRITER):
        number = self.repo.issue(title, body, author)
        self.repo.label(number, LABEL, by)
        return number

    def run(self):
        """Make a pass, and return a line for each thing that it follows."""
        return {name: progress.line() for name, progress in passes.run(self.own).subjects.items()}

    def orders(self, number):
        ledger = Ledger.read(self.own)
        names = intake.orders_by_ticket(ledger).get(intake.key(self.repo.issue_url(number)), [])
        return [ledger.order(name) for name in names]

    def rows(self):
        return Ledger.read(own := self.own).rows(Viewer.of_owner(own))

    def order(self, number):
        return self.orders(number)[-1]

    def work(self, number, files=None, is_reviewed=True, message="Fix"):
        """Do the order as a worker of its team, in the worktree that the team gives it."""
        own, order = self.own, self.order(number)
        team = [team for team in manifest.load_all(own) if order.id in team.task][-1]
        worker = members.add(own, Caller(own, None, None), team.id, members.Wanted("worker", order.id))
        tree = self.checkout / worker.worktree
        if files != {}:
            commit(tree, message, files or {f"fix-{number}-{len(order.sent_back)}": "done\n"})
        done = finishing.finish(own, Caller(own, None, None), order.id, "", "", str(tree))
        assert done.state == "verified", done.verdict
        if is_reviewed:
            self.review(number)
        self.panes.clear()
        return done.commit

    def review(self, number):
        own, order = self.own, self.order(number)
        self.hub.session(APP, "reviewer").start()
        reviews.review(own, Caller(own, registry.live(own)[0]), order.id, order.commit, True, "Read it.")

    def waiting(self):
        return approvals.pending(self.own)

    def approve_all(self):
        """What `approve` does once the owner check has passed."""
        return [approving.carry_out(self.own, approval) for approval in self.waiting()]

    def pull(self, number):
        """The number of an issue's pull request, once the forge shows its last push."""
        event = self.order(number).pull_request
        pull = int(event["url"].rpartition("/")[2])
        head = f"git/refs/pull/{pull}/head"
        wait_for(lambda: self.repo.api("GET", head)[0]["object"]["sha"] == event["commit"], 60)
        return pull

    def proposed(self, **issue):
        """An issue whose pull request was opened under the standing word: the numbers of both."""
        self.hub.configure(tickets__publish=True)
        self.allow()
        number = self.labelled(**issue)
        self.run()
        self.work(number)
        self.run()
        return number, self.pull(number)

    def add(self, kind, **fields):
        with Editing(self.own) as ledger:
            ledger.add(kind, "owner", **fields)


@pytest.fixture
def desk(hub, gitea, tmp_path, on_path, monkeypatch):
    """Only tmux's panes and root's file are stood in for."""

    def give_word(own, triggers, **terms):
        give_word_in_process(own, triggers, tmp_path / "etc", monkeypatch, **terms)

    def open_pane(_, team, title, *words):
        made.panes[name := f"%{time.monotonic_ns()}"] = title
        made.started += [team.id] if title == manifest.LEAD else []
        return Pane(name, 0)

    made = Desk(hub, gitea.repo(), tmp_path / "api", give_word)
    follow(hub, made.repo, made.checkout)
    script(on_path / "claude", "")
    monkeypatch.setattr(panes, "open_pane", open_pane)
    monkeypatch.setattr(panes, "listing", lambda team: {(name, 0): True for name in made.panes})
    monkeypatch.setattr(closing, "close", lambda _, team, ended, __: [made.panes.pop(p.id, 0) for p in ended])
    return made
