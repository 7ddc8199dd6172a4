"""Work that was merged on the forge, by any way, closes its order."""

import pytest
from support.shell import commit, git, new_repo

from hub_checks.features.orders import merges

WAYS = {
    "merge": [("merge", "--no-ff", "--no-edit", "work")],
    "squash": [("merge", "--squash", "work"), ("commit", "-m", "Squashed")],
    "rebase": [("cherry-pick", "main..work")],
}


@pytest.fixture
def repo(tmp_path, home):
    repo = new_repo(tmp_path / "code", "git@github.com:acme/infra.git")
    commit(repo, "Start", {"a.txt": "1\n2\n3\n"})
    git(repo, "switch", "-qc", "work")
    commit(repo, "One", {"a.txt": "1\n2\n3\n4\n"})
    commit(repo, "Two", {"b [1].txt": "b\n"})
    git(repo, "switch", "-q", "main")
    commit(repo, "Others", {"a.txt": "0\n1\n2\n3\n"})
    return repo


def merged_as(repo):
    return merges.merged_as(str(repo), git(repo, "rev-parse", "work"), git(repo, "rev-parse", "main"))


@pytest.mark.parametrize("way", WAYS)
def test_work_is_found_even_after_its_lines_have_changed_again(repo, way):
    assert not merged_as(repo)
    for words in WAYS[way]:
        git(repo, *words)
    arrived = git(repo, "rev-parse", "work" if way == "merge" else "main")
    commit(repo, "Later", {"a.txt": "0\n1\n2\n3\nfour\n"})
    assert merged_as(repo) == arrived


def test_a_part_of_the_work_or_something_like_it_is_no_merge(repo):
    git(repo, "cherry-pick", "work^")
    assert not merged_as(repo)
    commit(repo, "Alike", {"b [1].txt": "c\n"})
    assert not merged_as(repo)


@pytest.mark.long
def test_land_closes_an_order_that_was_squashed_upstream(job, home, tmp_path):
    git(home, "init", "--bare", "forge/acme/infra.git")
    git(job.repo, "push", "-u", "origin", "main")
    order, work = job.verified()
    before = git(job.repo, "rev-parse", "main")
    squashed = git(job.repo, "commit-tree", f"{work}^{{tree}}", "-p", "main", "-m", "Squashed")
    git(job.repo, "push", "origin", f"{squashed}:refs/heads/main")
    assert f"origin/main has it as {squashed[:9]}" in job.hub.run("order", "land", order).stdout
    assert (job.state(), git(job.repo, "rev-parse", "main")) == ("landed", before)
