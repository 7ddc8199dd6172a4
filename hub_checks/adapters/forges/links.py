"""Links to pull requests and issues, also on forges that the hub cannot ask."""

import re
from typing import NamedTuple

# What comes before the number on GitHub; then on Gitea, GitLab, Bitbucket, Azure and Gerrit.
LINK = re.compile(
    r"(?:https?://|(?<![\w.@/-]))(?:www\.)?([\w-]++(?:\.[\w-]++)*+(?::[0-9]+)?)/([\w.%~/-]{1,300}?)"
    r"/(pull|pulls|(?:-/)?merge_requests|pull-requests|pullrequest|\+)/([0-9]{1,9})",
    re.I,
)
ISSUE = re.compile(
    r"https?://(?:www\.)?([\w.-]+(?::[0-9]+)?)/([\w.%~/-]{1,300}?)"
    r"/((?:-/)?issues|-/work_items)/([0-9]{1,9})(?:[/?#]\S*)?",
    re.I,
)


class PullLink(NamedTuple):
    """A link to a pull request or an issue on any forge, in lower case, since forges ignore case."""

    host: str
    repo: str
    route: str
    number: int

    def __str__(self) -> str:
        return f"https://{self.host}/{self.repo}/{self.route}/{self.number}"


def parse(text: str) -> PullLink | None:
    """Read a text that is one link, to a pull request or to a part of one."""
    found = LINK.match(text) if text.startswith(("https://", "http://")) else None
    return _link(found) if found and re.fullmatch(r"(?:[/?#]\S*)?", text[found.end() :]) else None


def parse_issue(text: str) -> PullLink | None:
    """Read a text that is one link, to an issue or to a part of one."""
    found = ISSUE.fullmatch(text)
    return _link(found) if found else None


def find(text: str) -> list[PullLink]:
    """The links in a text, each once. As in a chat, a name with a dot needs no https:// to be one."""
    links = (_link(found) for found in LINK.finditer(text) if "." in found[1] or "://" in found[0])
    return list(dict.fromkeys(links))


def _link(found: re.Match[str]) -> PullLink:
    return PullLink(found[1].lower(), found[2].lower(), found[3].lower(), int(found[4]))
