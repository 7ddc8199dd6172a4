"""The files that exist on this machine only because they are ignored, such as PDFs and pictures."""

from hub_checks.base import git
from hub_checks.base.hub import Hub
from hub_checks.base.text import printable
from hub_checks.scanner.cached import masked_all

# Made again by bin/setup or by a tool, or kept in a repo of their own.
REBUILT_PLACES = (".local", "repos", ".claude", ".codex", ".githooks", "_bmad")
# Git is told only of the large ones, since it tries each pattern on every file of the hub.
LARGE = ("node_modules", ".venv")
REBUILT_NAMES = frozenset((*LARGE, "__pycache__", ".pytest_cache", ".DS_Store", ".displaced"))


def find(hub: Hub) -> list[str]:
    """The names of these files, safe to show."""
    if hub.git_dir is None:
        return []
    spared = [
        *(f":(top,exclude){place}" for place in REBUILT_PLACES),
        *(f":(glob,exclude)**/{name}/**" for name in LARGE),
    ]
    options = ("--others", "--ignored", "--exclude-standard", "--", ".", *spared)
    paths = git.paths(hub.root, "ls-files", *options, env={"GIT_LITERAL_PATHSPECS": "0"})
    own = [path for path in paths if REBUILT_NAMES.isdisjoint(path.split("/"))]
    return list(map(printable, masked_all(hub, own)))
