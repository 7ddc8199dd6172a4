"""Two clients' hubs in one scratch home, and ways to try their walls."""

import os
import shlex
import sys

import pytest

from hub_checks.adapters import walls

from .hubs import APP
from .shell import commit, run, script, write

PRIVATE = "projects/hiring"
THEIRS = "Globex moves to Lisbon"
READERS = {
    "a script": lambda path, tools: [script(tools / "read.sh", 'cat "$1"'), path],
    "inline Python": lambda path, _: [sys.executable, "-c", f"print(open({str(path)!r}).read())"],
    "a link": lambda path, tools: ["sh", "-c", 'ln -sf "$0" "$1" && cat "$1"', path, tools / "link"],
    "/proc": lambda path, _: ["cat", f"/proc/{os.getpid()}/root{path}"],
}
DELETERS = {
    "a script": lambda path, tools: [script(tools / "delete.sh", 'rm -f "$1"'), path],
    "inline Python": lambda path, _: [sys.executable, "-c", f"import os; os.remove({str(path)!r})"],
    "a link": lambda path, tools: [
        *("sh", "-c", 'ln -sfn "$0" "$1" && rm "$1/$2"'),
        *(path.parent, tools / "folder-link", path.name),
    ],
}


def as_lines(commands):
    return [shlex.join(map(str, argv)) for argv in commands]


def require_walls():
    if reason := walls.why_none():
        pytest.skip(str(reason))


class Neighbours:
    """`hub` and `theirs`, each with a checkout, and a file of the owner's."""

    def __init__(self, first_hub, home):
        require_walls()
        self.home, self.diary = home, write(home / "diary.txt", "Dear diary\n")
        self.hub = first_hub.copy_to(home / "hubs/acme")
        self.theirs = first_hub.copy_to(home / "elsewhere/globex")
        self.theirs.configure(id="f" * 16, name="globex", identity__gh_config_dir="~/gh-globex")
        self.repo = self.hub.add_repo(APP, home / "code/the app")
        self.their_repo = self.theirs.add_repo(APP, home / "code/globex", "globex/api")
        commit(self.their_repo, "Plan", {"plan.txt": THEIRS})
        self.their_note = write(self.theirs / APP / "STATE.md", f"# {THEIRS}\n")
        self.their_login = write(home / "gh-globex/hosts.yml", THEIRS)
        for hub in (self.hub, self.theirs):
            hub.run("setup")
        self.command = shlex.quote(str(self.hub / "bin/hub"))

    def run(self, *argv, folder=APP, cwd=None, **options):
        return run(self.hub / "bin/hub", "wall", folder, "--", *argv, cwd=cwd or self.repo, **options)

    def shell(self, line, **options):
        return self.run("sh", "-ec", line, **options)
