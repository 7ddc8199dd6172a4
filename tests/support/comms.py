"""Comms for calls in this process: a hub that is only its settings and two folders."""

import json

import pytest

from hub_checks.base.hub import Hub
from hub_checks.features.comms import drafts, overview, sending, tick
from hub_checks.features.peers.messages import mailbox
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.open_alerts import open_alerts
from hub_checks.model.sessions.caller import Caller

from . import hubs
from .hubs import APP, CI
from .shell import write
from .slack import TEAM, serving

ALWAYS = {"days": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "hours": "00:00-24:00"}


class Comms:
    def __init__(self, root, workspace):
        self.root = root
        self.settings = {"format": 1, "id": "a" * 16, "name": "acme", **workspace.settings(root.parent)}
        self.configure(comms=ALWAYS, notify={"desktop": False}, sync={"auto": False})

    def configure(self, **sections):
        for name, keys in sections.items():
            self.settings[name] = {**self.settings.get(name, {}), **keys}
        write(self.root / "hub.yml", json.dumps(self.settings))
        self.hub = Hub(str(self.root))

    def tick(self):
        return tick.run(self.hub)

    def submit(self, text, thread=None, channel=TEAM, header=""):
        to = f"{channel} reply {thread}" if thread else f"{channel} top-level"
        draft = drafts.parse(f"to: {to}\n{header}\n---\n{text}")
        return sending.submit(self.hub, Caller(self.hub, None, APP), draft)

    def send(self):
        return [draft.state for draft in sending.send(self.hub)]

    def mail(self, folder=APP):
        return [each["text"] for each in mailbox.queued(self.hub) if each["folder"] == folder]

    def overview(self):
        return overview.summary(self.hub, Viewer.of_owner(self.hub))

    def alerts(self):
        return "\n".join(each.text for each in open_alerts(Viewer.of_owner(self.hub), with_setup=False))


@pytest.fixture
def slack():
    with serving() as workspace:
        yield workspace


@pytest.fixture
def comms(slack, first_hub, home, tmp_path):
    root = tmp_path / "comms"
    write(root / ".hub/requirements.txt", (first_hub / ".hub/requirements.txt").read_bytes())
    hubs.Hub(root).borrow_venv(first_hub)
    hubs.Hub(root).set_repos(APP, ("acme/api", ""))
    hubs.Hub(root).set_repos(CI)
    return Comms(root, slack)
