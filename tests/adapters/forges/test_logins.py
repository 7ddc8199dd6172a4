"""Which forge a remote is on, where its token comes from, and where that goes."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import conda, json_server
from support.bare_hubs import bare_hub
from support.gitea import ME
from support.gitlab import TOKEN
from support.shell import run, script, write

from hub_checks.adapters.forges import links, locating, servers, tokens
from hub_checks.adapters.forges.gaps import Blocked, NoLogin
from hub_checks.adapters.keyring import secret_store
from hub_checks.base import venv
from hub_checks.base.hub import Hub

pytest_plugins = ["support.forges"]
GLAB = ".config/glab-cli/config.yml"


@pytest.fixture
def hub(tmp_path, home):
    return Hub(str(bare_hub(tmp_path / "hub")))


@pytest.fixture
def hubs_keyring(hub, keyring):
    """The keyring's library runs in the hub's own Python."""
    script(Path(venv.interpreter(hub)), f'exec "{sys.executable}" "$@"')


@pytest.fixture
def elsewhere():
    with json_server.serving(lambda *_: (404, {}, {})) as server:
        yield server


@pytest.mark.parametrize(
    ("remote", "wanted"),
    [
        ("git@github.com:Acme/API.git", "github https://github.com acme/api"),
        ("git@github-work:acme/api", "github https://github.com acme/api"),
        ("https://me@gitlab.com/acme/web/api.git/", "gitlab https://gitlab.com acme/web/api"),
        ("ssh://git@altssh.gitlab.com:443/acme/api.git", "gitlab https://gitlab.com acme/api"),
        ("git@codeberg.org:acme/api.git", "gitea https://codeberg.org acme/api"),
        ("https://git.acme.test/code/acme/api.git", "gitea https://git.acme.test/code acme/api"),
        ("ssh://git@push.acme.test:2222/acme/api.git", "gitea https://git.acme.test/code acme/api"),
        ("work:acme/api.git", "gitlab https://gitlab.com acme/api"),
        ("https://git.acme.test/other/acme/api.git", None),
        ("https://gitlab.com.acme.test/acme/api.git", None),
        ("git@bitbucket.org:acme/api.git", None),
        ("/srv/git/acme/api.git", None),
    ],
)
def test_the_forge_follows_from_the_remote(hub, home, monkeypatch, remote, wanted):
    login = {"url": "https://git.acme.test/code/", "token": "none", "ssh_host": "push.acme.test"}
    write(home / ".config/tea/config.yml", json.dumps({"logins": [login]}))
    aliases = write(home / "ssh-config", "Host work\nHostName gitlab.com\n")
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F '{aliases}'")
    repo = locating.of_remote(hub, remote, may_probe=False)
    assert (repo and f"{repo.forge.name} {repo.server.url} {repo.name}") == wanted


@pytest.mark.long(but_first=True)
@pytest.mark.slow
@pytest.mark.parametrize("forge", ["gitlab", "gitea"], indirect=True)
def test_a_new_server_is_recognized_and_takes_the_keyrings_token(hub, forge, home, hubs_keyring, request):
    for settings in (GLAB, ".config/tea/config.yml"):
        (home / settings).unlink(missing_ok=True)
    repo = locating.of_remote(hub, forge.repo().remote)
    assert repo.forge.name == forge.name
    with pytest.raises(NoLogin, match="bin/secret --set ") as refusal:
        repo.connect(hub)
    assert {sent for *_, sent in forge.server.requests} == {None}
    token = TOKEN if forge.name == "gitlab" else request.getfixturevalue("gitea_server").user(ME)
    secret_store.store(hub, refusal.value.why.split("--set ")[1].split(",")[0], token)
    assert repo.connect(hub).me == ME


@pytest.mark.slow
def test_gh_gets_the_keyrings_token_when_it_has_no_login(hub, on_enterprise, home, hubs_keyring, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for-another-server")
    (home / ".config/gh/hosts.yml").unlink()
    repo = on_enterprise.repo()
    number = repo.issue("One")
    assert locating.of_remote(hub, repo.remote, may_probe=False) is None
    secret_store.store(hub, "github-github-acme-test", "its-own")
    found = locating.of_remote(hub, repo.remote, may_probe=False)
    assert found.connect(hub).issue(found.ref(number)).title == "One"
    assert set(on_enterprise.server.hosts) == {"github.acme.test"}
    assert on_enterprise.server.tokens - {None} == {"token its-own"}


def test_a_token_goes_to_no_other_server(hub, on_gitlab, elsewhere):
    repo = on_gitlab.repo()
    assert locating.of_link(hub, links.parse(f"{elsewhere.url}/{repo.name}/-/merge_requests/1")) is None
    assert locating.of_remote(hub, f"{elsewhere.url}/{repo.name}.git") is None
    with pytest.raises(NoLogin):
        locating.at(hub, "gitlab", elsewhere.url, repo.name).connect(hub)
    assert {sent for *_, sent in elsewhere.requests} == {None}

    elsewhere.requests.clear()
    connection = locating.of_remote(hub, repo.remote).connect(hub)
    on_gitlab.server.trouble = lambda _, path: (302, {"Location": f"{elsewhere.url}{path}"}, "")
    with pytest.raises(Blocked, match="another address"):
        connection.labelled(repo.name, "agent")
    onward = (200, {"Link": f'<{elsewhere.url}/api/v4/more>; rel="next"'}, [])
    on_gitlab.server.trouble = lambda _, path: onward if path.endswith("&page=1") else None
    assert connection.labelled(repo.name, "agent") == []
    assert elsewhere.requests == []


def test_an_error_shows_no_token(hub, on_gitlab, home):
    repo = locating.of_remote(hub, on_gitlab.repo().remote)
    on_gitlab.server.trouble = lambda *_: (400, {}, {"message": f"Bad header: Bearer {TOKEN}"})
    with pytest.raises(Blocked, match=r"Bearer \[token\]"):
        repo.connect(hub)
    write(home / GLAB, f"hosts: [{TOKEN}")
    with pytest.raises(Blocked, match="cannot be read") as refusal:
        repo.connect(hub)
    assert TOKEN not in str(refusal.value)


def test_another_account_than_the_hubs_is_refused(hub, on_gitlab, tmp_path):
    with open(tmp_path / "hub/hub.yml", "a") as settings:
        settings.write("gitlab:\n  account: kim\n")
    hub = Hub(hub.root)
    with pytest.raises(Blocked, match="robin's, not kim's"):
        locating.of_remote(hub, on_gitlab.repo().remote).connect(hub)


HOSTS = st.lists(st.sampled_from(["a", "a-b", "a--b", "1"]), min_size=2, max_size=4).map(".".join)


@given(st.sampled_from(["http", "https"]), HOSTS, st.sampled_from(["", ":3000", "/git", ":3000/a-b/c"]))
def test_a_secrets_name_spells_its_server_and_so_no_other(scheme, host, ending):
    server = servers.parse(f"{scheme}://{host}{ending}")
    assert tokens.server_in("gitea", tokens.secret_name("gitea", server)) == server


@pytest.mark.long
@pytest.mark.slow
def test_the_real_glab_signs_in_and_reads_the_stand_in(hub, on_gitlab, home, on_path, elsewhere):
    """It is built on GitLab's own client, so this checks the stand-in's routes and types too."""
    script(on_path / "glab", f'exec "{conda.install("glab", "1.91.0")}" "$@"')
    host, repo = on_gitlab.server.url.removeprefix("http://"), on_gitlab.repo()
    quiet = {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false", "HTTPS_PROXY": elsewhere.url}
    write(home / GLAB, f"host: {host}\ncheck_update: false\ntelemetry: false\n").chmod(0o600)

    def glab(*words):
        return run("glab", *words, cwd=home, env=quiet).stdout

    glab(
        "auth", "login", f"--hostname={host}", f"--token={TOKEN}", "--api-protocol=http", f"--api-host={host}"
    )
    assert locating.of_remote(hub, repo.remote).connect(hub).me == ME
    repo.label(repo.issue("One"), "agent")
    head = repo.commit("work", {"app.py": "one\n"})
    repo.status(head, "failure")
    repo.review(repo.pull("work"), "APPROVED", comments=[("app.py", 1, "Why?")])
    issue = json.loads(glab("issue", "view", "1", "--output=json", f"--repo={repo.url}"))
    pull = json.loads(glab("mr", "view", "1", "--comments", "--output=json", f"--repo={repo.url}"))
    assert (issue["labels"], issue["references"]["full"]) == (["agent"], f"{repo.name}#1")
    assert (pull["diff_refs"]["head_sha"], pull["head_pipeline"]["status"]) == (head, "failed")
    assert f'"head_sha": "{head}"' in json.dumps(pull.get("Discussions") or pull["Notes"])

    # A browser's sign-in is asked of glab, which renews it.
    on_gitlab.gitlab.sign_in(home, is_oauth2="true", oauth2_expiry_date="01 Jan 68 00:00 UTC")
    assert locating.of_remote(hub, repo.remote).connect(hub).me == ME
