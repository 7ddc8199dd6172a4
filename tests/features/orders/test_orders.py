import concurrent.futures
import json

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import commit, git, new_repo
from support.terminal import type_at_terminal


def ids(rows):
    return [row["id"] for row in rows]


@pytest.mark.long
def test_an_order_is_a_readable_file_and_is_in_its_folders_brief(job, hub):
    first = job.issue("--path", "src/", check="pytest -k 'not ```'")
    second = job.issue("--after", first[2:6], title=f"Then rotate {token()}")
    text = (hub / APP / f"orders/{first}.md").read_text()
    assert text.startswith("# Add doubling\n")
    for words in (
        git(job.repo, "rev-parse", "main"),
        "## Why\n\nClients ask.",
        "````sh\npytest -k",
        "`src/`",
    ):
        assert words in text
    assert ids(job.order("list")) == [first, second]
    assert ids(job.order("list", "--ready")) == [first]
    assert f"{second} open (after {first})" in hub.session(APP).start()
    assert first not in hub.context(CI)
    assert f"only once {first} has landed" in job.order("take", second, code=1)
    job.order("drop", first, "--why", "Not needed")
    assert ids(job.order("list")) == [second]
    assert ids(job.order("list", "--all")) == [first, second]
    hub.sync("local only")
    assert hub.git("status", "--porcelain") == ""
    assert token() not in hub.git("log", "-p")
    assert str(job.repo) not in hub.git("log", "-p", "--", "ledger", f"{APP}/orders")


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["--title", " "], "title needs a text"),
        (["--check", f"curl -H 'Authorization: Bearer {token()}'"], "holds a secret"),
        (["--repo", "nowhere"], "name a repo"),
        (["--branch", "nope"], "has no branch"),
        (["--after", "o-12345678"], "there is no order"),
        (["--path", "../x"], "starts at the repo's top"),
    ],
)
def test_a_bad_order_is_refused_and_leaves_nothing(job, hub, words, problem):
    terms = ["--title", "T", "--why", "W", "--check", "true", "--bounds", "B"]
    assert problem in job.order("new", APP, *terms, *words, code=2)
    assert not list(hub.root.glob("*/*/orders/*")) + list(hub.root.glob("ledger/*"))


@pytest.mark.long
def test_a_receipt_that_cannot_be_true_is_refused(job, tmp_path):
    landed = job.verified()[1]
    job.issue()
    base, work = git(job.repo, "rev-parse", "main"), job.work({"b": ""})
    undone, unrelated = job.work({"b": None}), git(job.repo, "commit-tree", "-m", "x", f"{work}^{{tree}}")
    job.order("land", job.order("list", "--state", "verified")[0]["id"])
    for options, problem in (
        ({"commit": "1234567"}, "has no commit"),
        ({"commit": base}, "shows no work"),
        ({"commit": undone}, "shows no work"),
        ({"commit": landed}, "shows no work"),
        ({"commit": unrelated}, "does not build on the order's base"),
    ):
        assert problem in job.receipt(**options, code=1)
    assert "--uncertain" in job.order("receipt", job.id, "--status", "pass", "--commit", work, code=2)
    assert job.state() == "open"
    assert job.receipt(0, status="blocked", commit=base)["state"] == "blocked"
    assert "no receipt of a pass" in job.order("verify", job.id, code=1)
    git(job.repo, "worktree", "add", "--detach", tmp_path / "mine", work)
    assert job.receipt(commit="HEAD", cwd=tmp_path / "mine")["receipt"]["commit"] == work


@pytest.mark.long
def test_taking_has_one_winner_across_clones(job, hub, other):
    orders = [job.issue() for _ in range(3)]
    hub.sync()
    other.sync()
    sessions = [clone.session(APP, name) for clone in (hub, other) for name in ("a", "b")]
    for session in sessions:
        session.start()
    for order in orders:
        with concurrent.futures.ThreadPoolExecutor() as pool:
            results = list(
                pool.map(lambda each, order=order: each.run("order", "take", order, code=None), sessions)
            )
        assert sorted(result.returncode for result in results) == [0, 1, 1, 1]
    winner = next(each for each, result in zip(sessions, results, strict=True) if not result.returncode)
    neighbour = next(each for each in sessions if each.hub is winner.hub and each is not winner)
    stranger = next(each for each in sessions if each.hub is not winner.hub)
    assert "is still here" in neighbour.run("order", "release", order, code=1).stderr
    winner.run("order", "release", order)
    winner.hub.sync()
    stranger.hub.sync()
    stranger.run("order", "take", order)
    assert "on another clone" in winner.run("order", "take", order, code=1).stderr


def test_with_the_remote_out_of_reach_nobody_wins(job, remote):
    job.issue()
    remote.rename(remote.with_name("away"))
    assert "another clone may have it" in job.order("take", job.id, code=3)
    assert job.state() == "open"


@pytest.mark.long
def test_checks_from_another_clone_run_only_once_accepted(job, hub, other, tmux, tmp_path):
    job.issue("--refactor", check=f"touch {tmp_path}/ran; pytest")
    job.work({"a.py": "A = 1"})
    job.receipt()
    hub.sync()
    other.sync()
    (tmp_path / "ran").unlink(missing_ok=True)
    assert "must first run: bin/hub order accept" in other.run("order", "verify", job.id, code=1).stderr
    assert "only the owner" in other.run("order", "accept", job.id, code=1).stderr
    assert not (tmp_path / "ran").exists()
    screen = type_at_terminal(tmux, other.root, ["bin/hub", "order", "accept", job.id], "yes")
    assert "/ran; pytest" in screen
    other.run("order", "verify", job.id)
    other.sync()
    hub.sync()
    assert job.state() == "verified"


@pytest.mark.long
def test_a_title_is_not_read_as_the_label_of_the_next_field(job, hub):
    hub.set_repos(APP, ("acme/area-0", job.repo))
    job.issue(title="It needs a claude.ai login")
    hub.sync("local only")
    hub.run("gates")


@pytest.mark.long
def test_a_repo_may_be_given_by_path(job, hub, tmp_path):
    job.repo = new_repo(tmp_path / "loose")
    job.issue("--repo", job.repo, "--no-tests", check="test -f done")
    job.commit = commit(job.repo, "Straight on the branch", {"done": "yes"})
    job.receipt(0)
    job.verify(0)
    assert job.order("land", job.id)["state"] == "landed"


@pytest.mark.long
def test_a_private_folders_orders_and_goals_are_hidden(job, hub):
    hub.configure(private=[APP])
    job.issue(title="Layoffs")
    hub.run("goal", "new", APP, "Layoffs")
    session = hub.session(CI)
    for words in (["order", "list"], ["goal", "list"], ["ledger", "show"], ["context"]):
        assert "Layoffs" not in session.run(*words).stdout
    assert "there is no order" in session.run("order", "take", job.id, code=2).stderr


@pytest.mark.long
def test_a_goal_is_landed_only_when_its_orders_are(job, hub):
    def goal(*args, code=0):
        result = hub.run("goal", *args, "--json", code=code)
        return json.loads(result.stdout) if code == 0 else result.stderr

    name = goal("new", APP, "Exports never time out")["id"]
    for state in ("scoped", "planned", "ready", "active", "blocked", "review"):
        assert goal("move", name, state)["state"] == state
    assert "has no order" in goal("move", name, "landed", code=1)
    assert "one of idea" in goal("move", name, "done", code=2)
    order, _ = job.verified("a", "--goal", name)
    assert goal("move", name, "verified")["orders"] == [order]
    assert f"{order} is verified" in goal("move", name, "landed", code=1)
    job.order("land", order)
    goal("move", name, "landed")
    assert goal("link", name, job.issue())["state"] == "active"
    assert len(goal("show", name)["history"]) == 11
