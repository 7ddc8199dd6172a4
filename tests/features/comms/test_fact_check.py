import pytest
from support.github import ME

from hub_checks.adapters.forges.links import PullLink
from hub_checks.adapters.forges.values import ReviewState
from hub_checks.base.errors import UnknownError
from hub_checks.features.comms import fact_check

pytest_plugins = ["support.github"]


def look_up(hub, repo, number):
    return fact_check.look_up(hub, PullLink("github.com", repo, "pull", number))


def test_facts_are_live_and_a_reply_is_no_review(github, github_hub):
    hub, pull = github_hub(), github.add(requested=["Kim", "acme/core"])
    thread = pull.thread(ME, "Name this")
    pull.review(ME, body="One point")
    pull.review("Lee", "APPROVED")
    pull.push()
    pull.review("Lee", body="Still fine")
    pull.reply(thread, ME, "Thanks")
    pull.reply(thread, "sam", "Done")
    pull.review(ME, "PENDING", "Not sent yet")

    found = look_up(hub, "Acme/API", 1)
    verdicts = {login: review.state for login, review in found.pull.verdicts().items()}
    assert verdicts == {ME: ReviewState.COMMENTED, "lee": ReviewState.APPROVED}
    assert (found.pull.requested, found.reviewed_head(), found.me) == (["kim", "acme/core"], ["lee"], ME)
    assert found.pull.state == "open"
    for state, name in (("OPEN", "draft"), ("MERGED", "merged"), ("CLOSED", "closed")):
        pull |= {"state": state, "isDraft": True}
        found = look_up(hub, "acme/api", 1)
        assert (found.pull.state, found.shows_my_review()) == (name, name == "merged")


def test_missing_is_not_unknown(github, github_hub):
    hub = github_hub()
    github.add(author=None)
    assert not look_up(hub, "acme/api", 1).shows_my_review()
    for repo, number in (("acme/api", 2), ("acme/none", 1), ("acme/api", 10**12)):
        assert look_up(hub, repo, number).pull is None
    github.fail_next(
        200, {"data": {"repository": None}, "errors": [{"type": "FORBIDDEN", "message": "SAML"}]}
    )
    with pytest.raises(UnknownError, match=r"^BLOCKED.*SAML"):
        look_up(hub, "acme/api", 1)
