"""Posting a message at most once, and confirming it by reading back."""

from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

from . import desk, drafts, markup, routing
from .drafts import SENT, UNCONFIRMED, Draft
from .slack_api import Message, Refused, Slack

# The thread was reread just before, and a long wait would undo that.
PATIENCE_SECONDS = 5
ADVICE = "it may have been posted, so it is not sent again; look in Slack, then: bin/hub comms drop"


def post(hub: Hub, slack: Slack, group: list[Draft], thread: list[Message]) -> None:
    """Post a group of drafts as one message.

    Raises Refused when nothing was posted. `thread` is as it was just read.
    """
    first = group[0]
    before = thread or slack.call("conversations.history", channel=first.channel, limit=1)["messages"]
    for draft in group:
        draft.after = max((message["ts"] for message in before), default="0")
    # On disk first: after a crash, only reading back can end this state.
    drafts.move(hub, group, UNCONFIRMED, f"{ADVICE} {first.id}")
    try:
        ts = slack.call(
            "chat.postMessage",
            PATIENCE_SECONDS,
            channel=first.channel,
            thread_ts=first.thread,
            text=markup.to_slack(first.message),
            unfurl_links="false",
            unfurl_media="false",
        ).get("ts", "")
    except Refused:
        drafts.move(hub, group, drafts.NEW)
        raise
    except UnknownError:
        ts = ""
    for draft in group:
        draft.ts = ts
    drafts.move(hub, group, UNCONFIRMED, first.reason)
    confirm(hub, slack, group)


def confirm(hub: Hub, slack: Slack, group: list[Draft]) -> None:
    first = group[0]
    try:
        read = slack.thread if first.thread else slack.since
        messages = read(first.channel, first.thread or first.after)
    except UnknownError:
        return
    if ts := next((each["ts"] for each in messages if _is_it(slack, first, each)), None):
        speaker, thread = group[-1], first.thread or ts
        desk.own_thread(hub, first.channel, thread, speaker.folder, speaker.session, ts)
        routing.answered(hub, first.channel, thread, ts)
        for draft in group:
            draft.ts = ts
        drafts.move(hub, group, SENT, slack.link(first.channel, ts, thread))


def react(hub: Hub, slack: Slack, draft: Draft) -> None:
    """Add the draft's reaction. Safe to repeat. It goes on the newest message that the draft answers."""
    ts = max(draft.answers, default=draft.thread)
    try:
        slack.call("reactions.add", channel=draft.channel, timestamp=ts, name=drafts.REACTION)
    except Refused as error:
        if error.code != "already_reacted":
            raise
    drafts.move(hub, [draft], SENT, f"as a reaction on {slack.link(draft.channel, ts, draft.thread)}")


def _is_it(slack: Slack, draft: Draft, message: Message) -> bool:
    if draft.ts:
        return bool(message["ts"] == draft.ts)
    is_new_and_mine = message.get("user") == slack.me and float(message["ts"]) > float(draft.after)
    gist = markup.gist(markup.to_slack(draft.message))
    return is_new_and_mine and markup.gist(message.get("text", "")) == gist
