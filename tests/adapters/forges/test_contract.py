"""What every forge promises. Each test runs on GitHub, an Enterprise server, GitLab and a real Gitea."""

import pytest
from support.bare_hubs import bare_hub
from support.gitea import ME, STRANGER, WRITER
from support.json_server import LOST, SILENT

from hub_checks.adapters.forges import links, locating, marks, rest, visibility
from hub_checks.adapters.forges.gaps import Blocked, NotPosted
from hub_checks.adapters.forges.github import api
from hub_checks.adapters.forges.values import (
    Checks,
    LineComment,
    Proposal,
    PullState,
    ReviewState,
    Visibility,
)
from hub_checks.base.hub import Hub

pytest_plugins = ["support.forges"]
pytestmark = pytest.mark.slow

TROUBLES = {
    "down": (503, {}, "<html>Back soon</html>"),
    "broken": (500, {}, {"message": "Internal Server Error"}),
    "limited": (429, {"Retry-After": "60"}, {"message": "Too many requests"}),
    "signed out": (401, {}, {"message": "Bad credentials"}),
    "behind a sign-in page": (200, {}, "<html>Sign in</html>"),
    "cut off": (200, {"Content-Length": 99}, "[]"),
    "hung up": LOST,
}


@pytest.fixture
def hub(tmp_path):
    return Hub(str(bare_hub(tmp_path / "hub")))


@pytest.fixture
def repo(forge):
    return forge.repo()


@pytest.fixture
def found(hub, forge, repo):
    """The repo, as the hub finds it from its remote."""
    found = locating.of_remote(hub, repo.remote)
    assert (found.forge.name, found.name) == (forge.name, repo.name)
    return found


@pytest.mark.long
def test_labelled_issues_tell_who_labelled_them(hub, repo, found):
    wanted, pushed, done, dropped, _ = (repo.issue(title, "Text") for title in "ABCDE")
    for number in (wanted, done, dropped):
        repo.label(number, "agent")
    repo.label(pushed, "agent", by=STRANGER)
    repo.unlabel(dropped, "agent")
    repo.close(done)
    connection = found.connect(hub)

    issues = connection.labelled(found.name, "agent")
    assert [(issue.title, issue.body, issue.author) for issue in issues] == [
        ("A", "Text", STRANGER),
        ("B", "Text", STRANGER),
    ]
    assert connection.labelled(found.name, "no such label") == []
    assert [connection.labelling(issue, "agent").by for issue in issues] == [WRITER, STRANGER]
    assert [connection.can_write(found.name, by) for by in (WRITER, STRANGER, "nobody")] == [
        True,
        False,
        False,
    ]
    assert connection.labelling(connection.issue(found.ref(dropped)), "agent") is None
    assert not connection.issue(found.ref(done)).is_open
    assert connection.issue(found.ref(999)) is None
    link = links.parse_issue(issues[0].url)
    assert issues[0].url == repo.issue_url(wanted)
    assert connection.issue(locating.of_link(hub, link).ref(link.number)) == issues[0]


def test_an_edit_after_the_label_is_told(hub, forge, repo, found):
    untouched, retitled, rewritten = numbers = [repo.issue("Title", "Text") for _ in range(3)]
    for number in numbers:
        repo.label(number, "agent")
    repo.edit(retitled, STRANGER, title="Another")
    repo.edit(rewritten, STRANGER, body="Something else")
    repo.comment(untouched, "A comment is no edit")
    connection = found.connect(hub)
    issues = connection.labelled(found.name, "agent")
    assert [connection.labelling(issue, "agent").editors for issue in issues] == [[], [STRANGER], [STRANGER]]


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("forge", ["github", "enterprise", "gitlab", "gitea"], indirect=True)
def test_a_pull_request_is_followed_to_its_merge(hub, repo, found):
    first = repo.commit("work", {"app.py": "one\ntwo\n"}, by=ME)
    connection = found.connect(hub)
    proposal = Proposal(found.name, "work", "main", "Work", "Evidence", first)
    url = connection.propose(proposal)
    assert connection.propose(proposal) == url
    ref = found.ref(links.parse(url).number)
    assert url == repo.pull_url(ref.number)
    pull = connection.find(ref, with_talk=True)
    assert (pull.state, pull.checks, pull.author, pull.body) == (PullState.DRAFT, Checks.NONE, ME, "Evidence")

    repo.status(first, "success", "lint")
    repo.status(first, "failure", "unit", "2 failed", "https://ci.example.com/1")
    repo.review(ref.number, "REQUEST_CHANGES", "No", comments=[("app.py", 2, "Why?")])
    pull = connection.find(ref, with_talk=True)
    verdict, (thread,) = pull.verdicts()[WRITER], pull.threads
    assert (pull.checks, verdict.state, verdict.head) == (
        Checks.FAILING,
        ReviewState.CHANGES_REQUESTED,
        first,
    )
    assert (thread.path, thread.line, thread.comments[0].body) == ("app.py", 2, "Why?")
    assert connection.failed_checks(pull) == [("unit", "https://ci.example.com/1", "2 failed")]

    second = repo.push(ref.number, {"fix.py": "three\n"}, by=ME)
    pull = connection.find(ref, with_talk=True)
    assert pull.checks in (Checks.NONE, Checks.RUNNING)
    assert connection.failed_checks(pull) == []
    for state, checks in {"pending": Checks.RUNNING, "success": Checks.PASSING}.items():
        repo.status(second, state, "unit")
        assert connection.find(ref, with_talk=True).checks == checks
    repo.review(ref.number, "APPROVED")
    verdict = connection.find(ref).verdicts()[WRITER]
    assert (verdict.state, verdict.head) == (ReviewState.APPROVED, second)

    merged = repo.merge(ref.number, "squash")
    assert connection.progress(ref) == (PullState.MERGED, second, merged)
    assert connection.propose(proposal._replace(commit=second)) == url
    assert connection.find(found.ref(999)) is None


@pytest.mark.long(but_first=True)
def test_a_review_is_asked_for_posted_and_asked_for_again(hub, repo, found):
    first = repo.commit("theirs", {"app.py": "one\ntwo\n"})
    ref = found.ref(repo.pull("theirs"))
    repo.commit("mine", {"own.py": "one\n"}, by=ME)
    own = found.ref(repo.pull("mine", by=ME))
    repo.request(ref.number, ME)
    connection = found.connect(hub)

    survey = connection.survey([repo.owner], [found.ref(999)])
    assert ([pull.ref for pull in survey.mine], survey.requested) == ([own], {ref})
    assert (survey.named, connection.gaps.missed, connection.me) == ({found.ref(999): None}, [], ME)
    (pull,) = survey.others
    (file,) = connection.changes(pull).files
    assert (pull.requested, file.path, file.status) == ([ME], "app.py", "added")
    assert (file.shows("RIGHT", 2), file.shows("RIGHT", 3)) == (True, False)

    url = connection.post_review(ref, first, "One name.", [LineComment("app.py", 2, "Name it.", "RIGHT")])
    pull = connection.find(ref, with_talk=True)
    review, (thread,) = pull.last_reviews()[ME], pull.threads
    assert (review.url, review.body, review.head) == (url, "One name.", first)
    assert (review.state, pull.requested) == (ReviewState.COMMENTED, [])
    assert (thread.line, thread.comments[0].body, pull.comments) == (2, "Name it.", [])

    second = repo.push(ref.number, {"more.py": "three\n"})
    (pull,) = connection.survey([repo.owner], []).others
    assert (pull.head, pull.last_reviews()[ME].head) == (second, first)
    assert [file.path for file in connection.changes_since(pull, first).files] == ["more.py"]
    assert connection.changes_since(pull, "f" * 40) is None
    repo.review(ref.number, "REQUEST_CHANGES", "Not yet", by=ME)
    repo.request(ref.number, ME)
    assert connection.find(ref).requested == [ME]


def test_a_misspelt_owner_does_not_look_quiet(hub, found):
    connection = found.connect(hub)
    assert connection.mine(["acne"]) == []
    assert [gap.scope for gap in connection.gaps.missed] == ["acne"]


def test_visibility(hub, forge):
    seen = [visibility.by_its_forge(hub, repo.remote) for repo in (forge.repo(), forge.repo("web", True))]
    assert seen == [Visibility.PUBLIC, Visibility.PRIVATE]


@pytest.mark.parametrize(
    "forge", ["github", "gitlab", pytest.param("gitea", marks=pytest.mark.long)], indirect=True
)
def test_every_page_is_read(hub, forge, repo, found):
    count = 51 if forge.name == "gitea" else 201
    numbers = [repo.issue(f"Issue {at}") for at in range(count)]
    head = repo.commit("work", {"app.py": "one\n"})
    ref = found.ref(repo.pull("work"))
    repo.status(head, "failure", "first")
    for at, number in enumerate(numbers):
        repo.label(number, "agent")
        repo.unlabel(numbers[0], "agent")
        repo.label(numbers[0], "agent")
        repo.comment(ref.number, f"Comment {at}", is_pull=True)
        repo.status(head, "success", f"check {at}")
    repo.status(head, "failure", "last")
    repo.unlabel(numbers[0], "agent")
    repo.label(numbers[0], "agent", by=STRANGER)
    connection = found.connect(hub)

    issues, pull = connection.labelled(found.name, "agent"), connection.find(ref, with_talk=True)
    assert [issue.ref.number for issue in issues] == numbers
    assert connection.labelling(issues[0], "agent").by == STRANGER
    assert [said.body for said in pull.comments] == [f"Comment {at}" for at in range(count)]
    assert connection.comments(ref, is_pull=True) == pull.comments
    assert [check.name for check in connection.failed_checks(pull)] == ["first", "last"]


@pytest.mark.long
def test_a_forge_in_trouble_gives_no_answer_rather_than_an_empty_one(hub, forge, repo, found):
    repo.label(repo.issue("One"), "agent")
    repo.commit("work", {"app.py": "one\n"})
    ref = found.ref(repo.pull("work"))
    (issue,), pull = found.connect(hub).labelled(found.name, "agent"), found.connect(hub).find(ref)
    questions = [
        lambda connection: connection.labelled(found.name, "agent"),
        lambda connection: connection.issue(issue.ref),
        lambda connection: connection.labelling(issue, "agent"),
        lambda connection: connection.can_write(found.name, WRITER),
        lambda connection: connection.find(ref),
        lambda connection: connection.progress(ref),
        lambda connection: connection.failed_checks(pull),
        lambda connection: connection.comments(ref, is_pull=True),
        lambda connection: connection.gaps.whole(connection.mine([repo.owner])),
    ]
    for fault in TROUBLES.values():
        forge.server.trouble = lambda *_: None
        connections = [found.connect(hub) for _ in questions]
        forge.server.trouble = lambda *_, fault=fault: fault
        for ask, connection in zip(questions, connections, strict=True):
            with pytest.raises(Blocked):
                ask(connection)
        assert visibility.by_its_forge(hub, repo.remote) == Visibility.UNKNOWN


def test_a_forge_that_hangs_is_given_up_on(hub, forge, found, monkeypatch):
    connection = found.connect(hub)
    monkeypatch.setattr(rest, "REQUEST_SECONDS", 0.3)
    monkeypatch.setattr(api, "REQUEST_SECONDS", 0.3)
    forge.server.trouble = lambda *_: SILENT
    with pytest.raises(Blocked, match=r"timed out|no answer in"):
        connection.labelled(found.name, "agent")


def test_what_is_posted_through_trouble_is_there_once(hub, forge, repo, found):
    ref = found.ref(repo.issue("One"))
    head = repo.commit("work", {"app.py": "one\n"}, by=ME)
    proposal = Proposal(found.name, "work", "main", "Work", "Evidence", head)

    def comment():
        return marks.comment_once(found.connect(hub), ref, "Done", "key", is_pull=False)

    forge.server.trouble = lambda method, _: TROUBLES["limited"] if method == "POST" else None
    with pytest.raises(NotPosted, match="try again in 60 s") as refusal:
        comment()
    assert refusal.value.may_pass
    assert repo.comments(ref.number) == []

    forge.server.trouble = lambda method, _: LOST if method == "POST" else None
    for post in (comment, lambda: found.connect(hub).propose(proposal)):
        with pytest.raises(Blocked):
            post()
    forge.server.trouble = lambda *_: None
    assert comment() == comment()
    assert [author for author, _ in repo.comments(ref.number)] == [ME]
    url = found.connect(hub).propose(proposal)
    assert [pull.url for pull in found.connect(hub).mine([repo.owner])] == [url]
