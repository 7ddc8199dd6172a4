"""The forges that the desk follows. A repo on any but the first is named after it, as in gitlab:acme/api."""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from hub_checks.adapters import forges
from hub_checks.adapters.forges.gaps import Blocked, Gaps, as_far_as
from hub_checks.adapters.forges.protocol import Connection, Forge, Settings
from hub_checks.adapters.forges.values import Diff, LineComment, PullRequest, Ref, Survey
from hub_checks.base import config, venv
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

Found = TypeVar("Found")


class Source(NamedTuple):
    forge: Forge
    settings: Settings
    prefix: str

    def connect(self, hub: Hub) -> "DeskConnection":
        return DeskConnection(self.forge.connect(hub), self.prefix)

    def holds(self, name: str) -> bool:
        """Whether a repo or a pull request of that name is on this forge."""
        return split(name)[0] == self.prefix


def followed(hub: Hub) -> list[Source]:
    values = config.require(hub)
    venv.load(hub)
    return [
        Source(forges.named(name), forges.FORGES[name](values), f"{name}:" if at else "")
        for at, name in enumerate(forges.followed(values))
    ]


def of(hub: Hub, ref: Ref) -> Source:
    if found := next((source for source in followed(hub) if source.holds(ref.repo)), None):
        return found
    setting = f"{split(ref.repo)[0][:-1]}.owners in {config.FILE}"
    raise HubError(f"the desk does not follow the forge of {ref}", next_step=f"see {setting}")


def gather(among: list[Source], task: Callable[[Source], list[Found]]) -> list[Found]:
    """Do a task on each forge. One that is blocked holds up no other: Incomplete then carries the rest."""
    if len(among) == 1:
        return task(among[0])
    found, gaps = [], Gaps()
    for source in among:
        try:
            part, incomplete = as_far_as(functools.partial(task, source))
        except Blocked as error:
            gaps.add("", f"{source.forge.title}: {error.why}")
            continue
        found += part
        gaps.missed += incomplete.gaps if incomplete else []
    return gaps.whole(found)


def split(name: str) -> tuple[str, str]:
    """A name's prefix, if it has one, and the rest."""
    forge, colon, rest = name.partition(":")
    return (f"{forge}:", rest) if colon and forge in forges.FORGES else ("", name)


class DeskConnection:
    """The part of `Connection` that the desk uses, with the desk's names."""

    def __init__(self, inner: Connection, prefix: str) -> None:
        self._inner, self._prefix, self.gaps, self.resolve = inner, prefix, inner.gaps, inner.resolve

    @property
    def me(self) -> str:
        return self._inner.me

    def find(self, ref: Ref, with_talk: bool = False) -> PullRequest | None:
        pull = self._inner.find(bare(ref), with_talk)
        return pull and self._pull(pull)

    def mine(self, owners: list[str]) -> list[PullRequest]:
        return list(map(self._pull, self._inner.mine(owners)))

    def survey(self, owners: list[str], named: list[Ref]) -> Survey:
        found = self._inner.survey(owners, list(map(bare, named)))
        return Survey(
            mine=list(map(self._pull, found.mine)),
            others=list(map(self._pull, found.others)),
            requested=set(map(self._ref, found.requested)),
            named={self._ref(ref): pull and self._pull(pull) for ref, pull in found.named.items()},
        )

    def changes(self, pull: PullRequest) -> Diff:
        return self._inner.changes(dataclasses.replace(pull, ref=bare(pull.ref)))

    def changes_since(self, pull: PullRequest, commit: str) -> Diff | None:
        return self._inner.changes_since(dataclasses.replace(pull, ref=bare(pull.ref)), commit)

    def post_review(self, ref: Ref, head: str, body: str, comments: list[LineComment]) -> str:
        return self._inner.post_review(bare(ref), head, body, comments)

    def _ref(self, ref: Ref) -> Ref:
        return ref._replace(repo=self._prefix + ref.repo)

    def _pull(self, pull: PullRequest) -> PullRequest:
        return dataclasses.replace(pull, ref=self._ref(pull.ref))


def bare(ref: Ref) -> Ref:
    """As its forge calls it."""
    return ref._replace(repo=split(ref.repo)[1])
