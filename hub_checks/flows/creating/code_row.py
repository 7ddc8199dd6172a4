"""Filling in a repo's row of a Code table from what its checkout shows. What a person wrote stays."""

import contextlib
import os
import shlex

from hub_checks.base import files, git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.features.orders import detecting, repos
from hub_checks.model.notes import access, code_cells, code_table, new_repos, writable
from hub_checks.model.notes.access import Repo

# Each service's file, or the folder that holds its workflows.
CI_SERVICES = {
    ".github/workflows": "GitHub Actions",
    ".gitea/workflows": "Gitea Actions",
    ".forgejo/workflows": "Forgejo Actions",
    ".gitlab-ci.yml": "GitLab CI",
    ".circleci/config.yml": "CircleCI",
    "Jenkinsfile": "Jenkins",
    "azure-pipelines.yml": "Azure Pipelines",
    ".azure-pipelines": "Azure Pipelines",
    "bitbucket-pipelines.yml": "Bitbucket Pipelines",
    ".buildkite": "Buildkite",
    ".travis.yml": "Travis CI",
    ".drone.yml": "Drone",
    ".woodpecker.yml": "Woodpecker",
    ".woodpecker": "Woodpecker",
    ".cirrus.yml": "Cirrus CI",
    ".semaphore": "Semaphore",
    "appveyor.yml": "AppVeyor",
    ".appveyor.yml": "AppVeyor",
    "cloudbuild.yaml": "Cloud Build",
    "buildspec.yml": "CodeBuild",
}
YAML = (".yml", ".yaml")


def fill(hub: Hub, folder: str, repo: Repo, top: str, checkout: str) -> dict[str, str]:
    """Fill the row's blank cells, and return them by their titles."""
    branch = default_branch(top)
    found = {"Default branch": branch and f"`{branch}`", "CI": _ci(top), **_commands(top, checkout)}
    is_whole = git.glean(top, "rev-parse", "--is-shallow-repository") == "false"
    if new_repos.is_local(repo) and branch and is_whole:
        # It has no remote by which another machine could tell that it has the same repo.
        roots = git.run(top, "rev-list", "--max-parents=0", "--branches").split()
        found["First commit"] = f"`{roots[-1][:12]}`" if roots else ""
    found = {title: writable.masked(hub, value, []) for title, value in found.items() if value}
    with writable.lock(hub):
        path = writable.own_path(hub, f"{folder}/{access.FILE}")
        text = writable.read_exactly(path)
        # The row may hold a login that the name is shown without.
        names = [row.name for row in access.read_repos(hub, folder)]
        rows = dict(zip(names, code_table.parse(code_table.as_read(text)), strict=True))
        written = rows[repo.name][0] if repo.name in rows else repo.name
        before = code_cells.read(text, written)
        if before["Test"]:
            found.pop("Prepare", None)  # It may not suit the person's own command.
        if (edited := code_cells.with_cells(text, written, found)) != text:
            files.write_atomic(path, edited)
    return {title: cell for title, cell in code_cells.read(edited, written).items() if cell != before[title]}


def default_branch(top: str) -> str:
    """The remote's, even if it was never checked out here. Empty for a repo with no commit."""
    if shared := git.ask(top, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return shared.split("/", 3)[-1]
    with contextlib.suppress(HubError):
        return repos.default_branch(top)
    return ""


def _ci(top: str) -> str:
    found = []
    for place, service in CI_SERVICES.items():
        names = [f"`{name}`" for name in files.list_names(f"{top}/{place}") if name.endswith(YAML)]
        if names or os.path.isfile(f"{top}/{place}"):
            found.append(f"{service}: {named(names, 4)}" if names else service)
    return "; ".join(dict.fromkeys(found))


def _commands(top: str, checkout: str) -> dict[str, str]:
    """Orders run them at the repo's top. A part of a monorepo may have its own."""
    part = os.path.relpath(checkout, top)
    commands, start = detecting.commands(top), ""
    if not commands.test and part != ".":
        commands, start = detecting.commands(checkout), f"cd {shlex.quote(part)} && "
    cells = {"Test": commands.test, "Prepare": commands.prepare} if commands.test else {}
    return {title: f"`{start}{command}`" for title, command in cells.items() if command}
