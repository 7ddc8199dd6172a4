import json
import time

import pytest
from support.bare_hubs import bare_hub
from support.hubs import APP, CI
from support.shell import new_repo, write

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.base import processes
from hub_checks.base.hub import Hub
from hub_checks.features.history import archive, index
from hub_checks.features.history.summary import Summary
from hub_checks.flows.sessions import events
from hub_checks.flows.sessions.hook_call import HookCall


class Talk:
    """A session whose hooks are answered in this process."""

    def __init__(self, root, folder, name, host):
        self.root, self.folder, self.name, self.host = root, folder, name, hosts.named(host).dialect()

    def hook(self, event, **fields):
        payload = {"session_id": self.name, "cwd": str(self.root), **fields}
        event = self.host.read(event, json.dumps(payload).encode())
        reply = events.answer(HookCall(Hub(str(self.root)), self.host, event, self.folder, []))
        assert not (log := self.root / ".local/logs/hooks.log").exists(), log.read_text()
        return reply.context

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def prompt(self, text):
        """What is recalled, without the news."""
        _, title, recalled = self.hook("UserPromptSubmit", prompt=text).partition("Recalled ")
        return title + recalled

    def edit(self, path, **fields):
        return self.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": str(path)}, **fields)

    def fail(self, error):
        return self.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=error)


class Place:
    """A young hub, in which nobody has searched."""

    def __init__(self, root):
        self.root, self.checkout, self.started = bare_hub(root), new_repo(root.with_name("code")), []
        for folder in (APP, CI):
            write(root / folder / "STATE.md", "## Open\n")
        write(
            root / APP / "ACCESS.md",
            f"## Code\n\n| Repo | Checkout |\n|-|-|\n| acme/app | {self.checkout} |\n",
        )

    def talk(self, folder=APP, name="now", host="claude"):
        return Talk(self.root, folder, name, host)

    def journal(self, day, *texts, folder=APP):
        entries = "".join(f"## 09:{at:02} UTC · {folder}\n{text}\n\n" for at, text in enumerate(texts))
        return write(self.root / f"journal/{day}.0000abcd.md", entries)

    def remember(self, name, text, fields=""):
        return write(
            self.root / APP / f"memory/{name}.md", f"---\ndescription: {text}\n{fields}---\n{text}\n"
        )

    def configure(self, text):
        write(self.root / "hub.yml", (self.root / "hub.yml").read_text() + text)

    def archive(self, name, *steps, folder=APP):
        """A past session. A step is its kind, its text or file, and whether it failed."""
        hub, then, directory = Hub(str(self.root)), time.time() - 3 * 86_400, str(self.checkout)
        made = [
            Step(Kind(kind), f"{name}{at}", then + at, failed=bool(failed), directory=directory)
            for at, (kind, _, *failed) in enumerate(steps)
        ]
        for step, (kind, text, *_) in zip(made, steps, strict=True):
            step.path, step.text = (f"{directory}/{text}", "") if kind == "edit" else ("", text)
        summary = Summary("claude", name, [folder], directory, then, then, steps=len(made))
        file = archive.write(hub, archive.Archived(summary, made))
        index.use(hub, lambda db: None)
        return self.root / hub.records("history", file)


@pytest.fixture
def place(tmp_path, home, monkeypatch):
    place = Place(tmp_path / "hub")
    # This hub has no bin/hub to start.
    monkeypatch.setattr(processes, "in_background", lambda root, *words: place.started.append(words))
    return place
