"""Every kind of forge behind one face, with robin signed in to it.

With `pytest_plugins = ["support.forges"]`, a test that takes `forge` runs once for each. Its `repo()` makes a
repo, and its `server.trouble` makes requests fail, as in `json_server`.
"""

import json
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest

from . import github_repos, json_server
from .gitea import DIRECT, ME
from .gitlab import GitLab
from .shell import write

pytest_plugins = ["support.gitea", "support.github"]

# Only ever a name: gh sends every request to the stand-in's socket.
ENTERPRISE = "github.acme.test"


@pytest.fixture(params=["github", pytest.param("enterprise", marks=pytest.mark.long), "gitlab", "gitea"])
def forge(request):
    return request.getfixturevalue(f"on_{request.param}")


def _on_github(github, host):
    def repo(name="api", private=False):
        return github_repos.Repo(github, host, f"acme/{name}", private)

    return SimpleNamespace(name="github", repo=repo, server=github)


@pytest.fixture
def on_github(github):
    return _on_github(github, "github.com")


@pytest.fixture
def on_enterprise(github, home):
    write(home / ".config/gh/hosts.yml", f"{ENTERPRISE}:\n  user: {ME}\n  oauth_token: none\n")
    return _on_github(github, ENTERPRISE)


@pytest.fixture
def on_gitlab(home):
    gitlab = GitLab()
    with json_server.serving(gitlab.answer) as server:
        gitlab.url = server.url
        gitlab.sign_in(home)
        yield SimpleNamespace(name="gitlab", repo=gitlab.repo, server=server, gitlab=gitlab)


@pytest.fixture
def on_gitea(gitea_server, home):
    """The real one, behind a relay. So its own links name another address, as behind many a proxy."""

    def relay(method, path, headers, body):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{gitea_server.url}{path}", data, dict(headers), method=method)
        try:
            response = DIRECT.open(request, timeout=120)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            kept = {name: response.headers[name] for name in ("Link", "X-Total-Count")}
            return (
                response.status,
                {name: value for name, value in kept.items() if value},
                response.read().decode(),
            )

    def repo(name="api", private=False):
        made = gitea_server.repo(name, private)
        made.url, made.remote = f"{server.url}/{made.name}", f"{server.url}/{made.name}.git"
        return made

    with json_server.serving(relay) as server:
        gitea_server.sign_in(home, url=server.url)
        yield SimpleNamespace(name="gitea", repo=repo, server=server)
