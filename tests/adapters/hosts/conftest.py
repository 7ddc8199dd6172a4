import pytest
from support.clients import Claude, Codex, Copilot, Gemini, Opencode
from support.model import ScriptedModel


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
