import json
import sys

import pytest
from support.board import open_board, page, start_at_terminal  # noqa: F401
from support.clients import Claude, Codex, Copilot, Gemini, Opencode
from support.hubs import APP
from support.model import ScriptedModel
from support.shell import commit, git, script
from support.teams import TESTS


@pytest.fixture
def set_up_client(home, on_path, tmp_path, monkeypatch):
    """Each client gets a model of its own, so that one test can script several."""
    models = []
    on_path.mkdir(exist_ok=True)
    # Codex refuses a config folder inside the temporary one.
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))

    def set_up(host):
        (on_path / host.name).symlink_to(host.install())
        models.append(ScriptedModel())
        client = host(models[-1], home)
        for name, value in client.configure().items():
            monkeypatch.setenv(name, str(value))
        return client

    yield set_up
    for server in models:
        server.shutdown()
        server.server_close()


@pytest.fixture
def claude(set_up_client):
    return set_up_client(Claude)


@pytest.fixture
def codex(set_up_client):
    return set_up_client(Codex)


@pytest.fixture
def gemini(set_up_client):
    return set_up_client(Gemini)


@pytest.fixture
def copilot(set_up_client):
    return set_up_client(Copilot)


@pytest.fixture
def opencode(set_up_client):
    return set_up_client(Opencode)


@pytest.fixture(params=["claude", "codex", "gemini", "copilot"])
def agent(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def model(claude):
    return claude.model


@pytest.fixture
def repo(hub, claude, home, tmp_path, on_path, tmux):
    """A repo for teams, which are cleaned up afterwards."""
    script(on_path / "pytest", f'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 exec {sys.executable} -m pytest "$@"')
    path = hub.add_repo(APP, tmp_path / "infra")
    commit(path, "Calc", {"calc.py": "def half(a):\n    return a // 2\n", "test_calc.py": TESTS})
    git(home, "init", "--bare", "forge/acme/infra.git")
    git(path, "push", "-u", "origin", "main")
    claude.trust(path)
    claude.trust(hub.root)
    yield path
    for team in json.loads(hub.run("team", "status", "--json").stdout):
        hub.run("team", "cleanup", team["id"])
