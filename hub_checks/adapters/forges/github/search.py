"""Which pull requests concern this account, and whether GitHub's search can be believed."""

import json
import time
from typing import NamedTuple
from urllib.parse import urlsplit

from hub_checks.base.clock import second_of

from ..values import Ref
from .api import PAGE_INFO, Api, Node, Page, pull_field, shaped

MOST_RESULTS = 1000
# How far the search index may lag before a missing pull request means that it is broken.
INDEX_SECONDS = 900
ROLES = ("author", "review-requested", "reviewed-by")


class Search(NamedTuple):
    role: str
    owner: str

    def query(self, me: str) -> str:
        return f"is:pr is:open archived:false {self.role}:{me} user:{self.owner}"


class Found(NamedTuple):
    """Node ids."""

    mine: list[str]
    requested: list[str]
    reviewed: list[str]


class _Hit(Node):
    id: str


class _Repository(Node):
    is_archived: bool


class Listed(Node):
    id: str
    url: str
    updated_at: str
    repository: _Repository

    @property
    def owner(self) -> str:
        return urlsplit(self.url).path.lstrip("/").partition("/")[0].lower()


def concerning(api: Api, owners: list[str]) -> Found:
    own = mine(api, owners)
    # One search for each owner, since GitHub's two search syntaxes differ on whether several mean "or".
    searches = [Search(role, owner) for role in ROLES for owner in dict.fromkeys([api.me, *owners])]
    by_role: dict[str, list[str]] = {role: [] for role in ROLES}
    for asked, ids in _results(api, searches).items():
        by_role[asked.role] += ids
    # GraphQL has no flag for a search that timed out, but it does list my own without the index.
    indexed_by = second_of(time.time() - INDEX_SECONDS)
    for pull in own:
        if pull.updated_at < indexed_by and pull.id not in by_role["author"]:
            api.gaps.add(pull.owner, f"GitHub's search is incomplete: it lacks {pull.url}; try again later")
    return Found([pull.id for pull in own], by_role["review-requested"], by_role["reviewed-by"])


def ids_of(api: Api, refs: list[Ref]) -> dict[Ref, str]:
    """The node id of each that could be asked about. It is empty for one that does not exist."""
    if not refs:
        return {}
    answer = api.query_parts(" ".join(f"p{at}: {pull_field(ref, 'id')}" for at, ref in enumerate(refs)))
    ids = {}
    for at, ref in enumerate(refs):
        if (error := answer.error_at(f"p{at}")) and not error.is_missing:
            api.gaps.add(str(ref), f"{ref}: {error.message}")
        else:
            ids[ref] = shaped(answer.at(f"p{at}", "pullRequest", "id") or "", str)
    return ids


def mine(api: Api, owners: list[str]) -> list[Listed]:
    """My open pull requests with those owners. GitHub lists them for every owner, other clients included."""
    lookups = " ".join(
        f"o{at}: repositoryOwner(login: {json.dumps(owner)}) {{ id }}" for at, owner in enumerate(owners)
    )
    nodes = "nodes { id url updatedAt repository { isArchived } }"
    found: list[Listed] = []
    after, has_more, is_any_refused = "", True, False
    while has_more:
        listing = f"pullRequests(states: OPEN, first: 100{after}) {{ {PAGE_INFO} {nodes} }}"
        answer = api.query_parts(f"{lookups} viewer {{ {listing} }}")
        for at, owner in enumerate(owners):
            if error := answer.error_at(f"o{at}"):
                api.gaps.add(owner, f"{owner}: {error.message}")
            elif not answer.at(f"o{at}"):
                # A search of a misspelt owner would look like a quiet one.
                api.gaps.add(owner, f"GitHub knows no {owner}; correct github.owners in hub.yml")
        page = shaped(answer.at("viewer", "pullRequests"), Page[object])
        for at, pull in enumerate(page.nodes):
            error = answer.error_at("viewer", "pullRequests", "nodes", at)
            if pull and not error:
                found.append(shaped(pull, Listed))
            elif error and error.type == "FORBIDDEN":
                is_any_refused = True
            else:
                api.gaps.add("", f"one of your pull requests: {error.message if error else 'no answer'}")
        after, has_more = page.after, page.has_more
    if is_any_refused:
        _ask_who_refuses(api, owners)
    return [pull for pull in found if pull.owner in (api.me, *owners) and not pull.repository.is_archived]


def _ask_who_refuses(api: Api, owners: list[str]) -> None:
    """Note each owner that refuses the login. A refused pull request does not say whose it is."""
    for owner in owners:
        reply = api.request(f"orgs/{owner}")
        # A user is not found among the organizations.
        if reply.status not in (200, 404):
            api.gaps.add(owner, f"{owner}: {reply.problem()}; run: gh auth refresh")


def _results(api: Api, searches: list[Search]) -> dict[Search, list[str]]:
    ids: dict[Search, dict[str, None]] = {asked: {} for asked in searches}
    # With the argument that asks for its next page.
    unfinished = dict.fromkeys(searches, "")
    while batch := list(unfinished):
        fields = (
            f"s{at}: {_field(asked.query(api.me), unfinished[asked])}" for at, asked in enumerate(batch)
        )
        answer = api.query_parts(" ".join(fields))
        for at, asked in enumerate(batch):
            del unfinished[asked]
            if error := answer.error_at(f"s{at}"):
                api.gaps.add(asked.owner, f"{asked.owner}: {error.message}")
                if not answer.at(f"s{at}"):
                    continue
            if (count := shaped(answer.at(f"s{at}", "issueCount"), int)) > MOST_RESULTS:
                why = f"{count} pull requests match {asked.query(api.me)}, and GitHub gives only 1,000"
                api.gaps.add(asked.owner, why)
                continue
            page = shaped(answer.at(f"s{at}"), Page[object])
            ids[asked] |= dict.fromkeys(shaped(hit, _Hit).id for hit in page.nodes if hit)
            if page.has_more:
                unfinished[asked] = page.after
            elif len(ids[asked]) < count:
                why = f"GitHub's search gave {len(ids[asked])} of {count} results; try again later"
                api.gaps.add(asked.owner, why)
    return {asked: list(found) for asked, found in ids.items()}


def _field(query: str, after: str) -> str:
    selection = f"issueCount {PAGE_INFO} nodes {{ ... on PullRequest {{ id }} }}"
    text = json.dumps(f"{query} sort:created-asc")
    return f"search(type: ISSUE, query: {text}, first: 100{after}) {{ {selection} }}"
