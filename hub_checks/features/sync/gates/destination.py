"""Whether a remote is this hub's own, and not public. Sync, refs/hub/* and the pre-push gate all ask here."""

import contextlib
import enum
import functools
import os
import re
import subprocess
from collections.abc import Iterator
from hashlib import sha256

from hub_checks.base import config, defaults, files, git, objects, processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import JUDGED_REMOTE
from hub_checks.base.schema import Struct
from hub_checks.base.scratch_objects import ScratchObjects, lines
from hub_checks.scanner.display import safe

from .outgoing import REPLACEABLE, RefUpdate

BRANCHES = "refs/heads/"
PROMPT_SECONDS = 120
HUB_ID = re.compile(r"""^id:[ \t]*["']?([\w-]+)""", re.MULTILINE)
BLOB_LINE = re.compile(r"^(\w+) blob (\d+)$", re.MULTILINE)
REMOTE_LINE = re.compile(r"^(.+?)\t(.+) \((fetch|push)\)(?: \[.*\])?$", re.MULTILINE)


class Unfit(HubError):
    """A remote to which nothing may be sent."""


class Foreign(Unfit):
    """An unfit remote from which nothing may be taken either."""


class Holds(enum.StrEnum):
    NOTHING = "has no notes yet"
    THIS_HUB = "holds this hub"
    # It has this hub's id: its history was rewritten from the root, or it began as a copy of the files.
    NEW_HISTORY = "shares no history with this hub"
    ANOTHER_REPO = "is another repo, which shares no history with this hub"
    ANOTHER_HUB = f"holds another hub (the id in its {config.FILE} differs)"
    LEFTOVERS = f"has no notes, but another clone has written to its {REPLACEABLE}*"


class Destination:
    """A remote by its name, or a bare URL. Its URLs are the ones that git uses, after any insteadOf."""

    def __init__(self, hub: Hub, name: str, seconds: float) -> None:
        self.hub, self.name, self.seconds = hub, name, seconds
        self.label = safe(name)

    def look(self, *accepted: Holds, url: str = "") -> dict[str, str]:
        """The remote's branches and refs/hub/*, if it holds this hub or one of `accepted`.

        `url` is a push URL.
        """
        place = url or self.name
        refs = self._list(place)
        holds = self._holds(place, refs)
        if holds == Holds.THIS_HUB or holds in accepted:
            return refs
        label = f"the push URL of {self.label}" if place != self.name else self.label
        if holds == Holds.NOTHING:
            raise UnknownError(
                f"{label} {holds}, so it is not known to be this hub's", next_step="run bin/sync --yes"
            )
        raise Foreign(f"{label} {holds}; point it at this hub's repo, or an empty one")

    def is_proved_by(self, tips: list[str]) -> bool:
        """Whether these tips of the remote's are already here, and show that it holds this hub."""
        if tips:
            with contextlib.suppress(UnknownError), self._scratch() as scratch:
                return _judge_branches(scratch, tips, self._own_id()) == Holds.THIS_HUB
        return False

    def check_push_urls(self, *accepted: Holds) -> None:
        """Look at each URL that a push goes to, unless it is the one that `look` reads."""
        urls = self._urls
        for url in urls["push"] - urls["fetch"]:
            try:
                self.look(*accepted, url=url)
            except Foreign as error:
                raise Unfit(str(error)) from None

    def check_private(self) -> str:
        """Raise Unfit if any of its URLs is public. Returns what to tell the user if that is unknown."""
        # Slow to load, and a sync seldom has anything to push.
        from hub_checks.adapters.forges.visibility import Visibility, by_its_forge, to_a_stranger

        used = set().union(*self._urls.values())
        written = {url for name, url in git.remote_urls(self.hub.root, True) if name == self.name}
        by_stranger = {url: to_a_stranger(self.hub.root, url) for url in used}
        by_forge = {url: by_its_forge(self.hub, url) for url in written or used}
        # An answer holds for the repo's other addresses on that server, which its forge may name otherwise.
        places = {host_and_path(url) for url, answer in by_stranger.items() if answer != Visibility.UNKNOWN}
        paths = {host_and_path(url)[1] for url, answer in by_forge.items() if answer != Visibility.UNKNOWN}
        is_unknown = any(place not in places and place[1] not in paths for place in map(host_and_path, used))
        mark = self.hub.records("public-remotes", _digest(*sorted(map(host_and_path, used))))
        if Visibility.PUBLIC in [*by_stranger.values(), *by_forge.values()]:
            files.touch(mark)
        elif not is_unknown:
            files.remove(mark)
        if os.path.exists(mark):
            was = " when it last answered" if is_unknown else ""
            raise Unfit(
                f"{self.label} is a public repo{was}", next_step="make it private, or point it at one that is"
            )
        if is_unknown:
            return f"could not tell whether {self.label} is public; check that its server asks for a login"
        return ""

    def just_checked(self) -> files.Lock:
        """The lock to hold while pushing right after `check_private`. The gate then does not ask again."""
        urls = sorted(set().union(*self._urls.values()))
        return self.hub.lock(f"not-public-{_digest(self.name, *urls)}")

    @functools.cached_property
    def _urls(self) -> dict[str, set[str]]:
        found = [url for url in _remote_urls(self.hub) if url.remote == self.name]
        return {
            use: {url.text for url in found if url.use == use} or {self.name} for use in ("fetch", "push")
        }

    def _list(self, place: str) -> dict[str, str]:
        patterns = (f"{BRANCHES}*", f"{REPLACEABLE}*")
        result = git.attempt(self.hub.root, "ls-remote", "--", place, *patterns, timeout=self.seconds)
        if result.returncode:
            raise UnknownError(safe(f"could not reach {self.label}: {processes.complaint(result)}"))
        rows = (line.partition("\t") for line in os.fsdecode(result.stdout).split("\n"))
        return {ref: oid for oid, _, ref in rows if ref.startswith((BRANCHES, REPLACEABLE))}

    def _holds(self, place: str, refs: dict[str, str]) -> Holds:
        """What the remote holds.

        Judged anew whenever a branch has moved there, since an address can come to mean another repo.
        """
        if not refs:
            return Holds.NOTHING
        branches = {ref: oid for ref, oid in refs.items() if ref.startswith(BRANCHES)}
        judged, own_id = branches or refs, self._own_id()
        stored = JUDGED_REMOTE.at(self.hub, _digest(place))
        key = _digest(judged, own_id, git.head(self.hub.root))
        if (known := stored.read_or_empty().get(key, "")) in Holds.__members__:
            return Holds[known]
        with self._scratch() as scratch:
            tips = self._fetch(scratch, place, judged)
            holds = _judge_branches(scratch, tips, own_id) if branches else self._judge_rest(scratch, tips)
        stored.write({key: holds.name})
        return holds

    def _own_id(self) -> str:
        values = config.load(self.hub).values
        return values.id if values else ""

    @contextlib.contextmanager
    def _scratch(self) -> Iterator[ScratchObjects]:
        with self.hub.lock("destination"):
            scratch = ScratchObjects(self.hub, "unchecked-objects", self.seconds)
            try:
                yield scratch
            finally:
                scratch.remove()

    def _fetch(self, scratch: ScratchObjects, place: str, refs: dict[str, str]) -> list[str]:
        here = objects.describe(self.hub.root, refs.values())
        missing = [ref for ref, oid in refs.items() if oid not in here]
        if missing and (result := scratch.fetch(place, missing)).returncode:
            raise UnknownError(safe(f"could not fetch from {self.label}: {processes.complaint(result)}"))
        return list(set(refs.values()))

    def _judge_rest(self, scratch: ScratchObjects, tips: list[str]) -> Holds:
        """What a remote with no branch holds. Only refs whose message has our id are harmless."""
        messages = scratch.run("log", "--no-walk", "--format=%s", "--stdin", stdin=lines(tips)).split("\n")
        is_own = all(message.startswith(self.hub.clone_id()) for message in messages)
        return Holds.NOTHING if is_own else Holds.LEFTOVERS


def check_push(hub: Hub, url: str, updates: list[RefUpdate]) -> None:
    """The pre-push gate: raise unless `url` is this hub's or empty, and not public."""
    name = next(
        (found.remote for found in _remote_urls(hub) if (found.text, found.use) == (url, "push")), url
    )
    destination = Destination(hub, name, defaults.SYNC_SECONDS)
    replaced = [update.old for update in updates if update.old]
    try:
        if not destination.is_proved_by(replaced):
            destination.look(Holds.NOTHING, url=url)
    except UnknownError:
        # This push may run on a password that the user has typed, which `look` cannot ask for.
        tips = replaced or _tips_with_prompt(hub, url)
        if tips is None or (tips and not any(git.ask(hub.root, "merge-base", "HEAD", tip) for tip in tips)):
            raise
    if any(update.new for update in updates) and not files.is_locked(destination.just_checked().path):
        destination.check_private()


def _tips_with_prompt(hub: Hub, url: str) -> list[str] | None:
    """List a remote on the user's terminal, where git may ask for a login as it did for the push."""
    try:
        argv = ["git", "-C", hub.root, "ls-remote", "--", url]
        listing = subprocess.run(argv, capture_output=True, check=True, timeout=PROMPT_SECONDS).stdout
    except subprocess.SubprocessError:
        return None
    return [line.split()[0].decode() for line in listing.splitlines()]


class _Url(Struct):
    remote: str
    text: str
    use: str


def _remote_urls(hub: Hub) -> list[_Url]:
    return [_Url(*found) for found in REMOTE_LINE.findall(git.run(hub.root, "remote", "--verbose"))]


def _judge_branches(scratch: ScratchObjects, tips: list[str], own_id: str) -> Holds:
    """What these branches hold.

    Two hubs can share a history, when one began as a clone of the other, so the ids count first.
    """
    listing = scratch.run("cat-file", "--batch-check", stdin=lines(f"{tip}:{config.FILE}" for tip in tips))
    blobs = {oid for oid, size in BLOB_LINE.findall(listing) if int(size) <= config.MAX_BYTES}
    ids = set(HUB_ID.findall(scratch.run("cat-file", "--batch", stdin=lines(blobs))))
    if own_id and ids - {own_id}:
        return Holds.ANOTHER_HUB
    shared = scratch.attempt("merge-base", "HEAD", *tips)
    if shared.returncode > 1:
        raise UnknownError(
            f"the remote's history could not be read: {processes.complaint(shared)}", next_step="try again"
        )
    if shared.returncode == 0:
        return Holds.THIS_HUB
    return Holds.NEW_HISTORY if own_id in ids else Holds.ANOTHER_REPO


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]
