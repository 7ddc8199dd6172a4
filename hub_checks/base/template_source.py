"""The template that a hub came from, and whether an update could use it."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator

from . import git
from .errors import HubError
from .hub import ANSWERS

SHORTHANDS = {"gh:": "https://github.com/", "gl:": "https://gitlab.com/", "git+": ""}
REPOINT = "bin/hub update --from PATH_OR_URL"
CLONE_SECONDS = 600
PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
# Only an installed package has it.
BUNDLE = os.path.join(PACKAGE, "template.bundle")


class Unreachable(HubError):
    """The template may be fine, and just not within this machine's reach."""


def own() -> tuple[str, str]:
    """The source and commit that this package makes hubs from: its bundle, or its checkout."""
    source = BUNDLE if os.path.isfile(BUNDLE) else os.path.dirname(PACKAGE)
    if not (source == BUNDLE or os.path.exists(os.path.join(source, ".git"))):
        raise HubError(
            "this copy of Agent Hub is not a git clone, so its hubs could not be updated; clone it"
        )
    return source, head_of(source)


def head_of(source: str) -> str:
    return git.run("/", "ls-remote", "--", source, "HEAD").partition("\t")[0]


def is_packaged(source: str) -> bool:
    return os.path.basename(source) == os.path.basename(BUNDLE)


def pointed_here(root: str, words: list[str]) -> list[str]:
    """A hub made from a package updates from the one installed now. A later --from wins."""
    if words[0] != "update" or not os.path.isfile(BUNDLE):
        return words
    from . import config_parser

    source = config_parser.read_answers(os.path.join(root, ANSWERS)).get("_src_path", "")
    return ["update", f"--from={BUNDLE}", *words[1:]] if is_packaged(source) else words


def is_url(source: str) -> bool:
    return bool(re.match(r"[\w+.-]+://|g[hl]:|[\w.-]+@[\w.-]+:", source))


def normalise(source: str) -> str:
    """The template's source, in a form that Copier takes for a git repo from any directory."""
    if not is_url(source):
        return os.path.realpath(os.path.expanduser(source))
    return source if source.endswith(".git") or source.startswith(tuple(SHORTHANDS)) else f"git+{source}"


def git_address(source: str) -> str:
    for short, full in SHORTHANDS.items():
        if source.startswith(short):
            return full + source.removeprefix(short)
    return source


def recorded(answers: dict[str, str]) -> tuple[str, str]:
    """The source and commit in the answers file."""
    if "_src_path" not in answers:
        raise HubError(f"{ANSWERS} is missing or damaged; get it back with: git checkout -- {ANSWERS}")
    if not answers.get("_commit") or answers["_commit"].startswith("-"):
        raise HubError(
            f"{ANSWERS} records no template commit, as the template was not a git repo",
            next_step=f"add a line `_commit: COMMIT` for the version that you copied, then run: {REPOINT}",
        )
    return answers["_src_path"], answers["_commit"]


def answer(text: str, key: str) -> str:
    """One of Copier's own lines in the text of an answers file; empty if it has none."""
    found = re.search(rf"^{key}: *(.*)", text, re.M)
    return found[1].strip(" \r\"'") if found else ""


def require_commit(source: str, commit: str) -> None:
    if not is_url(source):
        if not os.path.isabs(source):
            raise HubError(f"the template's path in {ANSWERS} is relative", next_step=f"run: {REPOINT}")
        if not os.path.exists(source):
            remedy = "hub update, with the package installed" if is_packaged(source) else REPOINT
            raise Unreachable(f"the template is not at {source} on this machine", next_step=f"run: {remedy}")
        if os.path.isdir(source):
            return _require_commit_in(source, source, commit)
    with cloned(source, "--filter=tree:0") as clone:
        return _require_commit_in(clone, source, commit)


@contextlib.contextmanager
def cloned(source: str, *options: str) -> Iterator[str]:
    """A scratch clone of the template, with no files checked out."""
    with tempfile.TemporaryDirectory(prefix="hub-template-") as scratch:
        clone = ("clone", "--no-checkout", "--template=", "--origin=origin", *options)
        if git.attempt(scratch, *clone, "--", git_address(source), ".", timeout=CLONE_SECONDS).returncode:
            raise Unreachable(f"the template at {source} cannot be read; if it moved, run: {REPOINT}")
        yield os.path.realpath(scratch)


def resolve(repo: str, ref: str) -> str | None:
    """The commit that a ref names in the template, or in a clone of it."""
    for name in (f"{ref}^{{commit}}", f"origin/{ref}^{{commit}}"):
        if found := git.ask(repo, "rev-parse", "--verify", "--quiet", "--end-of-options", name):
            return found
    return None


def depth(repo: str, ref: str) -> int:
    """How many commits lead up to this one, which orders a template's versions. 0 when that is not known."""
    commit = resolve(repo, ref)
    if commit is None or git.run(repo, "rev-parse", "--is-shallow-repository") == "true":
        return 0
    return int(git.run(repo, "rev-list", "--count", commit, "--"))


def _require_commit_in(repo: str, source: str, commit: str) -> None:
    if resolve(repo, commit) is None:
        if is_packaged(source):
            raise Unreachable(
                f"the installed package lacks this hub's commit {commit}", next_step="install a newer one"
            )
        raise HubError(
            f"the template at {source} lacks this hub's commit {commit}",
            next_step=f"pull it there or, if the hub was "
            f"copied from uncommitted changes, set _commit in {ANSWERS} to the commit that they were made on",
        )
