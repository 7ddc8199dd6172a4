"""Every call to git. Only cloning goes through GitPython, which is slow to import."""

from __future__ import annotations

import os

from . import processes
from .errors import HubError, UnknownError
from .git_dirs import work_tree
from .text import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from git import Repo

OLDEST = (2, 38)
# Git sets these for its hooks, and they would point our calls at the wrong repo.
REPO_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_CONFIG",
)
# What we read must not depend on the user's settings. Each kind of colour overrides color.ui.
SETTINGS = (
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    *(f"color.{kind}=false" for kind in ("ui", "branch", "diff", "grep", "push", "remote", "transport")),
    # Git streams a file of this size, where it would otherwise load up to 512 MB.
    "core.bigFileThreshold=16m",
)
UNATTENDED = {
    # Nothing may wait for a person: there is no terminal, and these stop a window from opening.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    # A push sends the real objects, so the gates must not be shown stand-ins.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"),
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LANGUAGE": "C",
}
# A partial clone would fetch the objects that it lacks. Older git knows only the second.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in REPO_VARIABLES}


def attempt(
    repo: str, *args: str, env: Mapping[str, str] | None = None, stdin: bytes = b"", timeout: float = 60
) -> processes.Finished:
    return processes.run(
        ["git", "-C", repo, *(word for setting in SETTINGS for word in ("-c", setting)), *args],
        env={**clean_environment(), **UNATTENDED, **(env or {})},
        stdin=stdin,
        timeout=timeout,
    )


def run(
    repo: str, *args: str, env: Mapping[str, str] | None = None, stdin: bytes = b"", timeout: float = 60
) -> str:
    result = attempt(repo, *args, env=env, stdin=stdin, timeout=timeout)
    if result.returncode:
        _require_usable(repo)
        raise HubError(f"git {args[0]} failed in {repo}: {processes.complaint(result)}", subject=repo)
    return os.fsdecode(result.stdout).rstrip("\n")


def ask(repo: str, *args: str) -> str | None:
    """The output, or None where git answers "no". Raises if git cannot work in the repo at all."""
    result = attempt(repo, *args)
    # Git exits with 128 both for a name that does not exist and for a repo that it will not open.
    if result.returncode not in (0, 1):
        _require_usable(repo)
    return None if result.returncode else os.fsdecode(result.stdout).rstrip("\n")


def glean(repo: str, *args: str) -> str | None:
    """The output, or None on any failure. For details that a brief can do without."""
    result = attempt(repo, *args)
    return None if result.returncode else os.fsdecode(result.stdout).rstrip("\n")


def decide(repo: str, *args: str) -> str | None:
    """The output, or None for exit code 1. For commands such as merge-base, where any other is a failure."""
    result = attempt(repo, *args)
    if result.returncode not in (0, 1):
        _require_usable(repo)
        raise UnknownError(f"git {args[0]} failed in {repo}", processes.complaint(result))
    return None if result.returncode else os.fsdecode(result.stdout).rstrip("\n")


def _require_usable(repo: str) -> None:
    """Raise if there is a repo here, and git will not open it."""
    top = work_tree(os.path.realpath(repo))
    if top is None or not (result := attempt(top, "rev-parse", "--git-dir")).returncode:
        return
    if b"safe.directory" not in result.stderr:
        raise UnknownError(f"git cannot open {top}", processes.complaint(result))
    raise UnknownError(
        f"git will not work in {top}, which another user owns; "
        f"if you trust it, run: git config --global --add safe.directory {shell_word(top)}"
    )


def paths(repo: str, command: str, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
    return [path for path in run(repo, command, "-z", *args, env=env).split("\0") if path]


def is_ignored(repo: str, path: str) -> bool:
    """Whether the ignore rules fit a path, tracked or not."""
    command = ("check-ignore", "--quiet", "--no-index", "--", path)
    return attempt(repo, *command, env={"GIT_LITERAL_PATHSPECS": "0"}).returncode == 0


def head(repo: str) -> str | None:
    return ask(repo, "rev-parse", "--verify", "--quiet", "HEAD")


def settings(repo: str, pattern: str) -> list[tuple[str, str]]:
    """Each key of the config that matches, with its value."""
    rows = (glean(repo, "config", "-z", "--get-regexp", pattern) or "").split("\0")
    return [(key, value) for key, _, value in (row.partition("\n") for row in rows) if value]


def remote_urls(repo: str, with_push_urls: bool = False) -> list[tuple[str, str]]:
    """Each remote's name and URL, as configured."""
    ending = "(push)?url" if with_push_urls else "url"
    found = settings(repo, rf"^remote\..*\.{ending}$")
    return [(key.removeprefix("remote.").rpartition(".")[0], url) for key, url in found]


def require_version() -> None:
    version = run("/", "version").split()[2]
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST:
        raise HubError(f"git {version} is too old", next_step=f"install {OLDEST[0]}.{OLDEST[1]} or later")


def clone(url: str, destination: str, *options: str) -> Repo:
    """Clone on the user's terminal, where ssh and credential helpers may prompt."""
    from git import GitCommandError, Repo

    try:
        return Repo.clone_from(url, destination, multi_options=list(options))
    except GitCommandError as error:
        reason = next((line for line in error.stderr.splitlines() if "fatal:" in line), error.stderr)
        raise HubError(f"could not clone {url}: {reason.partition('fatal:')[2].strip() or reason}") from None


def identity(name: str = "hub", email: str = "hub") -> dict[str, str]:
    """The variables that name a commit's author and committer."""
    values = {"NAME": name, "EMAIL": email}
    return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in values.items()}
