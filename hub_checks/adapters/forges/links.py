"""Links to pull requests, also on forges that the hub cannot ask."""

import re
from typing import NamedTuple

# What comes before the number on GitHub; then on Gitea, GitLab, Bitbucket, Azure and Gerrit.
LINK = re.compile(
    r"(?:https?://|(?<![\w.@/-]))(?:www\.)?([\w-]++(?:\.[\w-]++)*+(?::[0-9]+)?)/([\w.%~/-]{1,300}?)"
    r"/(pull|pulls|(?:-/)?merge_requests|pull-requests|pullrequest|\+)/([0-9]{1,9})",
    re.I,
)


class PullLink(NamedTuple):
    """A link to a pull request on any forge, in lower case, since forges ignore case."""

    host: str
    repo: str
    route: str
    number: int

    def __str__(self) -> str:
        return f"https://{self.host}/{self.repo}/{self.route}/{self.number}"


def find(text: str) -> list[PullLink]:
    """Each once, in order. As in a chat, a name with a dot needs no https:// to be a link."""
    links = (
        PullLink(found[1].lower(), found[2].lower(), found[3].lower(), int(found[4]))
        for found in LINK.finditer(text)
        if "." in found[1] or "://" in found[0]
    )
    return list(dict.fromkeys(links))
