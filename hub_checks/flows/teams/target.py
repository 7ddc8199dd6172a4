"""The branch that a team's work lands on."""

from hub_checks.base import git
from hub_checks.base.errors import UsageError
from hub_checks.features.orders import repos


def ensure(repo: str, name: str) -> str:
    """Make the branch if it is new, and return its name.

    With no name, the default branch. A new one starts at origin's of that name, or at the default.
    """
    if name and repos.tip(repo, name) is None:
        if git.ask(repo, "check-ref-format", "--branch", name) != name:
            raise UsageError(f"{name[:60]} cannot be the name of a branch")
        shared = repos.commit_of(repo, f"refs/remotes/origin/{name}")
        git.run(
            repo, "branch", "--no-track", "--", name, shared or f"refs/heads/{repos.default_branch(repo)}"
        )
    return name or repos.default_branch(repo)
