import json

import pytest
from support.hubs import APP
from support.shell import commit, git, new_repo, write

from hub_checks.base.hub import Hub
from hub_checks.features.guard.situation import Situation


@pytest.fixture(scope="module")
def world(first_hub, tmp_path_factory):
    """The home folder that the corpus speaks of."""
    home = tmp_path_factory.mktemp("world")
    hub = first_hub.copy_to(home / "hub")
    app = hub.add_repo(APP, home / "code/app")
    new_repo(home / "code/tidy")
    commit(app, "Code", {"src/app.py": "1", "docs/a.md": "a", ".gitignore": "build\nnode_modules\n"})
    git(app, "branch", "merged")
    git(app, "switch", "-c", "spike")
    commit(app, "Only here", {"spike.py": "1"})
    git(app, "switch", "-c", "feature", "main")
    for name in ("busy", "idle"):
        git(app, "worktree", "add", "--detach", home / f"code/app-{name}")
    write(app / "docs/a.md", "stashed")
    git(app, "stash")
    for path in (
        "app/src/app.py",
        "app/draft.py",
        "app/build/out.js",
        "app-busy/new.py",
        "../hub/ledger/one.tsv",
    ):
        write(home / "code" / path, "2")
    return home


@pytest.fixture
def situation(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world))
    return Situation(Hub(str(world / "hub")), str(world / "code/app"))


@pytest.fixture
def checkout(hub, home):
    return hub.add_repo(APP, home / "code/infra")


@pytest.fixture
def call(hub, checkout):
    """Tells the hook of a tool call, which never runs. Returns the decision and its reason."""

    def call(arguments, tool="Bash", folder=APP, host=("claude", "PreToolUse"), env=None, **fields):
        arguments = {"command": arguments} if isinstance(arguments, str) else arguments
        payload = {
            "session_id": folder or "main",
            "cwd": str(checkout),
            "tool_name": tool,
            "tool_input": arguments,
        }
        words = ["hook", *host, *filter(None, [folder])]
        printed = hub.run(
            *words, stdin=json.dumps(payload | fields), env={"CLAUDE_PROJECT_DIR": hub.root, **(env or {})}
        )
        output = json.loads(printed.stdout or "{}").get("hookSpecificOutput", {})
        return output.get("permissionDecision", ""), output.get("permissionDecisionReason", "")

    return call
