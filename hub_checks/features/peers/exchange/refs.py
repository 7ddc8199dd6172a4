"""refs/hub/* on the hub's remote. Each is one commit with no parent, replaced with a lease.

Their objects go to a scratch folder, so that the hub's own repo does not fill up with them.
"""

import contextlib
import random
import time
from collections.abc import Callable
from typing import TypeVar

from hub_checks.base import processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records import wire
from hub_checks.base.scratch_objects import ScratchObjects, lines
from hub_checks.features.sync import push_result, remote
from hub_checks.features.sync.gates.destination import BRANCHES, Destination
from hub_checks.features.sync.gates.outgoing import REPLACEABLE
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import safe
from hub_checks.scanner.records import scan_json

FILE = "hub.json"
MAX_BYTES = 1_000_000
ATTEMPTS = 12
Result = TypeVar("Result")


class Moved(HubError):
    """Another clone replaced the ref first."""


class Declined(UnknownError):
    """The remote does not let this clone write to refs/hub/*."""


class Refs:
    """Use it under the exchange's lock. Names are given without refs/hub/."""

    def __init__(self, hub: Hub, seconds: float) -> None:
        target = remote.find(hub)
        if target is None:
            raise UnknownError("the hub has no remote")
        self.hub, self.target = hub, target
        self.destination = Destination(hub, target.name, seconds)
        self.scratch = ScratchObjects(hub, "exchange-objects", seconds)
        # The tip of the branch that this clone syncs, as of the last `tips`.
        self.branch_tip: str | None = None

    def tips(self) -> dict[str, str]:
        """List the refs, which comes before any other call. Raises unless the remote is this hub's."""
        refs = self.destination.look()
        self.branch_tip = refs.get(BRANCHES + self.target.branch)
        return {
            ref.removeprefix(REPLACEABLE): oid for ref, oid in refs.items() if ref.startswith(REPLACEABLE)
        }

    def read(self, tips: dict[str, str]) -> dict[str, bytes]:
        """Each ref's content, empty if too big or absent. One replaced since it was listed is left out."""
        if not tips:
            return {}
        self.fetch([REPLACEABLE + name for name in tips])
        wanted = [name for oid in tips.values() for name in (oid, f"{oid}:{FILE}")]
        sizes = self.scratch.run("cat-file", "--batch-check=%(objectsize)", stdin=lines(wanted)).split("\n")
        return {
            name: self.scratch.attempt("cat-file", "blob", f"{oid}:{FILE}").stdout
            if file_size.isdecimal() and int(file_size) <= MAX_BYTES
            else b""
            for (name, oid), tip_size, file_size in zip(tips.items(), sizes[::2], sizes[1::2], strict=True)
            if tip_size.isdecimal()
        }

    def fetch(self, refs: list[str]) -> None:
        """Fetch refs, given by their full names, into the scratch folder."""
        if (result := self.scratch.fetch(self.target.name, refs)).returncode:
            raise UnknownError(
                safe(f"could not fetch from {self.target.name}: {processes.complaint(result)}")
            )

    def read_one(self, name: str, tip: str) -> bytes:
        if (data := self.read({name: tip}).get(name)) is None:
            raise Moved(name)
        return data

    def insist(self, name: str, tips: dict[str, str], change: Callable[[str | None], Result]) -> Result:
        """Call `change` with the ref's tip, and again each time that another clone gets in first."""
        for attempt in range(1, ATTEMPTS + 1):
            with contextlib.suppress(Moved):
                return change(tips.get(name))
            time.sleep(random.uniform(0, 0.05 * attempt))
            tips = self.tips()
        raise UnknownError(f"other clones keep changing {REPLACEABLE}{name}", next_step="try again")

    def replace(self, name: str, old: str | None, data: bytes | None) -> str | None:
        """Replace the ref, or with None delete it. Returns the new commit."""
        self.destination.check_push_urls()
        if data is not None:
            self.destination.check_private()
        new, ref = None if data is None else self._commit(data), REPLACEABLE + name
        # The gate has just run, and the user's own pre-push hook is meant for their branches.
        options = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--no-signed")
        lease = f"--force-with-lease={ref}:{old or ''}"
        result = self.scratch.attempt("push", *options, lease, "--", self.target.name, f"{new or ''}:{ref}")
        if result.returncode and (now := self.tips().get(name)) != new:
            if now != old or push_result.is_locked(result):
                raise Moved(f"{ref} keeps changing")
            kind = Declined if push_result.is_declined(result) else UnknownError
            raise kind(f"could not push {ref}: {push_result.reason(result)}")
        return new

    def _commit(self, data: bytes) -> str:
        if found := scan_json(data, AllowList(self.hub)):
            raise HubError(f"what this clone would tell the others holds a secret ({found[0].rule})")
        if len(data) > MAX_BYTES:
            raise HubError("there are too many claims to share", next_step="release some")
        blob = self.scratch.run("hash-object", "-w", "--stdin", stdin=data)
        tree = self.scratch.run("mktree", stdin=f"100644 blob {blob}\t{FILE}\n".encode())
        # Two clones that write the same content in one second must still not make the same commit.
        message = f"{self.hub.clone_id()} {time.time_ns()}"
        return self.scratch.run("commit-tree", "--no-gpg-sign", "-m", message, tree)


def may_leave(hub: Hub, value: object) -> bool:
    return not scan_json(wire.encode(value), AllowList(hub))
