"""The rules for a draft that need no service."""

import re
from collections.abc import Iterator

from hub_checks.adapters import chat
from hub_checks.adapters.forges import links as pull_links
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import PROGRESS, Draft, DraftKind
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import scan

from . import wording
from .threads import place

NUMBERED = re.compile(r"(?:#|\b(?:PR|pull request) #?)([0-9]{1,9})\b", re.I)
COMMIT = re.compile(r"(?<![\w#-])(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{7,40}(?![\w-])")


def secrets(hub: Hub, draft: Draft) -> list[str]:
    # Converting drops Markdown's backslashes, which may have hidden one.
    whole = "\n".join(
        [draft.text, chat.of_hub(hub).as_shown(draft.text), *draft.claims, *draft.asks, draft.signed]
    )
    found = scan(whole.encode(errors="replace"), AllowList(hub))
    return [f"it holds a secret ({rule}); take it out" for rule in sorted({leak.rule for leak in found})]


def problems(hub: Hub, draft: Draft) -> list[str]:
    return list(
        dict.fromkeys([*_wording(hub, draft.text), *_unlinked(hub, draft.text), *_thread(hub, draft)])
    )


def _wording(hub: Hub, text: str) -> Iterator[str]:
    rules, service = config.require(hub).comms, chat.of_hub(hub)
    yield from (f"it {breach}" for breach in wording.breaches(hub, text, service.prose(text)))
    if (words := len(text.split())) > rules.most_words:
        yield f"it has {words} words, and comms.most_words is {rules.most_words}; shorten it"
    yield from service.problems(text)
    if re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", text):
        yield "it holds control characters; take them out"


def _unlinked(hub: Hub, text: str) -> Iterator[str]:
    service = chat.of_hub(hub)
    linked, prose = service.links(text), service.prose(text)
    links = " ".join(link.address for link in linked)
    for found in NUMBERED.finditer(prose):
        is_linked = any(link.number == int(found[1]) for link in pull_links.find(links))
        if not (is_linked or re.search(rf"/issues/{found[1]}\b", links)):
            yield f"{found[0]} has no link; add one"
    for link in linked:
        named, targets = NUMBERED.search(link.label), pull_links.find(link.address)
        if named and targets and int(named[1]) != targets[0].number:
            yield f"{named[0]} links to pull request {targets[0].number}; correct one of them"
    rules = config.require(hub).comms
    for found in wording.TICKET.finditer(prose):
        if found[1] in (*rules.tickets, *rules.routes) and not re.search(rf"\b{found[0]}\b", links):
            yield f"the ticket {found[0]} has no link; add one"
    for commit in COMMIT.findall(prose):
        if commit not in links:
            yield f"the commit {commit} has no link; add one, or backticks if it is no commit"


def _thread(hub: Hub, draft: Draft) -> Iterator[str]:
    """What is wrong with its thread, as far as the messages that have been read can tell."""
    seen = PROGRESS.at(hub).read_or_empty().seen
    if draft.answers:
        newest = draft.answered
        if draft.thread not in (right := seen.get(place(draft.channel, newest), newest), newest):
            yield f"wrong thread: the newest message that it answers is in {right}; reply there"
    if not draft.thread:
        if draft.kind == DraftKind.REACT:
            yield "a reaction needs a message; write `to: CHANNEL_ID reply TS`"
    elif parent := seen.get(place(draft.channel, draft.thread)):
        if parent != draft.thread and draft.kind != DraftKind.REACT:
            yield f"wrong thread: {draft.thread} is itself a reply; reply to {parent}"
    elif other := next((key for key in seen if key.endswith(f"/{draft.thread}")), None):
        yield f"wrong thread: {draft.thread} is in {other.partition('/')[0]}; reply there"
