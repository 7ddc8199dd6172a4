import re
import time
from datetime import datetime

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.slack import DM, DROPPED, ELSEWHERE, ME, TEAM, rate_limit, refusal, serving

from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.records.comms import PROGRESS, RATE_LIMITS, THREADS, TICK, Tick
from hub_checks.features.comms import (
    event_log,
    hours,
    overview,
    review_scan,
    sending,
    threads,
)
from hub_checks.features.peers.messages import mailbox
from hub_checks.flows import status
from hub_checks.model import alerts
from hub_checks.model.notes import privacy

pytest_plugins = ["support.comms", "support.github"]
DAY = 86_400


def needs_you(comms):
    return sorted(event.text for event in comms.overview().needs_you.values())


def test_the_first_tick_is_a_baseline_and_a_quiet_one_leaves_nothing(comms, slack):
    slack.say("from before", age=60)
    assert [comms.tick(), comms.tick()] == ["Quiet.", "Quiet."]
    assert not mailbox.queued(comms.hub)
    assert not comms.alerts()


def test_each_event_is_routed_once_by_owner_repo_ticket_or_channel(comms, slack):
    comms.configure(comms={"routes": {"OPS": CI, TEAM: CI, "OLD": "projects/gone"}})
    old = slack.say("a week ago", age=7 * DAY)
    owned = slack.say("ours", ELSEWHERE, age=DAY)
    comms.tick()
    threads.own(comms.hub, ELSEWHERE, owned, APP, "", owned)
    slack.say("about OPS-1, in our thread", ELSEWHERE, owned)
    slack.say(f"<@{ME}> see <https://github.com/Acme/API/pull/3> &amp; OPS-2 {token()}")
    slack.say("OPS-3 is stuck", DM)
    slack.say("names nobody", thread=old)
    slack.say("OLD-4, lunch?", DM)
    slack.say("joined", subtype="channel_join")
    assert [comms.tick(), comms.tick()] == ["5 new event(s).", "Quiet."]
    first, second = comms.mail()
    assert "pull/3> & OPS-2" in first
    assert token() not in first
    assert f"{ELSEWHERE} reply {owned}" in second
    assert [text.split("\n")[1] for text in comms.mail(CI)] == ["names nobody", "OPS-3 is stuck"]
    assert needs_you(comms) == ["OLD-4, lunch?"]
    assert "Needs you: Slack message from U0SAM" in comms.alerts()
    assert "lunch" not in comms.alerts()
    routed = [entry.folder for entry in event_log.read(comms.hub) if entry.kind == "routed"]
    assert sorted(routed) == sorted([APP, APP, CI, CI])


def handed(comms):
    return sorted((event.folder, event.text) for event in comms.overview().handed.values())


def test_what_a_folder_is_handed_stays_open_until_it_is_answered(comms, slack, github):
    comms.configure(comms={"routes": {TEAM: CI}}, github={"owners": ["acme"]})
    comms.tick()
    asked = slack.say("is it deployed?")
    slack.say("just chatter")
    pull = github.add("acme/api", requested=["robin"])
    comms.tick()
    assert [folder for folder, _ in handed(comms)] == [CI, CI, APP]
    waiting = status.look(comms.hub, privacy.Viewer(comms.hub, None), only_counts=True).waiting
    assert sorted(item.folder for item in waiting if "not answered" in item.text) == [CI, APP]
    overdue = [alert for alert in alerts.stored(comms.hub, "comms") if alert.kind == "comms-unanswered"]
    assert [time.time() + DAY / 2 < alert.not_before for alert in overdue] == [True, True]
    privacy.mark(comms.hub, CI)
    assert len(overview.summary(comms.hub, privacy.Viewer(comms.hub, APP)).handed) == 1
    github.fail_next(502, "Bad gateway")
    with pytest.raises(UnknownError):
        comms.tick()
    assert len(handed(comms)) == 3
    slack.say("yes", thread=asked, user=ME)
    pull.review("robin", "APPROVED")
    comms.tick()
    assert handed(comms) == [(CI, "just chatter")]
    [told] = [text for text in comms.mail(CI) if "chatter" in text]
    sending.drop(comms.hub, re.search(r"comms drop (n-\w+)", told)[1])
    assert not handed(comms)


def test_the_log_hides_a_private_folders_entries_and_no_others(comms):
    privacy.mark(comms.hub, CI)
    event_log.add(comms.hub, event_log.ROUTED, "names no folder", CI)
    event_log.add(comms.hub, event_log.ROUTED, "from an older version")
    event_log.add(comms.hub, event_log.ROUTED, f"see {CI}-docs", APP)
    event_log.add(comms.hub, "missed", "one tick")
    limited, owner = (overview.logged(comms.hub, privacy.Viewer(comms.hub, own), "") for own in (APP, None))
    assert ([entry.text for entry in limited], len(owner)) == ([f"see {CI}-docs", "one tick"], 4)


def test_a_thread_is_owned_for_two_weeks(comms, slack):
    parent = slack.say("ours", age=DAY)
    comms.tick()
    threads.own(comms.hub, TEAM, parent, APP, "", parent)
    with THREADS.at(comms.hub).edit() as owned:
        owned[f"{TEAM}/{parent}"].until -= 14 * DAY + 1
    slack.say("late", thread=parent)
    comms.tick()
    assert not comms.mail()
    assert needs_you(comms) == ["late"]


def test_each_search_finds_what_the_others_miss_on_every_page(comms, slack):
    joined, ancient = slack.say("mine", ELSEWHERE, user=ME, age=7 * DAY), slack.say("old", DM, age=40 * DAY)
    slack.page_size = 2
    comms.configure(slack={"watch": []})
    comms.tick()
    texts = [f"<@{ME}> {number}" for number in range(5)]
    for text in texts:
        slack.say(text, ELSEWHERE)
    slack.say("names nobody", ELSEWHERE, joined)
    slack.say("under an old DM", DM, ancient)
    slack.say("not for me", ELSEWHERE)
    assert comms.tick() == "7 new event(s)."
    assert needs_you(comms)[-2:] == ["names nobody", "under an old DM"]
    slack.say("answered", DM, ancient, user=ME)
    comms.tick()
    assert "under an old DM" not in needs_you(comms)
    assert len(needs_you(comms)) == 6


def test_a_search_that_ignored_its_query_or_was_cut_short_is_unknown(comms, slack, monkeypatch):
    comms.tick()
    slack.say("an alert", ELSEWHERE)
    slack.ignores_query = True
    with pytest.raises(UnknownError, match="mentions: no result names you"):
        comms.tick()
    slack.ignores_query, slack.page_size = False, 1
    slack.say(f"<@{ME}> one", ELSEWHERE), slack.say(f"<@{ME}> two", ELSEWHERE)
    with monkeypatch.context() as patch:
        patch.setattr("hub_checks.adapters.chat.slack.connection.MOST_SEARCH_PAGES", 1)
        with pytest.raises(UnknownError, match="more results"):
            comms.tick()
    assert comms.tick() == "2 new event(s)."


@pytest.mark.parametrize(
    "fault",
    [
        refusal("missing_scope"),
        DROPPED,
        (502, {"Content-Type": "text/html"}, "<html>Bad gateway"),
        (200, {}, "<html>Sign in to the Wi-Fi"),
        (200, {}, {"ok": True, "messages": [], "has_more": True}),
    ],
)
def test_a_failed_page_is_blocked_and_loses_nothing(comms, slack, fault):
    comms.tick()
    before, slack.page_size = PROGRESS.at(comms.hub).read().sources[TEAM].cursor, 2
    for number in range(5):
        slack.say(str(number))
    slack.faults["conversations.history"] = [None, fault]
    with pytest.raises(UnknownError, match=f"^BLOCKED: Slack: {TEAM}"):
        comms.tick()
    assert PROGRESS.at(comms.hub).read().sources[TEAM].cursor == before
    assert "BLOCKED, not quiet" in comms.alerts()
    assert comms.tick() == "3 new event(s)."
    assert needs_you(comms) == list("01234")
    assert "BLOCKED" not in comms.alerts()


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_kept_for_later(comms, slack):
    comms.configure(slack={"watch": [TEAM]})
    comms.tick()
    slack.page_size = 15
    for number in range(40):
        slack.say(str(number))
    slack.faults["conversations.history"], started = [rate_limit(1), None, rate_limit(600)], time.monotonic()
    for _ in range(2):
        slack.calls.clear()
        with pytest.raises(UnknownError, match="ratelimited"):
            comms.tick()
    assert time.monotonic() - started >= 1
    assert "conversations.history" not in dict(slack.calls)
    assert len(needs_you(comms)) == 15
    RATE_LIMITS.at(comms.hub).remove()
    assert comms.tick() == "25 new event(s)."


def test_a_crash_before_the_cursor_is_saved_routes_nothing_twice(comms, slack):
    comms.configure(comms={"routes": {TEAM: APP}})
    comms.tick()
    before = PROGRESS.at(comms.hub).read()
    slack.say("one"), slack.say("two"), slack.say("three", DM)
    comms.tick()
    mailbox.mark(comms.hub, mailbox.queued(comms.hub)[0], mailbox.DELIVERED)
    PROGRESS.at(comms.hub).write(before)
    comms.tick()
    assert len(comms.mail()) == 1
    assert needs_you(comms) == ["three"]


def test_the_token_goes_nowhere_else_and_must_be_the_owners(comms, slack, monkeypatch):
    with serving() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "example.com")
        monkeypatch.delenv("NO_PROXY", raising=False)
        slack.faults["auth.test"] = [(302, {"Location": f"{other.url}auth.test"}, "")]
        with pytest.raises(UnknownError, match="not_authed"):
            comms.tick()
        assert other.tokens == [None]
    slack.user = "U0ELSE"
    with pytest.raises(UnknownError, match=f"not the user token of {ME}"):
        comms.tick()
    comms.configure(slack={"api_url": slack.url.replace("127.0.0.1", "localhost")})
    slack.calls.clear()
    with pytest.raises(UnknownError, match="goes only to Slack"):
        comms.tick()
    assert not slack.calls


def test_github_items_are_routed_once_and_a_blocked_scan_keeps_the_queue(comms, slack, github):
    comms.configure(github={"owners": ["acme"]})
    github.add("acme/api", requested=["robin"])
    unrouted = github.add("acme/web", requested=["robin"])
    assert [comms.tick(), comms.tick()] == ["2 new event(s).", "Quiet."]
    assert len(comms.mail()) == 1
    assert "acme/web#2" in comms.alerts()
    github.fail_next(502, "Bad gateway")
    slack.say("still read", DM)
    with pytest.raises(UnknownError, match=r"^BLOCKED: GitHub.*1 new event"):
        comms.tick()
    assert len(comms.overview().queue) == 2
    unrouted.review("robin", "APPROVED")
    comms.tick()
    assert needs_you(comms) == ["still read"]


def test_a_scan_by_hand_shows_in_status_and_leaves_routing_to_the_tick(comms, github):
    comms.configure(github={"owners": ["acme"]})
    github.add("acme/api", requested=["robin"])
    github.fail_next(502, "Bad gateway")
    with pytest.raises(UnknownError):
        review_scan.by_hand(comms.hub)
    assert "502" in comms.overview().problems[0]
    assert "BLOCKED" in comms.alerts()
    review_scan.by_hand(comms.hub)
    shown = comms.overview()
    assert (len(shown.queue), shown.problems, shown.last_tick, comms.mail()) == (1, [], None, [])
    assert comms.tick() == "1 new event(s)."


def test_matches_that_the_search_leaves_out_are_read_too(comms, slack):
    comms.configure(slack={"watch": []})
    mine, slack.collapses = slack.say("mine", ELSEWHERE, user=ME, age=60), True
    comms.tick()
    slack.say("not for me", TEAM)
    for number in "12":
        slack.say(f"<@{ME}> {number}", TEAM)
        slack.say(f"direct {number}", DM)
        slack.say(f"reply {number}", ELSEWHERE, mine)
    assert [comms.tick(), comms.tick()] == ["6 new event(s).", "Quiet."]


def test_missed_ticks_are_reported_and_there_is_none_out_of_hours_or_elsewhere(comms, slack):
    TICK.at(comms.hub).write(Tick(time.time() - 3600))
    assert comms.overview().missed_ticks == 3
    assert comms.tick() == "3 tick(s) missed."
    assert "missed 3" in comms.alerts()
    slack.calls.clear()
    with comms.hub.lock("comms-tick"):
        assert "has not ended" in comms.tick()
    comms.configure(comms={"days": []})
    assert "Outside the active hours" in comms.tick()
    comms.configure(schedule={"machine": "another"})
    with pytest.raises(HubError, match="only on another"):
        comms.tick()
    assert not slack.calls


def test_hours_are_in_the_owners_zone(comms):
    def at(text):
        return datetime.fromisoformat(f"{text}Z").timestamp()

    def active(*moments, **settings):
        comms.configure(comms={"timezone": "America/New_York", "days": ["mon", "fri"], **settings})
        return [hours.is_active(config.require(comms.hub), at(each)) for each in moments]

    # The clocks change between this Friday and Monday.
    moments = ("2026-10-30T12:00", "2026-11-02T12:59", "2026-11-02T13:00", "2026-10-30T22:00")
    assert active(*moments, hours="08:00-18:00") == [True, False, True, False]
    assert (
        hours.missed_ticks(config.require(comms.hub), at("2026-10-30T21:52:03"), at("2026-11-02T13:07:02"))
        == 0
    )
    assert active("2026-10-31T05:00", "2026-10-30T05:00", hours="22:00-06:00") == [True, False]
    with pytest.raises(HubError, match="timezone"):
        active("2026-10-31T05:00", timezone="Mars/Olympus")


def test_a_tick_resolves_answered_threads_only_if_asked_to(comms, github):
    comms.configure(github={"owners": ["acme"]})
    pull = github.add(author="robin")
    thread = pull.thread("kim", "Rename this")
    pull.reply(thread, "robin", "Done")
    pull.review("kim", "APPROVED")
    comms.tick()
    assert not thread["isResolved"]
    comms.configure(github={"auto_resolve": True})
    comms.tick()
    assert thread["isResolved"]
    assert event_log.read(comms.hub)[-1].kind == "resolved"
