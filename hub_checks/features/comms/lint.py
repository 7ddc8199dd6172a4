"""The rules for a draft that need no service."""

import re
from collections.abc import Iterator

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import scan

from . import desk, markup, pull_links, wording
from .drafts import REACT, Draft

# Slack may split a longer message.
MOST_CHARACTERS = 4000
BROADCAST = re.compile(r"<!|(?<![^\W_])(?<!/)@(?:channel|here|everyone)(?![^\W_]|[/_-]\w)", re.I)
NUMBERED = re.compile(r"(?:#|\b(?:PR|pull request) #?)([0-9]{1,9})\b", re.I)
COMMIT = re.compile(r"(?<![\w#-])(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{7,40}(?![\w-])")


def secrets(hub: Hub, draft: Draft) -> list[str]:
    # Converting drops Markdown's backslashes, which may have hidden one.
    whole = "\n".join(
        [draft.text, markup.with_slack_links(draft.text), *draft.claims, *draft.asks, draft.signed]
    )
    found = scan(whole.encode(errors="replace"), AllowList(hub))
    return [f"it holds a secret ({rule}); take it out" for rule in sorted({each.rule for each in found})]


def problems(hub: Hub, draft: Draft) -> list[str]:
    return list(
        dict.fromkeys([*_wording(hub, draft.text), *_unlinked(hub, draft.text), *_thread(hub, draft)])
    )


def _wording(hub: Hub, text: str) -> Iterator[str]:
    rules = config.require(hub).comms
    yield from (f"it {each}" for each in wording.breaches(hub, text, markup.prose(text)))
    if (words := len(text.split())) > rules.most_words:
        yield f"it has {words} words, and comms.most_words is {rules.most_words}; shorten it"
    if len(markup.to_slack(text)) > MOST_CHARACTERS:
        yield f"it is over {MOST_CHARACTERS} characters; shorten it"
    if BROADCAST.search(text):
        yield "it would ping a whole channel or group; name the people instead"
    if re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", text):
        yield "it holds control characters; take them out"


def _unlinked(hub: Hub, text: str) -> Iterator[str]:
    links = " ".join(markup.URL.findall(markup.with_slack_links(text)))
    prose = markup.prose(text)
    for found in NUMBERED.finditer(prose):
        is_linked = any(link.number == int(found[1]) for link in pull_links.find(links))
        if not (is_linked or re.search(rf"/issues/{found[1]}\b", links)):
            yield f"{found[0]} has no link; add one"
    for link in markup.CONTROL.finditer(markup.with_slack_links(text)):
        named, targets = NUMBERED.search(link[2] or ""), pull_links.find(link[1])
        if named and targets and int(named[1]) != targets[0].number:
            yield f"{named[0]} links to pull request {targets[0].number}; correct one of them"
    rules = config.require(hub).comms
    for found in markup.TICKET.finditer(prose):
        if found[1] in (*rules.tickets, *rules.routes) and not re.search(rf"\b{found[0]}\b", links):
            yield f"the ticket {found[0]} has no link; add one"
    for commit in COMMIT.findall(prose):
        if commit not in links:
            yield f"the commit {commit} has no link; add one, or backticks if it is no commit"


def _thread(hub: Hub, draft: Draft) -> Iterator[str]:
    """As far as the messages that the desk has read can tell."""
    seen = desk.read(hub, desk.SLACK).get("seen", {})
    if draft.answers:
        newest = max(draft.answers)
        if draft.thread not in (right := seen.get(desk.place(draft.channel, newest), newest), newest):
            yield f"wrong thread: the newest message that it answers is in {right}; reply there"
    if not draft.thread:
        if draft.kind == REACT:
            yield "a reaction needs a message; write `to: CHANNEL_ID reply TS`"
    elif parent := seen.get(desk.place(draft.channel, draft.thread)):
        if parent != draft.thread and draft.kind != REACT:
            yield f"wrong thread: {draft.thread} is itself a reply; reply to {parent}"
    elif other := next((key for key in seen if key.endswith(f"/{draft.thread}")), None):
        yield f"wrong thread: {draft.thread} is in {other.partition('/')[0]}; reply there"
