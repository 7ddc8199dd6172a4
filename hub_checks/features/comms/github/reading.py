"""Reading whole pull requests, every page of every list, in few requests."""

import json
from collections.abc import Iterator
from typing import Any

from hub_checks.base.errors import HubError

from .api import PAGE_INFO, Api, Blocked, Json, after, error_at, has_more, is_missing, shaped
from .names import Ref
from .pulls import Pull

# GitHub charges for the size of the pages asked for, and ends a request after 10 seconds.
FIRST_PAGE, BATCH, BATCH_WITH_TALK = 30, 50, 25
AUTHOR = "author { kind: __typename login }"
WRITTEN = f"id url body {AUTHOR}"
REVIEWER = "... on User { login } ... on Bot { login } ... on Team { combinedSlug }"


def _list(name: str, selection: str, paging: str = f"first: {FIRST_PAGE}") -> str:
    return f"{name}({paging}) {{ {PAGE_INFO} nodes {{ {selection} }} }}"


IN_THREAD = f"{WRITTEN} state at: publishedAt"
LISTS = {
    "PullRequest": {
        "reviewRequests": f"requestedReviewer {{ {REVIEWER} }}",
        "reviews": f"{WRITTEN} state at: submittedAt commit {{ oid }} "
        "opening: comments(first: 1) { nodes { replyTo { id } } }",
        "comments": f"{WRITTEN} at: createdAt",
        "reviewThreads": f"__typename id path line isResolved isOutdated {_list('comments', IN_THREAD)}",
    },
    "PullRequestReviewThread": {"comments": IN_THREAD},
}
BRIEF = (
    f"__typename id repository {{ nameWithOwner }} number url title {AUTHOR} state isDraft "
    "head: headRefOid base: baseRefOid "
    + " ".join(_list(name, LISTS["PullRequest"][name]) for name in ("reviewRequests", "reviews"))
)
WITH_TALK = f"{BRIEF} body mergeable reviewDecision statusCheckRollup {{ state }} " + " ".join(
    _list(name, LISTS["PullRequest"][name]) for name in ("comments", "reviewThreads")
)


def find(api: Api, ref: Ref, with_talk: bool = False) -> Pull | None:
    """GitHub does not tell a missing one from one that this account may not see."""
    data = api.query(ref.field(WITH_TALK if with_talk else BRIEF), is_missing)
    found = (data.get("repository") or {}).get("pullRequest")
    return _whole(api, [found])[0] if found else None


def require(api: Api, ref: Ref, with_talk: bool = False) -> Pull:
    if pull := find(api, ref, with_talk):
        return pull
    raise HubError(f"{ref} does not exist, or {api.me} may not see it")


def by_ids(api: Api, ids: list[str], with_talk: bool) -> list[Pull]:
    """Those that can be read. Any other is noted as a gap."""
    size, selection = (BATCH_WITH_TALK, WITH_TALK) if with_talk else (BATCH, BRIEF)
    found: list[Json] = []
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        data, errors = api.query_parts(
            f"nodes(ids: {json.dumps(batch)}) {{ ... on PullRequest {{ {selection} }} }}"
        )
        pulls = shaped(data.get("nodes"), list[Json | None])
        if len(pulls) != len(batch):
            raise Blocked(f"GitHub described {len(pulls)} of {len(batch)} pull requests")
        for at, pull in enumerate(pulls):
            error = error_at(errors, "nodes", at)
            if pull and not error:
                found.append(pull)
            else:
                why = error.get("message") if error else "GitHub's answer is incomplete"
                api.miss("", f"{(pull or {}).get('url', 'one pull request')}: {why}")
    return _whole(api, found)


def _whole(api: Api, pulls: list[Json]) -> list[Pull]:
    while batch := list(_unfinished(pulls))[:BATCH_WITH_TALK]:
        data = api.query(" ".join(f"n{at}: {_next_page(*each)}" for at, each in enumerate(batch)))
        for at, (node, name) in enumerate(batch):
            page = shaped((data.get(f"n{at}") or {}).get(name), Json)
            node[name] = {**page, "nodes": node[name]["nodes"] + page["nodes"]}
    return shaped(_flat(pulls), list[Pull])


def _unfinished(nodes: list[Json]) -> Iterator[tuple[Json, str]]:
    for node in filter(None, nodes):
        for name in filter(node.get, LISTS.get(node.get("__typename", ""), ())):
            if has_more(node[name]):
                yield node, name
            yield from _unfinished(node[name]["nodes"])


def _next_page(node: Json, name: str) -> str:
    kind = node["__typename"]
    page = _list(name, LISTS[kind][name], f"first: 100{after(node[name])}")
    return f"node(id: {json.dumps(node['id'])}) {{ ... on {kind} {{ {page} }} }}"


def _flat(value: Any) -> Any:
    """With each connection as a plain list."""
    if isinstance(value, list):
        return list(map(_flat, value))
    if isinstance(value, dict):
        return (
            _flat(value["nodes"]) if "nodes" in value else {key: _flat(each) for key, each in value.items()}
        )
    return value
