"""A team of real clients, each played by a script."""

import json
import re
import shlex

import psutil

from .hubs import APP
from .model import text_of
from .shell import run, wait_for

MESSAGE = re.compile(r"\[(m[\w-]+)\] from (\S+) .*:\n> (.*)")
TESTS = (
    "from calc import half\ndef test_half():\n    assert half(4) == 2\ndef test_one():\n    assert half(2)"
)
MANUAL = ["--permission-mode", "manual"]
ALLOWED = [*MANUAL, "--allowedTools", "Bash"]


class Cast:
    """`play(name, event)` gives the shell commands with which an agent meets "start", or a message's text."""

    def __init__(self, client, play):
        self.client, self.play = client, play
        self.seen, self.todo, self.saw = set(), {}, {}
        client.model.answer = self.answer

    def answer(self, request):
        text = text_of(request)
        if not (match := re.search(r"You are (\w+)-\w{6}, \w+ in team", text)):
            return "I have no assignment."
        name, todo = match[1], self.todo.setdefault(match[1], [])
        self.saw[name] = text
        events = [(name, "start"), *((each[0], each[2]) for each in MESSAGE.findall(text))]
        for mark, event in events:
            if mark not in self.seen:
                self.seen.add(mark)
                todo += self.play(name, event) or []
        return self.client.shell(todo.pop(0)) if todo else "Done for now."


class Team:
    def __init__(self, hub, data):
        self.hub, self.id, self.socket = hub, data["id"], data["socket"]

    def run(self, action, *args, **options):
        return self.hub.run("team", action, *args, **options)

    def status(self):
        return json.loads(self.run("status", self.id, "--json").stdout)[0]

    def states(self):
        return {member["name"]: member["state"] for member in self.status()["members"]}

    def worktree(self, name):
        return next(member["worktree"] for member in self.status()["members"] if member["name"] == name)

    def tmux(self, *args):
        return run("tmux", "-S", self.socket, *args, code=None).stdout

    def wait(self, condition, seconds=40):
        try:
            return wait_for(condition, seconds)
        except AssertionError:
            screens = [self.run("screen", name).stdout for name in self.states()]
            raise AssertionError("\n".join([self.run("status").stdout, *screens])) from None


def start(hub, *args, task="Add doubling and tripling."):
    return Team(hub, json.loads(hub.run("team", "start", APP, task, "--json", *args).stdout))


def hub_command(hub):
    return shlex.quote(str(hub / "bin/hub"))


def processes_under(directory):
    """Every process whose HOME is that of the test."""
    found = psutil.process_iter(["environ", "cmdline", "status"])
    return [
        each.info["cmdline"]
        for each in found
        if (each.info["environ"] or {}).get("HOME") == str(directory) and each.pid != psutil.Process().pid
    ]
