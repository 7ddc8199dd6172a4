"""What cannot be read is BLOCKED, and holds up nothing else."""

import pytest
from support.github import ME
from support.slack import DM, DROPPED, ELSEWHERE, TEAM, rate_limit, refusal
from support.slack import ME as MEMBER

from hub_checks.base.errors import UnknownError
from hub_checks.base.records.comms import RATE_LIMITS
from hub_checks.features.comms.reviews import (
    queue,
    resolving,
)

pytest_plugins = ["support.comms", "support.github"]


def needs_you(comms):
    return sorted(event.text for event in comms.overview().needs_you.values())


def blocked(comms, why):
    with pytest.raises(UnknownError, match=f"^BLOCKED: .*{why}"):
        comms.tick()
    assert "BLOCKED, not quiet" in comms.alerts()


def test_another_clients_single_sign_on_is_not_this_hubs_business(github, github_hub):
    github.add("globex/secret", author=ME), github.add(author=ME), github.add(requested=[ME])
    github.refusing = {"globex"}
    assert [(item.kind, item.number) for item in queue.scan(github_hub())] == [
        ("requested", 3),
        ("waiting", 2),
    ]
    assert resolving.dry_run(github_hub(), None) == []


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"owners": ["acme", "globex"]}, "globex: .*SAML"),
        ({"owners": ["acne", "acme"]}, "knows no acne"),
        ({"owners": ["acme"], "watch": ["globex/secret#1"]}, "globex/secret#1: .*SAML"),
        ({"owners": ["acme"], "watch": ["acme/web#99"]}, "acme/web#99 does not exist"),
        ({"owners": ["acme"], "watch": ["login-fix"]}, "names no pull request"),
        ({"owners": ["acme"], "watch": ["https://git.acme.test/acme/web/pull/2"]}, "is on git.acme.test"),
    ],
)
def test_the_rest_of_github_is_still_routed_and_closed(comms, github, settings, why):
    comms.configure(github=settings)
    github.add("globex/secret", author=ME)
    github.refusing = {"globex"}
    asking = github.add("acme/web", requested=[ME])
    blocked(comms, why)
    assert needs_you(comms) == ["Change 2"]
    asking.review(ME, "APPROVED")
    blocked(comms, why)
    assert needs_you(comms) == []


def test_what_could_not_be_read_is_not_taken_for_done(comms, github):
    comms.configure(github={"owners": ["acme"]})
    damaged = github.add("acme/web", requested=[ME])
    comms.tick()
    damaged["headRefOid"], head = None, damaged["headRefOid"]
    github.add("acme/web", requested=[ME])
    blocked(comms, "1 new event")
    assert needs_you(comms) == ["Change 1", "Change 2"]
    assert len(comms.overview().queue) == 2
    damaged["headRefOid"] = head
    assert comms.tick() == "Quiet."


def test_a_scan_by_hand_lists_what_it_could_read(hub, github):
    hub.configure(github__owners=["acme", "acne"])
    github.add(requested=[ME])
    result = hub.run("comms", "scan", code=3)
    assert ("requested acme/api#1" in result.stdout, "knows no acne" in result.stderr) == (True, True)


@pytest.mark.parametrize("fault", [DROPPED, (200, {}, {"ok": True, "messages": [{"text": "no ts"}]})])
def test_one_channel_holds_up_no_other(comms, slack, fault):
    comms.tick()
    slack.say("first"), slack.say("second", DM)
    slack.faults["conversations.history"] = [fault]
    blocked(comms, TEAM)
    assert needs_you(comms) == ["second"]
    assert comms.tick() == "1 new event(s)."


def test_one_thread_holds_up_neither_its_channel_nor_a_search(comms, slack):
    watched, elsewhere = slack.say("old", age=60), slack.say("old", ELSEWHERE, age=60)
    comms.tick()
    slack.say("reply", thread=watched), slack.say("later")
    slack.say(f"<@{MEMBER}> one", ELSEWHERE, elsewhere)
    slack.say("", ELSEWHERE, blocks=[{"type": "section", "text": f"<@{MEMBER}> two"}])
    slack.faults["conversations.replies"] = [refusal("internal_error")] * 2
    blocked(comms, "internal_error")
    assert needs_you(comms) == [f"<@{MEMBER}> two", f"<@{MEMBER}|robin> one", "later"]
    assert comms.tick() == "1 new event(s)."


def test_under_a_rate_limit_the_channels_take_turns(comms, slack):
    comms.tick()
    slack.say("first"), slack.say("second", DM)
    slack.faults["search.messages"] = [refusal("missing_scope")] * 6
    for _ in range(2):
        RATE_LIMITS.at(comms.hub).remove()
        slack.faults["conversations.history"] = [None, rate_limit(600)]
        blocked(comms, "ratelimited")
    assert needs_you(comms) == ["first", "second"]


def test_an_organizations_token_searches_each_workspace(comms, slack):
    comms.configure(slack={"watch": []})
    slack.workspaces, slack.page_size = {TEAM: "T1", DM: "T1", ELSEWHERE: "T2"}, 1
    comms.tick()
    slack.say(f"<@{MEMBER}> one"), slack.say(f"<@{MEMBER}> two", ELSEWHERE)
    slack.faults["search.messages"] = [refusal("internal_error")]
    blocked(comms, "internal_error")
    assert needs_you(comms) == [f"<@{MEMBER}> two"]
    assert comms.tick() == "1 new event(s)."
