import os
import signal
import subprocess

import pytest
from support.comms import ALWAYS
from support.shell import wait_for, write
from support.slack import DM, DROPPED, LOST, ME, TEAM, rate_limit, refusal

from hub_checks.adapters import chat
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import LIFTED, RATE_LIMITS
from hub_checks.features.comms import (
    approved,
    connector,
    drafts,
    sending,
    threads,
)
from hub_checks.model import approvals

pytest_plugins = ["support.comms", "support.github"]
PR = "https://github.com/acme/api/pull/1"
POST = "chat.postMessage"
TOOL = "mcp__claude_ai_Slack__slack_send_message"


@pytest.fixture
def lifted(comms):
    LIFTED.at(comms.hub).write({TEAM: True})


def approve(comms):
    """What follows the owner check."""
    (approval,) = approvals.pending(comms.hub)
    approved.check(comms.hub, approval.action)
    approvals.take(comms.hub, approval)
    return approved.carry_out(comms.hub, approval.action)["outcome"]


def test_drafts_for_one_thread_wait_as_one_message_and_its_replies_come_back(comms, slack):
    parent = slack.say("status?", age=60)
    comms.submit("a < b & c", parent, header='user-approved: "send it"')
    (first,) = approvals.pending(comms.hub)
    comms.submit("Second", parent)
    assert not slack.calls
    assert comms.send() == ["waiting"] * 2
    assert not slack.mine()
    (both,) = approvals.pending(comms.hub)
    assert both.id != first.id
    assert both.action["text"] == "a < b & c\n\nSecond"
    assert "sent" in approve(comms)
    assert slack.mine() == [(parent, "a &lt; b &amp; c\n\nSecond")]
    assert comms.submit("Second", parent).state == "sent"
    assert comms.send() == []
    assert comms.alerts().startswith("Comms sent 2")
    assert not comms.mail()
    slack.say("thanks", thread=parent)
    comms.tick()
    assert comms.mail()[0].endswith("thanks")


def test_a_rejected_or_dropped_draft_is_not_asked_about_again(comms, slack):
    comms.submit("One")
    approvals.take(comms.hub, *approvals.pending(comms.hub))
    assert comms.send() == ["returned"]
    assert "rejected" in comms.mail()[0]
    sending.drop(comms.hub, comms.submit("Two").id)
    assert comms.send() == []
    assert not approvals.pending(comms.hub)
    assert not slack.mine()


@pytest.mark.parametrize(("by", "told"), [("", 1), ("writer", 0)])
def test_a_session_is_told_when_another_drops_the_draft_that_it_waits_for(comms, by, told):
    draft = comms.submit("One")
    draft.session = "writer"
    drafts.move(comms.hub, [draft], draft.state)
    sending.drop(comms.hub, draft.id, by)
    assert comms.mail() == [f"Draft {draft.id} to {draft.to}: dropped\nIt will not be sent."] * told


def test_a_reply_since_or_a_wrong_thread_returns_the_draft(comms, slack, lifted):
    parent, slack.page_size = slack.say("status?"), 1
    reply = slack.say("well?", thread=parent)
    comms.submit("Soon", parent), comms.submit("Lost", "1761000100.000200"), comms.submit("Nested", reply)
    slack.say("never mind", thread=parent)
    assert comms.send() == ["returned"] * 3
    assert not slack.mine()
    since, missing, nested = comms.mail()
    assert "U0SAM: never mind" in since
    assert "thread_not_found" in missing
    assert f"reply to {parent}" in nested
    comms.submit("Soon", parent)
    assert comms.send() == ["sent"]


def test_a_merge_is_checked_too_and_a_draft_can_wait_for_more(comms, slack, lifted):
    comms.configure(comms={"most_words": 3})
    parent = slack.say("status?")
    comms.submit("one two", parent, header="fold-in: expected")
    assert comms.send() == ["held"]
    comms.submit("three", parent)
    assert "merged with" in comms.submit("four", parent).reason
    assert comms.send() == ["sent"] * 2
    assert slack.mine() == [(parent, "one two\n\nthree")]


def test_quiet_hours_hold_a_draft_which_is_then_checked_again(comms, slack, github):
    pull, parent = github.add(), slack.say("status?")
    comms.configure(comms={"days": []})
    for text, thread in (("Tomorrow", parent), (f"{PR} is still open", None)):
        comms.submit(text, thread)
        assert "quiet hours" in approve(comms)
    comms.submit("Not approved", parent)
    assert "held (quiet hours" in comms.alerts()
    assert not slack.mine()
    pull["state"] = "MERGED"
    comms.configure(comms=ALWAYS)
    github.fail_next(502, "Bad gateway")
    assert comms.send() == ["sent", "held", "waiting"]
    comms.tick()
    assert slack.mine() == [(parent, "Tomorrow")]
    assert "is merged" in comms.mail()[0]
    assert "held" not in comms.alerts()


def test_a_restated_review_goes_as_a_reaction_in_quiet_hours_too(comms, slack, github, lifted):
    github.add().review("robin")
    request = slack.say(f"please review {PR}")
    comms.configure(comms={"days": []})
    comms.submit(f"Reviewed {PR}", request)
    slack.faults["reactions.add"] = [LOST]
    assert [comms.send(), comms.send()] == [["held"], ["sent"]]
    assert slack.reactions == [(TEAM, request, "white_check_mark")]
    assert not slack.mine()


@pytest.mark.parametrize("is_reply", [True, False])
def test_a_lost_reply_is_confirmed_by_reading_back_what_slack_rewrote(comms, slack, lifted, is_reply):
    parent = slack.say("status?")
    comms.submit("Live 🎉 at example.com & https://a.example/?b=1&c=2", parent if is_reply else None)
    slack.faults[POST] = [LOST]
    assert [comms.send(), comms.send()] == [["sent"], []]
    assert len(slack.mine()) == 1
    assert list(threads.owned(comms.hub)) == [
        f"{TEAM}/{parent if is_reply else slack.channels[TEAM][-1]['ts']}"
    ]


@pytest.mark.parametrize(
    "fault",
    [
        DROPPED,
        refusal("internal_error"),
        refusal("unheard_of"),
        (503, {}, "down"),
        (200, {}, {"ok": True, "ts": "1.2"}),
    ],
)
def test_a_post_in_doubt_is_never_repeated_or_called_sent(comms, slack, lifted, fault):
    slack.say("Done", user=ME, age=5)
    comms.submit("Done")
    slack.faults[POST] = [fault]
    assert comms.send() == comms.send() == [comms.submit("Done").state] == ["unconfirmed"]
    assert [method for method, _ in slack.calls].count(POST) == 1
    assert "look in Slack" in comms.alerts()


def test_a_kill_during_the_post_does_not_post_again(hub, slack, tmp_path):
    def kill():
        process.kill()
        process.wait()
        return LOST

    hub.configure(**slack.settings(tmp_path), comms=ALWAYS)
    LIFTED.at(Hub(str(hub.root))).write({TEAM: True})
    draft = write(tmp_path / "draft.md", f"to: {TEAM} top-level\n---\nDone")
    slack.faults[POST] = [kill]
    process = subprocess.Popen([hub / "bin/hub", "comms", "send", draft], cwd=hub.root)
    assert process.wait(30) == -signal.SIGKILL
    wait_for(slack.mine)
    assert ": unconfirmed" in hub.run("comms", "status").stdout
    assert ": sent" in hub.run("comms", "send", draft).stdout
    assert slack.mine() == [(None, "Done")]


def test_a_draft_that_waited_before_the_lift_outlasts_a_fault(comms, slack):
    comms.submit("Done")
    LIFTED.at(comms.hub).write({TEAM: True})
    slack.faults["conversations.history"] = [DROPPED]
    assert [comms.send(), comms.send()] == [["held"], ["sent"]]


def test_a_connectors_agent_is_told_when_a_merge_changes_the_text(comms, lifted):
    comms.configure(slack={"connector": True})
    for text in ("One", "Two"):
        comms.submit(text, "1761000100.000200")
    comms.send()
    assert [each.split("\n", 1)[1] for each in comms.mail()] == ["One", "One\n\nTwo"]


def test_a_post_that_slack_refused_is_tried_again_with_the_same_approval(comms, slack):
    comms.submit("Done")
    slack.faults[POST] = [rate_limit(60), refusal("token_expired")]
    assert "ratelimited" in approve(comms)
    RATE_LIMITS.at(comms.hub).remove()
    assert [comms.send(), comms.send()] == [["held"], ["sent"]]
    assert len(slack.mine()) == 1


def test_a_draft_that_was_edited_on_disk_voids_its_approval(comms, slack):
    path = comms.root / ".local/kept/comms/drafts" / comms.submit("Yes").id
    path.write_text(path.read_text().replace("Yes", "No"))
    with pytest.raises(HubError, match="changed"):
        approve(comms)
    assert comms.send() == []


def test_a_connector_gets_only_the_exact_approved_draft_once(comms, slack):
    def refusal(tool=TOOL, **changes):
        call = {"channel_id": TEAM, "thread_ts": "1761000100.000200", "message": "Yes", **changes}
        return connector.refusal(comms.hub, service, tool, call) if (service := chat.of_tool(tool)) else ""

    assert refusal() == connector.DRAFT_FIRST.format("Slack")
    for reader in ("slack_read_thread", "slack_read_canvas", "conversations_replies", "channels_list"):
        assert not refusal(f"mcp__slack__{reader}")
    comms.configure(slack={"connector": True})
    draft = comms.submit("Yes", "1761000100.000200")
    assert refusal()
    assert "ready" in approve(comms)
    assert comms.mail()[0].endswith("\nYes")
    for changes in (
        {"message": "Yes!"},
        {"channel_id": DM},
        {"thread_ts": ""},
        {"text": "No"},
        {"post_at": 1},
    ):
        assert "exactly" in refusal(**changes)
    stale = drafts.find(comms.hub, draft.id)
    stale.checked -= 1800
    drafts.move(comms.hub, [stale], stale.state, stale.reason)
    assert "checked again" in refusal()
    comms.tick()
    for changer in (
        *("update_message", "delete_message", "create_canvas", "get_file_upload_url", "create_list"),
        *("send_message_draft", "reactions_remove", "api_call"),
    ):
        assert refusal(f"mcp__slack__slack_{changer}") == connector.OWNERS.format("Slack")
    assert not refusal()
    assert refusal()
    assert not slack.calls
    os.unlink(comms.hub.records("config.json"))
    comms.configure(comms={"hours": "all day"})
    assert "hub.yml" in refusal()


def test_a_send_that_slack_refuses_for_good_is_returned_and_a_bad_token_holds_it(comms, slack, lifted):
    comms.submit("Hello", None)
    slack.faults[POST] = [refusal("missing_scope"), refusal("restricted_action_read_only_channel")]
    assert [comms.send(), comms.send(), comms.send()] == [["held"], ["returned"], []]
    assert "read_only_channel" in comms.mail()[0]
    assert not slack.mine()
