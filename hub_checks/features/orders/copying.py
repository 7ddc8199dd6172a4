"""Checking out the whole of one commit apart from the client's repo, however thin that checkout is."""

import os
import re
from collections.abc import Iterator, Mapping

from hub_checks.base import files, git, processes, watchdog
from hub_checks.base.errors import UnknownError
from hub_checks.base.git_dirs import common_dir, git_dir

from .repos import commit_of

# With these, the files are the commit's, whatever the user's own settings say.
SETTINGS = {
    "core.sparseCheckout": "false",
    "core.autocrlf": "false",
    "core.symlinks": "true",
    "core.attributesFile": os.devnull,
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "submodule.recurse": "false",
    "lfs.skipDownloadErrors": "true",
    # The objects are borrowed, and nothing may outlive the copy.
    "gc.auto": "0",
    "maintenance.auto": "false",
}
# Where the objects and large files are that the checkout itself has not fetched.
BORROWED_SETTINGS = r"^(remote\..*\.(url|promisor|partialclonefilter)|filter\.lfs\..*|lfs\.(url|storage))$"
LFS_POINTER = b"version https://git-lfs.github.com/spec/"
SUBMODULE = re.compile(r"160000 (\w+) \d\t(.*)", re.DOTALL)


class Copy:
    """A checkout of one commit, apart from the repo.

    It borrows the repo's objects and refs, and none of its hooks, attributes or replaced commits.
    """

    def __init__(self, repo: str, commit: str, path: str, env: Mapping[str, str], seconds: int) -> None:
        self.repo, self.commit, self.path, self.env, self.seconds = repo, commit, path, env, seconds
        self.submodules: dict[str, Copy | None] = {}
        self._make_repo()
        self.check_out(commit)

    def check_out(self, commit: str) -> None:
        """Make the tracked files those of a commit."""
        self.fetch_what_is_missing(commit)
        for name in self.submodules:
            watchdog.remove_tree(os.path.join(self.path, name))
        checkout = ("checkout", "--quiet", "--force", "--detach", commit)
        result = git.attempt(self.path, *checkout, env=self.env, timeout=self.seconds)
        # It may exit with 0 though it has left files out.
        if result.returncode or self._paths("--deleted"):
            raise UnknownError(f"{commit[:9]} could not be checked out whole", processes.complaint(result))
        self.commit, self.submodules = commit, dict(self._copy_submodules())

    def git(self, *args: str, stdin: bytes = b"") -> str:
        return git.run(self.path, *args, env=self.env, stdin=stdin, timeout=self.seconds)

    def gaps(self) -> list[str]:
        """The submodules and large files whose content the copy lacks."""
        large = self._paths("--", ":(attr:filter=lfs)")
        found = [name for name in large if _is_pointer(os.path.join(self.path, name))]
        for name, inner in self.submodules.items():
            if inner:
                found += [f"{name}/{gap}" for gap in inner.gaps()]
            elif not files.list_names(os.path.join(self.path, name)):
                found.append(name)
        return found

    def _paths(self, *args: str) -> list[str]:
        return git.paths(self.path, "ls-files", *args, env={"GIT_LITERAL_PATHSPECS": "0"})

    def fetch_what_is_missing(self, commit: str) -> None:
        """A partial clone fetches for itself, since only it has the settings that reach its remote."""
        if not git.settings(self.repo, r"^(remote\..*\.promisor|extensions\.partialclone)$"):
            return
        nothing = git.run(self.repo, "hash-object", "-t", "tree", "--stdin")
        # Counting lines makes git ask for all the files at once.
        counting = ("diff-tree", "-r", "--shortstat", "--no-textconv", nothing, commit)
        if (result := git.attempt(self.repo, *counting, timeout=self.seconds)).returncode:
            raise UnknownError(
                f"this partial clone lacks files of {commit[:9]}, which cannot be fetched",
                processes.complaint(result),
            )

    def _make_repo(self) -> None:
        source, own = os.path.realpath(common_dir(str(git_dir(self.repo)))), f"{self.path}/.git"
        hashes = git.run(self.repo, "rev-parse", "--show-object-format")
        os.makedirs(self.path, exist_ok=True)
        start = ("init", "--quiet", "--template=", f"--object-format={hashes}")
        git.run(self.path, *start, env={**self.env, "GIT_DEFAULT_REF_FORMAT": "files"})
        files.write_atomic(f"{own}/objects/info/alternates", f"{source}/objects\n")
        if os.path.exists(f"{source}/shallow"):
            files.write_atomic(f"{own}/shallow", files.read_bytes(f"{source}/shallow"))
        kinds = ("refs/heads", "refs/remotes", "refs/tags")
        if refs := git.run(self.repo, "for-each-ref", "--format=%(objectname) %(refname)", *kinds):
            files.write_atomic(f"{own}/packed-refs", f"{refs}\n")
        # On no branch yet, so that the checkout starts from nothing.
        files.write_atomic(f"{own}/HEAD", f"ref: refs/heads/{os.urandom(8).hex()}\n")
        settings = dict(git.settings(self.repo, BORROWED_SETTINGS)) | SETTINGS
        settings["lfs.storage"] = os.path.join(source, settings.get("lfs.storage", "lfs"))
        for key, value in settings.items():
            self.git("config", "--", key, value)

    def _copy_submodules(self) -> Iterator[tuple[str, "Copy | None"]]:
        """Each one's path, with its copy if the checkout has its commit."""
        for match in filter(None, map(SUBMODULE.fullmatch, self._paths("--stage"))):
            commit, name = match.groups()
            source, path = (os.path.join(top, name) for top in (self.repo, self.path))
            if git_dir(source) and commit_of(source, commit):
                git.attempt(self.path, "submodule", "init", "--", name, env=self.env)
                yield name, Copy(source, commit, path, self.env, self.seconds)
            else:
                yield name, None


def _is_pointer(path: str) -> bool:
    try:
        return files.read_bytes(path, end=len(LFS_POINTER)) == LFS_POINTER
    except (FileNotFoundError, files.Unreadable):
        return False
