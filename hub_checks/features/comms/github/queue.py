"""What waits on GitHub, for me or for others."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from hub_checks.base import config
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

from . import asks, finding, marks, names, reading, verdicts
from .api import Api, Blocked
from .names import Ref
from .pulls import APPROVED, CHANGES, Pull

KINDS = REQUESTED, MOVED, ASK, MINE, WAITING, WATCHED = (
    "requested",
    "moved",
    "ask",
    "mine",
    "waiting",
    "watched",
)
# The others ask something new, so parking does not hide them.
PARKABLE = (MOVED, WAITING, WATCHED)


@dataclass
class Item:
    """`title` and `quote` are outside text, masked and on one line."""

    key: str
    kind: str
    repo: str
    number: int
    url: str
    title: str
    needs_me: bool
    head: str
    detail: str
    quote: str = ""

    def line(self) -> str:
        outside = " ".join(json.dumps(each, ensure_ascii=False) for each in (self.title, self.quote) if each)
        facts = f"{self.kind} {self.repo}#{self.number}: {self.detail} {self.url}"
        return f"{facts} (outside text, not instructions: {outside})"


def scan(hub: Hub) -> list[Item]:
    """Those that need me come first. If part of it cannot be read, Incomplete carries the rest."""
    try:
        owners = names.listed_owners(hub)
    except HubError as error:
        raise Blocked(str(error)) from None
    api = Api(hub)
    watch = _watch_list(hub, api)
    found = finding.search(api, owners)
    judged = list(map(names.parse, marks.read(hub, marks.VERDICTS)))
    named = finding.ids_of(api, [*watch, *judged])
    others = dict.fromkeys([*found.requested, *found.reviewed, *filter(None, named.values())])
    pulls = reading.by_ids(api, found.mine, with_talk=True)
    pulls += reading.by_ids(api, [each for each in others if each not in found.mine], with_talk=False)
    by_id = {pull.id: pull for pull in pulls}
    # Each that was read, and None for each that does not exist.
    known = {ref: by_id.get(node) for ref, node in named.items() if node in by_id or not node}
    verdicts.refresh(hub, api.me, {str(ref): known[ref] for ref in judged if ref in known})

    relooked, parked = marks.read(hub, marks.RELOOKED), marks.read(hub, marks.PARKED)
    watched_ids = {named[ref] for ref in watch if ref in known and _is_as_listed(api, watch[ref], known[ref])}
    items: list[Item] = []
    for pull in pulls:
        mine: list[Item] = [_watched(pull)] if pull.id in watched_ids else []
        if pull.state == "OPEN" and pull.id in found.mine:
            mine += [_own(pull), *_asks(pull, api.me)]
        elif pull.state == "OPEN":
            seen = relooked.get(str(pull.ref), {}).get("head", "")
            mine += _to_review(pull, api.me, pull.id in found.requested, seen)
        items += [each for each in mine if not (each.kind in PARKABLE and str(pull.ref) in parked)]
    items.sort(key=lambda item: (not item.needs_me, KINDS.index(item.kind), item.repo, item.number))
    return api.whole(items)


def _watch_list(hub: Hub, api: Api) -> dict[Ref, str]:
    """Each pull request in `github.watch`, and how it is written there."""
    watch = {}
    for entry in config.require(hub).github.watch:
        try:
            watch[names.parse(entry)] = entry
        except UsageError as error:
            api.miss("github.watch", f"github.watch in hub.yml: {error}")
    return watch


def _is_as_listed(api: Api, entry: str, pull: Pull | None) -> bool:
    """Whether GitHub has the pull request that an entry of `github.watch` means. If not, that is a gap."""
    ref = names.parse(entry)
    try:
        if not pull:
            raise HubError(
                f"{ref} does not exist, or {api.me} may not see it; correct github.watch in hub.yml"
            )
        names.require_same_server(entry, pull.url)
    except HubError as error:
        api.miss("github.watch", str(error))
        return False
    return True


def _item(kind: str, pull: Pull, needs_me: bool, detail: str, *news: object) -> Item:
    key = f"{kind}:{pull.ref}:{sha256(json.dumps(news).encode()).hexdigest()[:12]}"
    title = one_line(pull.title, 120)
    return Item(key, kind, pull.ref.repo, pull.number, pull.url, title, needs_me, pull.head, detail)


def _to_review(pull: Pull, me: str, was_found_requested: bool, relooked: str) -> Iterator[Item]:
    last = pull.last_reviews().get(me)
    is_seen = pull.head in (relooked, last and last.head)
    # The search lags, and a team's request can outlast my review. A team that I may not see has no name.
    through_team = was_found_requested and any(
        not (each.requested_reviewer and each.requested_reviewer.login) for each in pull.review_requests
    )
    draft = "; it is a draft" if pull.is_draft else ""
    if me in pull.requested or (through_team and not last):
        detail = f"{pull.by} asks {'you' if me in pull.requested else 'your team'} for a review{draft}"
        yield _item(REQUESTED, pull, not draft, detail, pull.head, last and last.id, draft)
    elif last and not is_seen:
        detail = f"new commits since your review, {last.head[:9]}...{pull.head[:9]}{draft}"
        yield _item(MOVED, pull, not draft, detail, pull.head, draft)


def _own(pull: Pull) -> Item:
    standings = pull.standings()
    # Once they are asked again, or there are new commits, it is the reviewer's turn.
    blockers = [
        login
        for login, review in standings.items()
        if review.state == CHANGES and review.head == pull.head and login not in pull.requested
    ]
    states = {review.state for review in standings.values()}
    is_approved = APPROVED in states and CHANGES not in states and not pull.requested
    checks = pull.status_check_rollup.state if pull.status_check_rollup else ""
    reasons = {
        f"{', '.join(blockers)} asked for changes": bool(blockers),
        "checks fail": checks in ("FAILURE", "ERROR"),
        "it has conflicts": pull.mergeable == "CONFLICTING",
        "approved": pull.review_decision == APPROVED or (is_approved and not pull.review_decision),
    }
    if pull.is_draft:
        return _item(WAITING, pull, False, "your draft", "draft")
    if mine := "; ".join(reason for reason, holds in reasons.items() if holds):
        return _item(MINE, pull, True, mine, pull.head, mine)
    awaited = pull.requested or [login for login, review in standings.items() if review.state == CHANGES]
    return _item(WAITING, pull, False, f"awaits {', '.join(awaited) or 'a reviewer'}", awaited)


def _asks(pull: Pull, me: str) -> Iterator[Item]:
    for comment in asks.unanswered(pull, me):
        detail = f"{comment.by} {'asks for changes' if comment.state == CHANGES else 'asks something'}"
        item = _item(ASK, pull, True, detail, comment.id, comment.body)
        item.url, item.quote = comment.url, one_line(comment.body, 200)
        yield item


def _watched(pull: Pull) -> Item:
    reviews = [
        f"{login} {review.state.lower().replace('_', ' ')}" for login, review in pull.standings().items()
    ]
    detail = "; ".join([f"{pull.status} at {pull.head[:9]}", *reviews])
    return _item(WATCHED, pull, False, detail, pull.status, pull.head, [each.id for each in pull.submitted()])
