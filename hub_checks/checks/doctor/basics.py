"""The config, git and the tools."""

import os
import shutil

import pytest

from hub_checks.base import config as hub_config
from hub_checks.base import git
from hub_checks.base.config_schema import Config
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.flows.creating.setup import GIT_HOOKS
from hub_checks.model.notes import privacy

OPTIONAL_TOOLS = {
    "gh": "cloning private GitHub repos",
    "ssh": "remote boxes and git over SSH",
    "curl": "agents' live checks",
    "node": "BMAD and many clients' tools",
}


def test_config_is_valid(hub: Hub) -> None:
    """hub.yml is valid"""
    hub_config.require(hub)


@for_each(lambda hub: values.private if (values := hub_config.load(hub).values) else [])
def test_private_folder_exists(hub: Hub, config: Config, subject: str) -> None:
    """The private folder {} exists"""
    if subject in privacy.unknown_names(hub):
        fail(
            "no folder has that name, so each folder is hidden from the others",
            "correct `private` in hub.yml",
        )


def test_git_is_recent() -> None:
    """git is recent enough

    That is 2.38 or later.
    """
    git.require_version()


def test_hub_is_a_git_repo(hub: Hub) -> None:
    """The hub is a git repo with a commit"""
    if hub.git_dir is None or git.head(hub.root) is None:
        fail("nothing keeps the notes' history", "run bin/setup")


@pytest.mark.usefixtures("repo")
def test_git_hooks_are_wired(hub: Hub) -> None:
    """Git hooks are wired"""
    if git.ask(hub.root, "config", "core.hooksPath") != GIT_HOOKS:
        fail(f"core.hooksPath is not {GIT_HOOKS}", "run bin/setup")
    if "hub.gitconfig" not in (value for _, value in git.settings(hub.root, r"^include\.path$")):
        fail("any tool that sets core.hooksPath would turn the gates off", "run bin/setup")
    for path in (f"{GIT_HOOKS}/pre-commit", f"{GIT_HOOKS}/pre-push", ".hub/git-hook"):
        if not os.access(hub.path(path), os.X_OK):
            fail(f"{path} is missing or cannot run", f"get it back with: git checkout -- {path}")


def test_git_identity(hub: Hub) -> None:
    """Commits have an author"""
    if git.ask(hub.root, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT") is None:
        warn("git does not know who you are", "set identity.git_name and identity.git_email in hub.yml")


@for_each(lambda hub: values.tools if (values := hub_config.load(hub).values) else [])
def test_required_tool(config: Config, subject: str) -> None:
    """{} is installed

    Each of `tools`.
    """
    if not shutil.which(subject):
        fail("it is not on PATH", "install it, or take it out of `tools` in hub.yml")


@for_each(lambda hub: OPTIONAL_TOOLS)
def test_optional_tool(subject: str) -> None:
    """{} is installed (optional)

    Each of `gh`, `ssh`, `curl` and `node`.
    """
    if not shutil.which(subject):
        warn("it is not on PATH", f"install it for {OPTIONAL_TOOLS[subject]}")
