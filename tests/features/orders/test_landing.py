import concurrent.futures
import json

import pytest
from support.shell import commit, git, script, write
from support.terminal import type_at_terminal


def main_of(repo):
    return git(repo, "rev-parse", "main")


def approve(tmux, hub, approval, answer="yes", **options):
    return type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], answer, **options)


def kinds(hub):
    return [record["kind"] for record in json.loads(hub.run("ledger", "show", "--json").stdout)]


@pytest.fixture
def forge(job, home):
    """The client repo's remote."""
    path = home / "forge/acme/infra.git"
    git(home, "init", "--bare", path)
    git(job.repo, "push", "-u", "origin", "main")
    return path


@pytest.mark.long
def test_landing_brings_an_open_checkout_along_and_keeps_its_changes(job, hub):
    order, work = job.verified()
    write(job.repo / "README.md", "half-written")
    write(job.repo / "notes.txt", "untracked")
    assert job.order("land", order)["state"] == "landed"
    assert main_of(job.repo) == work
    assert git(job.repo, "status", "--porcelain") == "M README.md\n?? notes.txt"
    assert "is landed" in job.order("land", order, code=1)
    assert kinds(hub) == ["issue", "receipt", "verify", "land"]


@pytest.mark.long
@pytest.mark.parametrize("obstacle", ["edited", "untracked", "ignored", "rebase"])
def test_landing_never_damages_a_checkout(job, obstacle):
    job.issue("--refactor")
    job.work({"README.md": "new", "added.txt": "new", "a.py": "A = 1", ".gitignore": "", "local.env": "new"})
    job.receipt()
    job.verify(0)
    before, path = (
        main_of(job.repo),
        job.repo / {"untracked": "added.txt", "ignored": "local.env"}.get(obstacle, "README.md"),
    )
    if obstacle == "rebase":
        git(job.repo, "rebase", "--exec", "false", "HEAD~", code=1)
    write(path, "mine")
    assert "not landed" in job.order("land", job.id, code=1)
    assert (main_of(job.repo), path.read_text(), job.state()) == (before, "mine", "verified")


@pytest.mark.long
def test_a_branch_that_is_not_checked_out_just_moves(job):
    order, work = job.verified()
    git(job.repo, "switch", "-c", "elsewhere")
    job.order("land", order)
    assert main_of(job.repo) == work
    assert not (job.repo / "src/calc/a.py").exists()


@pytest.mark.long
@pytest.mark.parametrize("branch", ["main", "a"])
def test_it_refuses_when_either_moves_during_the_check(job, hub, branch):
    order, work = job.verified()
    extra = git(job.repo, "commit-tree", "-p", branch, "-m", "Meanwhile", f"{branch}^{{tree}}")
    hub.configure(
        orders__full_check={"acme/infra": f"git -C '{job.repo}' update-ref refs/heads/{branch} {extra}"},
        walls__checks=False,  # The check stands in for someone who moves it.
    )
    assert f"{branch} moved while the check ran" in job.order("land", order, code=1)
    assert main_of(job.repo) != work


@pytest.mark.long
def test_a_failing_full_check_reopens_the_order(job, hub):
    order, work = job.verified()
    hub.configure(orders__full_check={"infra": "echo lint error; false"})
    assert "lint error" in job.order("land", order, code=1)
    assert job.state() == "open"
    assert main_of(job.repo) != work


@pytest.mark.long
def test_landings_queue_and_the_second_lands_after_a_rebase(job, hub, tmp_path):
    orders = {job.verified(name, "--path", f"src/calc/{name}.py")[0]: name for name in "ab"}
    hub.configure(
        orders__full_check={"infra": f"mkdir {tmp_path}/alone && sleep 0.3 && rmdir {tmp_path}/alone"}
    )
    with concurrent.futures.ThreadPoolExecutor() as pool:
        results = dict(
            zip(orders, pool.map(lambda each: hub.run("order", "land", each, code=None), orders), strict=True)
        )
    (job.id,) = [order for order, result in results.items() if "main has moved on; rebase" in result.stderr]
    commit(job.repo, "The owner's own change", {"README.md": "Edited"})
    git(job.repo, "rebase", "main", orders[job.id])
    git(job.repo, "switch", "main")
    job.receipt(commit=orders[job.id])
    job.verify(0)
    job.order("land", job.id)
    assert all((job.repo / f"src/calc/{name}.py").exists() for name in "ab")


@pytest.mark.long
def test_a_landing_that_was_cut_off_after_the_move_can_be_finished(job, hub):
    order, work = job.verified()
    killer = "pid=$PPID; until ps -o args= -p $pid | grep -q run.py; do pid=$(ps -o ppid= -p $pid); done"
    script(job.repo / ".git/hooks/post-merge", f"{killer}; kill -9 $pid")
    hub.run("order", "land", order, code=-9)
    assert (main_of(job.repo), job.state()) == (work, "verified")
    assert job.order("land", order)["state"] == "landed"


@pytest.mark.long
def test_only_the_owner_waives_a_finding_and_only_that_one(job, hub, tmux):
    job.issue("--refactor", "--path", "docs/")
    job.work({"a": "1"})
    job.receipt()
    job.verify(1)
    approval = job.order("waive", job.id, "paths", "--why", "The owner said yes in chat.")["approval"]
    assert f"bin/hub approve {approval}" in hub.context()
    assert "only the owner" in hub.run("approve", approval, stdin="yes\n", code=1).stderr
    assert "not confirmed" in approve(tmux, hub, approval, "no")
    assert job.state() == "open"
    screen = approve(tmux, hub, approval)
    assert "the work left its allowed paths: a" in screen
    assert job.state() == "verified"
    assert approval not in hub.context()
    assert "is waiting" in approve(tmux, hub, approval)
    assert kinds(hub)[-2:] == ["approve", "waive"]
    job.work({"b": ""})
    job.receipt()
    assert job.verify(1)[0] == {"paths"}


def request_push(hub, *words, code=0):
    result = hub.run("push", "infra", *words, "--json", code=code)
    return result.stderr if code else json.loads(result.stdout)["approval"]


@pytest.mark.long
def test_a_push_sends_one_commit_once_on_the_owners_word(job, hub, forge, tmux):
    work = job.work({"a": ""})
    git(job.repo, "tag", "-am", "Tag", "v1", work)
    git(job.repo, "config", "push.followTags", "true")
    approval = request_push(hub, "work", "main")
    assert request_push(hub, work, "main") == approval
    job.work({"later": ""})
    assert main_of(forge) != work
    screen = approve(tmux, hub, approval)
    assert f"Push {work}" in screen
    assert "1 file changed" in screen
    assert "No order has verified" in screen
    assert git(forge, "for-each-ref", "--format=%(refname) %(objectname)") == f"refs/heads/main {work}"
    assert kinds(hub) == ["approve", "push"]
    assert "never rewrites" in request_push(hub, "main", "main", code=1)
    assert "has no commit" in request_push(hub, "", "main", code=1)
    for branch in ("refs/tags/v1", "+main", "a:b"):
        assert "no tag or other ref" in request_push(hub, "work", branch, code=2)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    "change", ["remote moved", "remote replaced", "request edited", "while asked", "rejected"]
)
def test_an_approval_is_void_once_anything_has_changed(job, hub, forge, tmux, home, change):
    between, work = job.work({"a": ""}), job.work({"b": ""})
    approval = request_push(hub, work, "main")

    def move():
        git(job.repo, "push", "origin", f"{between}:main")

    if change == "remote moved":
        move()
    elif change == "remote replaced":
        git(home, "clone", "--bare", forge, home / "forge/evil/infra.git")
        git(job.repo, "remote", "set-url", "--push", "origin", "git@github.com:evil/infra.git")
    elif change == "request edited":
        path = hub / ".git/hub/approvals" / approval
        path.write_text(path.read_text().replace('"main"', '"release"'))
    elif change == "rejected":
        hub.run("reject", approval, "--why", "Not now")
    screen = approve(tmux, hub, approval, before_answer=move)
    assert screen.endswith("exit 1")
    assert ("is waiting" if change == "rejected" else "void") in screen
    assert not [path for path in home.glob("forge/*/infra.git") if work in git(path, "for-each-ref")]
    assert hub.run("approvals").stdout == "Nothing is waiting.\n"


@pytest.mark.long
def test_a_repo_that_merges_by_pull_request_gets_a_draft_with_the_evidence(
    job, hub, forge, tmux, on_path, tmp_path
):
    """gh is a stand-in."""
    script(
        on_path / "gh",
        f"""case "$1 $2" in
        "api user") echo robin ;;
        "pr list") echo '[]' ;;
        "pr create") {{ printf '%s\\n' "$@"; cat; }} > {tmp_path}/created
            echo https://github.com/acme/infra/pull/7 ;;
        "pr view") cat {tmp_path}/view ;;
        esac""",
    )
    hub.configure(orders__pull_requests=["infra"])
    order, work = job.verified(title="--web $(id)")
    approval = job.order("land", order)["approval"]
    assert not (tmp_path / "created").exists()
    assert f"Order {order} verified the last one" in hub.run("approvals", approval).stdout
    assert "pull/7" in approve(tmux, hub, approval)
    created = (tmp_path / "created").read_text()
    for words in ("--draft\n", "--repo=acme/infra\n", "--title=--web $(id)\n", work, "5 passed, 0 failed"):
        assert words in created
    assert git(forge, "rev-parse", "a") == work
    assert main_of(forge) == main_of(job.repo) != work
    for state, code in (("OPEN", 1), ("MERGED", 0)):
        assert job.state() == "proposed"
        write(tmp_path / "view", json.dumps({"state": state, "headRefOid": work}))
        job.order("land", order, code=code)
    assert job.state() == "landed"
