"""Two clones update before either has synced."""

import time

import pytest
from support.shell import COPIER, commit, git, replace, run, write
from support.updates import RULES, release


@pytest.mark.parametrize(("way", "first_to_sync"), [("hub", "older"), ("copier", "newer")])
@pytest.mark.long
def test_the_newer_template_stands_whoever_updated_last(
    source, hub, remote, other, tmp_path, way, first_to_sync
):
    def update(clone, ref, seconds_ago):
        date = {"GIT_COMMITTER_DATE": f"@{int(time.time()) - seconds_ago} +0000"}
        if way == "hub":
            clone.run("update", "--ref", ref, env=date)
        else:
            run(*COPIER, "update", "--defaults", "-r", ref, cwd=clone.root)
            clone.git("add", "--all")
            clone.git("commit", "--no-verify", "-m", "Update", env=date)

    write(source / "template/roles/short-lived.md", "Soon removed.\n")
    older = release(source)
    git(source, "rm", "template/roles/short-lived.md")
    replace(source / RULES, "Read only on demand.", "Read what you need.")
    replace(source / "hub_checks/fronts/cli/catalog.py", "Add a dated entry", "Add a newer entry")
    newer = commit(source)
    commit(other.root, files={"AGENTS.md": (other / "AGENTS.md").read_text() + "My own rule.\n"})
    update(hub, newer, seconds_ago=60)
    update(other, older, seconds_ago=0)
    if way == "hub":
        source.rename(tmp_path / "out of reach")
    for clone in (other, hub) if first_to_sync == "older" else (hub, other):
        clone.sync(None)

    for path in (".hub", ".copier-answers.yml"):
        assert git(remote, "rev-parse", f"main:{path}") == hub.git("rev-parse", f"HEAD:{path}")
    assert newer[:7] in git(remote, "show", "main:.copier-answers.yml")
    assert "Add a newer entry" in git(remote, "show", "main:.hub/hub_checks/fronts/cli/catalog.py")
    rules = git(remote, "show", "main:AGENTS.md")
    assert "Read what you need." in rules
    assert rules.endswith("My own rule.")
    if way == "hub":
        names = git(remote, "ls-tree", "-r", "--name-only", "main")
        assert "short-lived" not in names
        assert ".clash-" not in names
