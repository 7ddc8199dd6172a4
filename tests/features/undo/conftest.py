import os
import stat
import time

import pytest
from support import bare_hubs
from support.shell import commit, git, new_repo, run, write

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts.dialect import BEFORE_TOOL, Event
from hub_checks.base import forks
from hub_checks.base.hub import Hub
from hub_checks.features.guard import tool_calls
from hub_checks.features.undo import closing, display, recording
from hub_checks.features.undo.calls import ToolCall
from hub_checks.flows import undoing
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

FOLDER = "projects/app"
CLAUDE = hosts.named("claude").dialect()
COMMITTED = {
    ".gitignore": ".env\nnode_modules/\n*.o\ndata/\n*.db\n",
    "env.example": "KEY=\n",
    "src/app.py": "print('app')\n",
    "src/util.py": "print('util')\n",
    "docs/guide.md": "# Guide\n",
}


class Agent:
    """A session whose calls get their checkpoints in this process, and really run."""

    def __init__(self, hub, repo, name, folder=FOLDER):
        self.root, self.repo = str(hub.root), repo
        self.session = registry.begin(hub, "claude", name, folder, 0, time.time())
        self.session.directory = str(repo)

    @property
    def hub(self):
        return Hub(self.root)

    def call(self, tool, **arguments):
        fields = {"cwd": str(self.repo), "tool_name": tool, "tool_input": arguments}
        return ToolCall(self.hub, CLAUDE, Event("PreToolUse", BEFORE_TOOL, fields), self.session)

    def begin(self, command):
        recording.before(call := self.call("Bash", command=command), [])
        return call

    def run(self, command):
        """Returns what the agent is told afterwards."""
        call = self.begin(command)
        run("sh", "-c", command, cwd=self.repo, code=None)
        return closing.after(self.hub, call.mark)

    def edit(self, path, text):
        recording.before(call := self.call("Write", file_path=str(self.repo / path)), [])
        write(self.repo / path, text)
        return closing.after(self.hub, call.mark)

    def denial(self, command):
        """What the guard says of a command, which does not run."""
        call = self.call("Bash", command=command)
        reply = tool_calls.answer(
            call.hub, CLAUDE, call.event, self.session, lambda at: recording.before(call, at)
        )
        return reply.deny if reply else ""

    def caller(self, is_owner):
        return Caller(self.hub, None, None) if is_owner else Caller(self.hub, self.session)

    def listed(self, is_owner=True):
        return undoing.listed(self.caller(is_owner), str(self.repo), [], 100)[0]

    def undo(self, name="", *paths, overwrites=False, is_owner=True):
        """Returns what was left alone."""
        caller, full = self.caller(is_owner), [str(self.repo / path) for path in paths]
        undo = undoing.prepare(caller, str(self.repo), name, full, overwrites)
        assert undoing.carry_out(caller, undo)[1] == {}
        return display.outcome(caller.viewer, undo.top, undo.plan)["left_alone"]


def files_of(repo):
    found = {}
    for folder, folders, names in os.walk(repo):
        folders[:] = [name for name in folders if name not in (".git", "node_modules")]
        for path in (os.path.join(folder, name) for name in (*folders, *names)):
            mode = os.lstat(path).st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and read(path)
            found[os.path.relpath(path, repo)] = (mode, content)
    return found


def read(path):
    with open(path, "rb") as file:
        return file.read()


def state_of(repo):
    """Every byte and mode of the files, and what git has staged, checked out, branched and stashed."""
    asked = "git ls-files -s; git diff --cached; git symbolic-ref HEAD; git log --branches -p --format=%H%d"
    stashes = "git stash list --format='%H %gs' -p"
    return files_of(repo), run("sh", "-c", f"{asked} | grep -v '^$'; {stashes}", cwd=repo).stdout


@pytest.fixture
def repo(home):
    """A checkout with work of every kind in it."""
    repo = new_repo(home / "code/the app")
    commit(repo, "Code", COMMITTED)
    git(repo, "switch", "-qc", "spike")
    commit(repo, "Only here", {"spike.py": "print('spike')\n"})
    git(repo, "switch", "-q", "main")
    for text in ("first", "second"):
        write(repo / "docs/guide.md", f"# Stashed {text}\n")
        git(repo, "stash", "-q")
    write(repo / "src/util.py", "staged words\n")
    git(repo, "add", "src/util.py")
    dirty = {
        "src/util.py": "later words\r\n",
        "src/app.py": "work in progress\n",
        ".env": "KEY=local value\n",
    }
    dirty |= {"src/new/draft.py": "a draft\n", "node_modules/left/pad.js": "pad\n", "src/app.o": "object\n"}
    dirty |= {os.fsdecode(b"odd \xff\n'name"): b"\0\xff", "data/small.csv": "a,b\n"}
    for path, text in dirty.items():
        write(repo / path, text)
    write(repo / "run.sh", "true\n").chmod(0o750)
    (repo / "src/link").symlink_to("app.py")
    (repo / "src/empty").mkdir(mode=0o700)
    return repo


@pytest.fixture
def bare_hub(repo, home, monkeypatch):
    """Only as much of a hub as checkpoints need. Its background work is done at once."""
    root = bare_hubs.bare_hub(new_repo(home / "hub"))
    write(root / ".gitignore", ".local\n")
    write(root / FOLDER / "STATE.md", "# App\n")
    write(root / FOLDER / "ACCESS.md", f"## Code\n\n| Repo | Checkout |\n|---|---|\n| acme/app | {repo} |\n")

    def at_once(hub, module, function, *args):
        getattr(__import__(module, fromlist=[function]), function)(hub, *args)

    monkeypatch.setattr(forks, "call", at_once)
    return Hub(str(root))


@pytest.fixture
def agent(bare_hub, repo):
    return Agent(bare_hub, repo, "one")


@pytest.fixture
def second_agent(bare_hub, repo):
    return Agent(bare_hub, repo, "two")
