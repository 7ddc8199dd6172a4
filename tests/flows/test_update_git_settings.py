"""A hub is made and updated alike, whatever the user's git config says."""

import shutil

import pytest
from support.hubs import ANSWERS, Hub, copier_copy
from support.shell import commit, contents, git, new_repo, replace, run, script, write
from support.updates import RULES, release

SETTINGS = {
    "feature.manyFiles": "true",
    "core.splitIndex": "true",
    "core.autocrlf": "true",
    "core.safecrlf": "true",
    "core.symlinks": "false",
    "core.fileMode": "false",
    "core.abbrev": "4",
    "apply.whitespace": "fix",
    "color.ui": "always",
    "diff.noprefix": "true",
    "diff.external": "false",
    "merge.conflictStyle": "zdiff3",
    "status.showUntrackedFiles": "no",
    "clone.defaultRemoteName": "upstream",
    "safe.bareRepository": "explicit",
    "i18n.commitEncoding": "KOI8-R",
}


def configure(home, settings):
    for key, value in settings.items():
        git(home, "config", "--global", key, value)


def assert_updates(hub, source):
    replace(hub / "AGENTS.md", "## The hub", "Two spaces end this line.  \n\n## The hub")
    commit(hub.root)
    expected = (hub / "AGENTS.md").read_bytes().replace(b"Read on demand.", b"Read only on demand.")
    hub.run("update")
    assert (hub / "AGENTS.md").read_bytes() == expected
    assert hub.git("show", "HEAD:templates/logs.md") == "New."
    assert "Add a dated entry" in hub.run("--help").stdout
    assert hub.git("status", "--porcelain") == ""


@pytest.fixture
def released(source):
    write(source / "template/templates/logs.md", "New.\n")
    release(source)
    return source


@pytest.mark.long
def test_an_update_under_the_users_settings(hub, released, home):
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key")
    configure(home, {"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingKey": home / "key"})
    configure(home, SETTINGS)
    assert_updates(hub, released)
    assert "\ngpgsig " in hub.git("cat-file", "commit", "HEAD")


@pytest.mark.long
def test_an_update_runs_no_hook_of_the_users_and_heeds_no_global_ignore(hub, released, home):
    script(home / "hooks/post-checkout", "exit 1")
    configure(home, {"core.hooksPath": home / "hooks"})
    write(home / ".config/git/ignore", "logs*\ncli/\n")
    write(home / ".config/copier/settings.yml", "defaults: {model: haiku}\n")
    assert_updates(hub, released)


@pytest.mark.long
def test_an_update_of_a_sha_256_repo(hub, released):
    shutil.rmtree(hub / ".git")
    hub.git("init", "--object-format=sha256")
    hub.run("setup")
    assert_updates(hub, released)
    replace(hub / "AGENTS.md", "Reply briefly.", "Reply in verse.")
    commit(hub.root)
    replace(released / RULES, "Reply briefly.", "Reply at length.")
    commit(released)
    hub.run("update", "--prefer", "mine")
    assert "Reply in verse." in (hub / "AGENTS.md").read_text()


@pytest.mark.long
def test_a_hub_is_made_the_same_under_the_users_settings(template, first_hub, home, tmp_path):
    configure(home, SETTINGS)
    hub = Hub(tmp_path / "made")
    answers = [f"--{key}={value}" for key, value in ANSWERS.items()]
    run(template / "scripts/new-hub", hub.root, *answers, env={"GIT_DEFAULT_HASH": "sha256"})
    for directory in (".hub", "bin", "roles"):
        assert contents(hub / directory) == contents(first_hub / directory)
    assert (hub / ".copier-answers.yml").read_text() == (first_hub / ".copier-answers.yml").read_text()
    assert hub.git("ls-tree", "HEAD", "bin/hub").startswith("100755")
    assert hub.run("update").stdout == "Already up to date.\n"


@pytest.mark.long
def test_plain_copier_makes_scripts_that_run_when_git_converts_line_endings(template, home, tmp_path):
    configure(home, {"core.autocrlf": "true"})
    copier_copy(template, tmp_path / "hub")
    assert "usage" in Hub(tmp_path / "hub").run("--help").stdout


def test_an_import_heeds_no_global_ignore(hub, home, tmp_path):
    old = new_repo(tmp_path / "old")
    write(old / "hub.conf", "HUB_NAME=old\n")
    write(old / "ops/logs/STATE.md", "## Open\n- rotate them\n")
    write(home / ".config/git/ignore", "logs\n")
    report = hub.run("import", old).stdout
    assert "rotate them" in (hub / "ops/logs/STATE.md").read_text()
    assert "ops/logs" not in report
