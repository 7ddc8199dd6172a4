import json

import pytest
from support.board import open_board, page, start_at_terminal, start_board  # noqa: F401
from support.hubs import APP
from support.shell import commit, git, script, wait_for


@pytest.fixture
def ask_to_push(hub, home, tmp_path):
    """Returns the approval's id. `forge` is the client repo's remote."""
    repo, forge = hub.add_repo(APP, tmp_path / "code"), home / "forge/acme/infra.git"
    git(home, "init", "--bare", forge)
    git(repo, "push", "-u", "origin", "main")

    def ask(branch, files, message="Change"):
        work = commit(repo, message, files)
        return json.loads(hub.run("push", "infra", work, branch, "--json").stdout)["approval"]

    ask.repo, ask.forge = repo, forge
    return ask


@pytest.fixture
def team(hub, ask_to_push, tmux, on_path):
    """Its one member has run no hook, as when a client asks whether to trust the folder."""
    asking = "echo 'Do you trust <b>this</b> folder?'; read answer; echo \"Answered $answer\"; exec sleep 120"
    script(on_path / "codex", f'case "$1" in --version) exit;; esac; {asking}')
    data = json.loads(
        hub.run("team", "start", APP, "Paginate the export", "--host", "codex", "--json").stdout
    )
    wait_for(lambda: "trust" in hub.run("team", "screen", "orchestrator").stdout)
    yield data
    hub.run("team", "stop", data["id"])
