"""Which pull requests concern this account, and whether GitHub's search can be believed."""

import time
from typing import NamedTuple

from hub_checks.base.clock import second_of

from . import names
from .api import PAGE_INFO, Api, Json, after, error_at, has_more, is_missing, shaped
from .names import Ref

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


def search(api: Api, owners: list[str]) -> Found:
    mine = _mine(api, owners)
    # One search for each owner, since GitHub's two search syntaxes differ on whether several mean "or".
    results = _search(
        api, [Search(role, owner) for role in ROLES for owner in dict.fromkeys([api.me, *owners])]
    )
    by_role: dict[str, list[str]] = {role: [] for role in ROLES}
    for asked, ids in results.items():
        by_role[asked.role] += ids
    # GraphQL has no flag for a search that timed out, but it does list my own without the index.
    indexed_by = second_of(time.time() - INDEX_SECONDS)
    for pull in mine:
        if pull["updatedAt"] < indexed_by and pull["id"] not in by_role["author"]:
            why = f"GitHub's search is incomplete: it lacks {pull['url']}; try again later"
            api.miss(names.parse(pull["url"]).owner, why)
    return Found([pull["id"] for pull in mine], by_role["review-requested"], by_role["reviewed-by"])


def mine(api: Api, owners: list[str]) -> list[str]:
    return [pull["id"] for pull in _mine(api, owners)]


def ids_of(api: Api, refs: list[Ref]) -> dict[Ref, str]:
    """The node id of each that could be asked about. It is empty for one that does not exist."""
    if not refs:
        return {}
    data, errors = api.query_parts(" ".join(f"p{at}: {ref.field('id')}" for at, ref in enumerate(refs)))
    ids = {}
    for at, ref in enumerate(refs):
        if (error := error_at(errors, f"p{at}")) and not is_missing(error):
            api.miss(str(ref), f"{ref}: {error.get('message')}")
        else:
            ids[ref] = ((data.get(f"p{at}") or {}).get("pullRequest") or {}).get("id", "")
    return ids


def _mine(api: Api, owners: list[str]) -> list[Json]:
    """My open pull requests with those owners. GitHub lists them for every owner, other clients included."""
    lookups = " ".join(
        f'o{at}: repositoryOwner(login: "{owner}") {{ id }}' for at, owner in enumerate(owners)
    )
    nodes = "nodes { id url updatedAt repository { isArchived } }"
    found: list[Json] = []
    page, is_any_refused = None, False
    while page is None or has_more(page):
        listing = f"pullRequests(states: OPEN, first: 100{after(page)}) {{ {PAGE_INFO} {nodes} }}"
        data, errors = api.query_parts(f"{lookups} viewer {{ {listing} }}")
        for at, owner in enumerate(owners):
            if error := error_at(errors, f"o{at}"):
                api.miss(owner, f"{owner}: {error.get('message')}")
            elif not data.get(f"o{at}"):
                # A search of a misspelt owner would look like a quiet one.
                api.miss(owner, f"GitHub knows no {owner}; correct github.owners in hub.yml")
        page = shaped((data.get("viewer") or {}).get("pullRequests"), Json)
        for at, pull in enumerate(shaped(page.get("nodes"), list[Json | None])):
            error = error_at(errors, "viewer", "pullRequests", "nodes", at)
            if pull and not error:
                found.append(pull)
            elif error and error.get("type") == "FORBIDDEN":
                is_any_refused = True
            else:
                api.miss("", f"one of your pull requests: {(error or {}).get('message', 'no answer')}")
    if is_any_refused:
        _ask_who_refuses(api, owners)
    return [
        pull
        for pull in found
        if names.parse(pull["url"]).owner in (api.me, *owners) and not pull["repository"]["isArchived"]
    ]


def _ask_who_refuses(api: Api, owners: list[str]) -> None:
    """A refused pull request does not say whose it is, and a search leaves it out in silence."""
    for owner in owners:
        reply = api.request(f"orgs/{owner}")
        # A user is not found among the organizations.
        if reply.status not in (200, 404):
            api.miss(owner, f"{owner}: {reply.problem()}; run: gh auth refresh")


def _search(api: Api, searches: list[Search]) -> dict[Search, list[str]]:
    ids: dict[Search, dict[str, None]] = {asked: {} for asked in searches}
    unfinished: dict[Search, Json | None] = dict.fromkeys(searches)
    while batch := list(unfinished):
        fields = (
            f"s{at}: {_field(asked.query(api.me), unfinished[asked])}" for at, asked in enumerate(batch)
        )
        data, errors = api.query_parts(" ".join(fields))
        for at, asked in enumerate(batch):
            del unfinished[asked]
            if error := error_at(errors, f"s{at}"):
                api.miss(asked.owner, f"{asked.owner}: {error.get('message')}")
                if not data.get(f"s{at}"):
                    continue
            page = shaped(data.get(f"s{at}"), Json)
            if (count := page["issueCount"]) > MOST_RESULTS:
                why = f"{count} pull requests match {asked.query(api.me)}, and GitHub gives only 1,000"
                api.miss(asked.owner, why)
                continue
            pulls = shaped(page.get("nodes"), list[Json | None])
            ids[asked] |= dict.fromkeys(pull["id"] for pull in pulls if pull)
            if has_more(page):
                unfinished[asked] = page
            elif len(ids[asked]) < count:
                api.miss(
                    asked.owner, f"GitHub's search gave {len(ids[asked])} of {count} results; try again later"
                )
    return {asked: list(found) for asked, found in ids.items()}


def _field(query: str, page: Json | None) -> str:
    selection = f"issueCount {PAGE_INFO} nodes {{ ... on PullRequest {{ id }} }}"
    return (
        f'search(type: ISSUE, query: "{query} sort:created-asc", first: 100{after(page)}) {{ {selection} }}'
    )
