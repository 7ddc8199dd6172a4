"""The files that exist on this machine only because they are ignored, such as PDFs and pictures."""

from hub_checks.base import git
from hub_checks.base.hub import Hub
from hub_checks.base.text import printable
from hub_checks.scanner.cached import masked_all

# Made again by bin/setup or by a tool, or kept in a repo of their own.
REBUILT_PLACES = (".local", "repos", ".claude", ".codex", ".githooks", "_bmad")
REBUILT_NAMES = ("__pycache__", ".pytest_cache", "node_modules", ".venv", ".DS_Store", ".displaced")


def find(hub: Hub) -> list[str]:
    """The names of these files, safe to show."""
    if hub.git_dir is None:
        return []
    spared = [
        *(f":(top,exclude){place}" for place in REBUILT_PLACES),
        *(f":(glob,exclude)**/{name}{below}" for name in REBUILT_NAMES for below in ("", "/**")),
    ]
    options = ("--others", "--ignored", "--exclude-standard", "--", ".", *spared)
    paths = git.paths(hub.root, "ls-files", *options, env={"GIT_LITERAL_PATHSPECS": "0"})
    return list(map(printable, masked_all(hub, paths)))
