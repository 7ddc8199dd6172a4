import pytest
from support.github import ME

from hub_checks.base.errors import UnknownError
from hub_checks.features.comms.github import facts

pytest_plugins = ["support.github"]


def test_facts_are_live_and_a_reply_is_no_review(github, github_desk):
    hub, pull = github_desk(), github.add(requested=["Kim", "acme/core"])
    thread = pull.thread(ME, "Name this")
    pull.review(ME, body="One point")
    pull.review("Lee", "APPROVED")
    pull.push()
    pull.review("Lee", body="Still fine")
    pull.reply(thread, ME, "Thanks")
    pull.reply(thread, "sam", "Done")
    pull.review(ME, "PENDING", "Not sent yet")

    reviewers = {ME: "COMMENTED", "lee": "APPROVED"}
    expected = facts.Facts("open", reviewers, ["kim", "acme/core"], ["lee"], ME)
    assert facts.pull_request(hub, "Acme/API", 1) == expected
    for state, name in (("OPEN", "draft"), ("MERGED", "merged"), ("CLOSED", "closed")):
        pull |= {"state": state, "isDraft": True}
        found = facts.pull_request(hub, "acme/api", 1)
        assert (found.state, found.shows_my_review()) == (name, name == "merged")


def test_missing_is_not_unknown(github, github_desk):
    hub = github_desk()
    github.add(author=None)
    assert not facts.pull_request(hub, "acme/api", 1).shows_my_review()
    for repo, number in (("acme/api", 2), ("acme/none", 1), ('acme/a"b', 1), ("acme/api", 10**12)):
        assert facts.pull_request(hub, repo, number) is None
    github.fail_next(
        200, {"data": {"repository": None}, "errors": [{"type": "FORBIDDEN", "message": "SAML"}]}
    )
    with pytest.raises(UnknownError, match=r"^BLOCKED.*SAML"):
        facts.pull_request(hub, "acme/api", 1)
