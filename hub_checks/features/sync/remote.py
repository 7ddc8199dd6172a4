"""The branch's remote. Nothing here prompts, forces, or waits beyond its time limit."""

import contextlib

from hub_checks.base import config, defaults, git, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct

from . import push_result, repo_state
from .gates.destination import BRANCHES, Destination, Holds, Unfit


class Refused(HubError):
    """Sync will not do this until someone changes something."""


class Rejected(HubError):
    """Another clone pushed first."""


class Remote(Struct):
    hub: Hub
    name: str
    branch: str
    local_branch: str
    urls: list[str]
    is_upstream: bool
    # After a push: what to tell the user if it is unknown whether the remote is public.
    doubt: str = ""

    def tips(self) -> dict[str, str]:
        """Each of the remote's branches, as of the last fetch or push."""
        form = "--format=%(if)%(symref)%(then)%(else)%(refname) %(objectname)%(end)"
        words = git.run(self.hub.root, "for-each-ref", form, self._prefix()).split()
        return {
            ref.removeprefix(self._prefix()): oid for ref, oid in zip(words[::2], words[1::2], strict=True)
        }

    def tip(self) -> str | None:
        return self.tips().get(self.branch)

    def side_branch(self, tips: dict[str, str]) -> str | None:
        """What to tell the user when the other clones follow another branch than this one."""
        if not tips.keys() - {self.branch}:
            return None
        default = git.ask(self.hub.root, "symbolic-ref", "--quiet", f"{self._prefix()}HEAD") or "main"
        shared = default.removeprefix(self._prefix())
        if shared == self.branch or shared not in tips:
            return None
        return (
            f"this clone syncs the branch {self.branch}, and other clones {shared}; merge it and switch back"
        )

    def _prefix(self) -> str:
        return f"refs/remotes/{self.name}/"

    def fetch(self) -> dict[str, str]:
        """Update the tracking refs, and return their `tips`. Nothing is taken from another hub's remote."""
        try:
            refs = self._destination().look(Holds.NOTHING, Holds.NEW_HISTORY)
        except Unfit as error:
            raise Refused(str(error)) from None
        branches = {ref.removeprefix(BRANCHES): oid for ref, oid in refs.items() if ref.startswith(BRANCHES)}
        if branches == self.tips():
            return branches
        options = (
            "--quiet",
            "--prune",
            "--no-prune-tags",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
        )
        refspec = f"+refs/heads/*:{self._prefix()}*"
        result = git.attempt(
            self.hub.root, "fetch", *options, "--", self.name, refspec, timeout=self._seconds()
        )
        if result.returncode:
            raise HubError(f"could not fetch from {self.name}: {processes.complaint(result)}")
        return self.tips()

    def push(self, commit: str) -> None:
        """Push after a `fetch`, which has checked whose the remote is."""
        try:
            destination = self._destination()
            destination.check_push_urls(Holds.NOTHING)
            self.doubt = destination.check_private()
        except Unfit as error:
            raise Refused(str(error)) from None
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        refspec = f"{commit}:refs/heads/{self.branch}"
        # The user's own pre-push hook runs under this too, and may rely on pathspec globs.
        env, seconds = {"GIT_LITERAL_PATHSPECS": "0"}, 4 * self._seconds()
        with destination.just_checked():
            result = git.attempt(
                self.hub.root, "push", *options, "--", self.name, refspec, env=env, timeout=seconds
            )
        if result.returncode:
            before = self.tip()
            # The push's own reason matters more than that of a fetch that fails too.
            with contextlib.suppress(HubError):
                self.fetch()
            message = f"could not push to {self.name}: {push_result.reason(result)}"
            if self.tip() != before or push_result.is_locked(result):
                raise Rejected(message)
            raise HubError(message)

    def make_upstream(self) -> None:
        if not self.is_upstream:
            git.run(self.hub.root, "config", f"branch.{self.local_branch}.remote", self.name)
            git.run(self.hub.root, "config", f"branch.{self.local_branch}.merge", f"refs/heads/{self.branch}")

    def _destination(self) -> Destination:
        return Destination(self.hub, self.name, self._seconds())

    def _seconds(self) -> int:
        values = config.load(self.hub).values
        return values.sync.timeout if values else defaults.SYNC_SECONDS


def find(hub: Hub) -> Remote | None:
    """The branch's upstream, else origin, else the only remote."""
    local = repo_state.branch_name(hub)
    rows = git.settings(hub.root, r"^(branch\..*\.(remote|merge)|remote\..*\.(push)?url)$")
    settings = dict(rows)
    remotes = [
        (key.removeprefix("remote.").rpartition(".")[0], url)
        for key, url in rows
        if key.startswith("remote.")
    ]
    names = list(dict(remotes))
    upstream, merge = settings.get(f"branch.{local}.remote"), settings.get(f"branch.{local}.merge", "")
    name = next(
        (name for name in (upstream, "origin") if name in names), names[0] if len(names) == 1 else None
    )
    if name is None and names:
        raise Refused(
            "there are several remotes and no origin", next_step=f"choose with: git push -u REMOTE {local}"
        )
    if name is None:
        return None
    is_upstream = name == upstream and merge.startswith("refs/heads/")
    urls = [url for remote, url in remotes if remote == name]
    return Remote(
        hub, name, merge.removeprefix("refs/heads/") if is_upstream else local, local, urls, is_upstream
    )
