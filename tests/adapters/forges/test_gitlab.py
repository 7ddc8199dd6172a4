"""What only GitLab needs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.bare_hubs import bare_hub
from support.gitea import ME, WRITER
from support.gitlab import QUICK_ACTION

from hub_checks.adapters.forges import locating
from hub_checks.adapters.forges.gaps import Blocked
from hub_checks.adapters.forges.gitlab import text
from hub_checks.adapters.forges.values import LineComment, Proposal, ReviewState, Visibility
from hub_checks.base.hub import Hub

pytest_plugins = ["support.forges"]
ACTING = "Thanks\n/approve\r\n/merge"


@pytest.fixture
def repo(on_gitlab):
    repo = on_gitlab.repo()
    repo.commit("work", {"app.py": "one\ntwo\n"})
    return repo


@pytest.fixture
def found(repo, tmp_path):
    """A connection, and the name of the first merge request."""
    hub = Hub(str(bare_hub(tmp_path / "hub")))
    found = locating.of_remote(hub, repo.remote)
    return found.connect(hub), found.ref(1)


def test_no_text_runs_a_quick_action(on_gitlab, repo, found):
    connection, ref = found
    connection.propose(Proposal(repo.name, "work", "main", "Work", ACTING))
    connection.comment(ref, ACTING, is_pull=True)
    connection.post_review(ref, repo.head(1), ACTING, [LineComment("app.py", 1, ACTING, "RIGHT")])
    assert on_gitlab.gitlab.quick_actions == []
    assert connection.find(ref).reviews[0].body.split() == ACTING.split()
    repo.comment(1, ACTING, is_pull=True)
    assert on_gitlab.gitlab.quick_actions == ["approve", "merge"]


@given(st.lists(st.sampled_from(["/", "merge", "\n", "\r", " ", "\t", "`", "x"])).map("".join))
def test_text_is_harmless_and_reads_back_as_written(written):
    sent = text.harmless(written)
    assert not [found for found in QUICK_ACTION.finditer(sent.strip()) if found[0].split()[0] == "/merge"]
    assert text.as_written(sent) == written.replace("\r", "")


def test_a_review_that_broke_off_is_finished_with_no_comment_twice(on_gitlab, repo, found):
    (connection, ref), posts = found, []
    repo.pull("work")
    comments = [LineComment("app.py", line, f"Line {line}", "RIGHT") for line in (1, 2)]

    def second_post_fails(method, path):
        posts.extend([path] if method == "POST" else [])
        return (429, {}, {}) if method == "POST" and len(posts) == 2 else None

    on_gitlab.server.trouble = second_post_fails
    with pytest.raises(Blocked, match="1 of the review's comments are posted"):
        connection.post_review(ref, repo.head(1), "Two names.", comments)
    connection.post_review(ref, repo.head(1), "Two names.", comments)
    pull = connection.find(ref)
    assert [thread.comments[0].body for thread in pull.threads] == ["Line 1", "Line 2"]
    assert pull.last_reviews()[ME].body == "Two names."
    connection.resolve(pull.threads[0].id, pull.url)
    assert [thread.is_resolved for thread in connection.find(ref).threads] == [True, False]


def test_an_approval_that_a_push_reset_no_longer_counts(repo, found):
    connection, ref = found
    repo.review(repo.pull("work", by=ME), "APPROVED")
    repo.comment(1, "approved this merge request", by="eve", is_pull=True)
    repo.merge_requests[1].approvers.clear()
    verdicts = connection.find(ref).verdicts()
    assert {by: review.state for by, review in verdicts.items()} == {WRITER: ReviewState.DISMISSED}


def test_an_internal_project_is_not_private(repo, found):
    repo.visibility = "internal"
    assert found[0].visibility(repo.name) == Visibility.PUBLIC


def test_a_member_who_awaits_a_seat_cannot_write(repo, found):
    repo.memberships[WRITER] = "awaiting"
    assert [found[0].can_write(repo.name, login) for login in (ME, WRITER)] == [True, False]
