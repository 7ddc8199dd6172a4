import pytest
from support.bare_hubs import bare_hub
from support.gitea import ME, STRANGER, WRITER

from hub_checks.adapters.forges import links, locating, marks
from hub_checks.adapters.forges.values import Checks, Proposal, PullState, ReviewState
from hub_checks.base.hub import Hub

pytest_plugins = ["support.gitea"]
pytestmark = pytest.mark.slow


@pytest.fixture
def hub(tmp_path):
    return Hub(str(bare_hub(tmp_path / "hub")))


@pytest.fixture
def repo(gitea):
    return gitea.repo()


def connect(hub, repo):
    found = locating.of_remote(hub, repo.remote)
    assert found.name == repo.name
    return found.connect(hub), found


def test_labelled_issues_tell_who_labelled_them(hub, repo):
    wanted, pushed, _ = (repo.issue(title, "Text") for title in ("One", "Two", "Three"))
    repo.label(wanted, "agent")
    repo.label(pushed, "agent", by=STRANGER)
    connection, found = connect(hub, repo)
    issues = connection.labelled(found.name, "agent")
    assert [issue.title for issue in issues] == ["One", "Two"]
    assert connection.labelled(found.name, "no such label") == []
    setters = [connection.labelling(issue, "agent").by for issue in issues]
    assert [(by, connection.can_write(found.name, by)) for by in setters] == [
        (WRITER, True),
        (STRANGER, False),
    ]
    link = links.parse_issue(repo.issue_url(wanted))
    assert connection.issue(locating.of_link(hub, link).ref(link.number)) == issues[0]
    urls = {marks.comment_once(connection, issues[0].ref, "Done", "key", is_pull=False) for _ in range(2)}
    assert (len(urls), [author for author, _ in repo.comments(wanted)]) == (1, [ME])


def test_a_pull_request_is_followed_to_its_merge(hub, repo):
    head = repo.commit("work", {"app.py": "one\ntwo\n"}, by=ME)
    connection, found = connect(hub, repo)
    proposal = Proposal(found.name, "work", "main", "Work", "Evidence", head)
    url = connection.propose(proposal)
    assert connection.propose(proposal) == url
    ref = found.ref(links.parse(url).number)
    repo.status(head, "failure", "unit", "2 failed", "https://ci.example.com/1")
    repo.review(ref.number, "REQUEST_CHANGES", "No", comments=[("app.py", 2, "Why?")])
    pull = connection.find(ref, with_talk=True)
    assert (pull.state, pull.checks) == (PullState.DRAFT, Checks.FAILING)
    assert pull.verdicts()[WRITER].state == ReviewState.CHANGES_REQUESTED
    assert connection.failed_checks(pull) == [("unit", "https://ci.example.com/1", "2 failed")]
    merged = repo.merge(ref.number, "squash")
    assert connection.progress(ref) == (PullState.MERGED, head, merged)
    assert connection.propose(proposal) == url
