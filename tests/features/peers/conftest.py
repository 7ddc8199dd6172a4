import json
import subprocess

import pytest
from support.hubs import APP
from support.shell import new_repo


@pytest.fixture
def start():
    """Starts a session whose client is a process of its own, which a test may kill."""
    clients = []

    def start(hub, folder, name):
        clients.append(subprocess.Popen(["sleep", "600"]))
        session = hub.session(folder, name, clients[-1].pid)
        session.client, session.brief = clients[-1], session.start()
        return session

    yield start
    for client in clients:
        client.kill()
        client.wait()


@pytest.fixture
def code(tmp_path):
    """Each clone's checkout of one repo."""
    return [new_repo(tmp_path / name, "https://github.com/acme/infra") for name in ("ours", "theirs")]


@pytest.fixture
def order(hub, tmp_path):
    """The id of an open order."""
    hub.add_repo(APP, tmp_path / "ordered", "acme/ordered")
    terms = ["--title", "Add doubling", "--why", "Clients ask.", "--check", "true", "--bounds", "None."]
    return json.loads(hub.run("order", "new", APP, *terms, "--json").stdout)["id"]
