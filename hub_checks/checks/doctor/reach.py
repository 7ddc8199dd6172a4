"""What the work needs to reach: the forge, the repos, the remote box and staging."""

import os
import stat
from collections.abc import Callable

import pytest

from hub_checks.adapters import forges
from hub_checks.adapters.forges import locating
from hub_checks.adapters.system import ssh
from hub_checks.base import config as hub_config
from hub_checks.base import git, processes
from hub_checks.base.config_schema import Config
from hub_checks.base.errors import HubError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.features.orders import repos
from hub_checks.flows.sessions import checkouts
from hub_checks.model.notes import access

SECONDS = 15


def _configured(pick: Callable[[Config], str]) -> pytest.MarkDecorator:
    return for_each(lambda hub: [pick(values)] if (values := hub_config.load(hub).values) else [])


def _repos(hub: Hub) -> list[str]:
    values = hub_config.load(hub).values
    return [*(repo.name for _, repo in access.all_repos(hub)), *(values.code.repos if values else [])]


@pytest.mark.usefixtures("online", "config")
def test_github_login(hub: Hub) -> None:
    """gh is signed in

    Fails when the account is not `identity.gh_account`.
    """
    forge = forges.default()
    if not forge.is_installed() and not forge.required_account(hub):
        pytest.skip(f"needs {forge.program}")
    try:
        is_ready = forge.is_ready(hub)
    except HubError as error:
        if forge.required_account(hub):
            raise
        warn(str(error), "check the network")
    if not is_ready:
        warn("it has no login", f"run: {forge.sign_in}")


@for_each(_repos)
@pytest.mark.usefixtures("online", "config")
def test_repo_is_readable(hub: Hub, subject: str) -> None:
    """The repo {} can be read"""
    listed = [repo for _, repo in access.all_repos(hub) if repo.name == subject]
    checkout = access.checkout(hub, listed[0]) if listed else None
    if checkout and not git.ask(checkout, "remote"):
        pytest.skip("its checkout has no remote")
    if checkout:
        failure = _read_failure(checkout, git.run(checkout, "remote").split("\n")[0])
    else:
        location = checkouts.address(hub, access.Repo(subject, "", ""))
        if checkouts.SLUG.fullmatch(location) and (forge := forges.default()).is_ready(hub):
            failure = forge.read_failure(hub, location)
        else:
            failure = _read_failure(hub.root, checkouts.url(location))
    if failure:
        fail(failure, "check its name, your login and the network")


def _remotes_elsewhere(hub: Hub) -> dict[str, str]:
    """The remote of each repo that is on another server than the default forge's."""
    remotes = {name: name for name in _repos(hub)}
    for _, repo in access.all_repos(hub):
        if checkout := access.checkout(hub, repo):
            remotes[repo.name] = dict(git.remote_urls(checkout)).get("origin", "")
    usual = ("", forges.default().public_server)
    return {name: url for name, url in remotes.items() if host_and_path(url)[0] not in usual}


@for_each(_remotes_elsewhere)
@pytest.mark.usefixtures("online")
def test_forge_login(hub: Hub, config: Config, subject: str) -> None:
    """The forge of {} takes your login

    For each repo that is not on github.com. Fails only if the repo is in `orders.pull_requests`.
    """
    is_needed = any(repos.is_called(subject, name) for name in config.orders.pull_requests)
    report = fail if is_needed else warn
    try:
        repo = locating.of_remote(hub, _remotes_elsewhere(hub)[subject], may_probe=is_needed)
        if repo:
            repo.forge.require_login(hub)
    except HubError as error:
        report(error.reason, "until then, its issues and pull requests are unknown")
    if not repo and is_needed:
        fail("it is on no GitHub, GitLab, Gitea or Forgejo", "take it out of orders.pull_requests")
    if not repo:
        pytest.skip("you are signed in to no forge there")


def _read_failure(repo: str, remote: str) -> str:
    result = git.attempt(repo, "ls-remote", "--", remote, "HEAD", timeout=SECONDS)
    return processes.complaint(result) if result.returncode else ""


@_configured(lambda config: config.remote.key)
def test_ssh_key(hub: Hub, config: Config, subject: str) -> None:
    """The SSH key {} is usable"""
    path = hub.path(os.path.expanduser(subject))
    if not os.path.isfile(path):
        fail("it is not on this machine", "put it there, outside the hub, or correct remote.key in hub.yml")
    if stat.S_IMODE(os.stat(path).st_mode) & 0o077 and not path.endswith(".pub"):
        fail("others may read it, so ssh refuses it", f"run: chmod 600 {subject}")


@_configured(lambda config: config.remote.host)
@pytest.mark.usefixtures("online")
def test_remote_box(hub: Hub, config: Config, subject: str) -> None:
    """The remote box {} answers"""
    if config.remote.key and not os.path.isfile(hub.path(os.path.expanduser(config.remote.key))):
        pytest.skip("needs its SSH key")
    result = processes.run(ssh.argv(config.remote, ["true"]), cwd=hub.root, timeout=2 * SECONDS)
    if result.returncode:
        fail(
            processes.complaint(result), "connect once by hand, load the key with ssh-add, or correct hub.yml"
        )


@_configured(lambda config: "Staging" if config.staging_url else "")
@pytest.mark.usefixtures("online")
def test_staging(config: Config, subject: str) -> None:
    """{} answers

    `staging_url` must give 2xx, 3xx or 401.
    """
    from hub_checks.adapters.system import web  # Slow to load, and most hubs have no staging.

    remedy = "check the service, or correct staging_url in hub.yml"
    try:
        status = web.get(config.staging_url, timeout=SECONDS).status
    except HubError as error:
        fail(str(error), remedy)
    if not (200 <= status < 400 or status == 401):
        fail(f"it answered {status}", remedy)
