"""How a pull request is named, and whose are the hub's business."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from hub_checks.base import config
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

OWNER = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}"
REPO = rf"{OWNER}/(?!\.\.?(?:[#/]|\Z))[A-Za-z0-9_.-]{{1,100}}"
NUMBER = r"[1-9][0-9]{0,8}"
FORMS = (rf"({REPO})#({NUMBER})", rf"https://[\w.:-]+/({REPO})/pull/({NUMBER})(?:[/?#]\S*)?")


class Ref(NamedTuple):
    """A pull request's repo and number, in lower case, since GitHub ignores case."""

    repo: str
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def owner(self) -> str:
        return self.repo.partition("/")[0]

    def field(self, selection: str) -> str:
        owner, name = self.repo.split("/")
        pull = f"pullRequest(number: {self.number}) {{ {selection} }}"
        return f'repository(owner: "{owner}", name: "{name}") {{ {pull} }}'


def parse(text: str) -> Ref:
    for form in FORMS:
        if match := re.fullmatch(form, text):
            return Ref(match[1].lower(), int(match[2]))
    raise UsageError(f"{one_line(text, 80)!r} names no pull request; write OWNER/REPO#NUMBER, or its link")


def listed_owners(hub: Hub) -> list[str]:
    owners = config.require(hub).github.owners
    if not owners:
        raise HubError("the GitHub desk is off; list users or organizations under github.owners in hub.yml")
    if wrong := [each for each in owners if not re.fullmatch(OWNER, each)]:
        raise HubError(f"github.owners in hub.yml holds {one_line(wrong[0], 80)!r}, which is no login")
    return [each.lower() for each in owners]


def require_same_server(typed: str, url: str) -> None:
    """A link was typed, and the desk's server has a pull request of the same name at `url`."""
    wanted, asked = ((urlsplit(link).hostname or "").removeprefix("www.") for link in (typed, url))
    if wanted and wanted != asked:
        raise HubError(f"{typed} is on {wanted}, but the desk works on {asked}; see env.GH_HOST in hub.yml")


def require_listed(hub: Hub, ref: Ref, me: str) -> None:
    """Raise unless the repo is the user's own or a listed owner's.

    Nothing is written outside the hub's own work.
    """
    if ref.owner not in (me, *listed_owners(hub)):
        raise HubError(f"{ref.owner} is not among github.owners in hub.yml")
