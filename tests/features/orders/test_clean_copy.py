import json
import os

import pytest
from support.shell import commit, contents, git, new_repo, script, write

from hub_checks.base.errors import UnknownError
from hub_checks.features.orders import clean_copy, run_logs


def said(copy, command):
    check = copy.run(command)
    assert check.code == 0, check.tail
    return check.tail.split()


def test_one_copy_serves_two_commits_and_files_laid_over_them(project):
    base = project.commit({"code": "old ", "old_test": "old ", ".gitignore": "built"})
    (project.repo / "old_test").unlink()
    work = project.commit({"code": "new ", "new [test]": "new "})
    with project.copy() as copy:
        assert said(copy, "touch built; cat code") == ["new"]
        copy.switch(base)
        copy.lay(work, ["new [test]", "old_test", "in neither"])
        copy.write({"deep/spliced": b"both "})
        assert said(copy, "test ! -e built && test ! -e old_test && cat code new* deep/*") == [
            "old",
            "new",
            "both",
        ]
        copy.switch(base)
        assert said(copy, "ls") == ["README.md", "code", "old_test"]


def test_a_submodule_follows_the_commit(project, tmp_path):
    library = new_repo(tmp_path / "library")
    git(project.repo, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    base = project.commit({})
    commit(project.repo / "lib", files={"more": ""})
    project.commit({})
    with project.copy() as copy:
        assert said(copy, "ls lib") == ["README.md", "more"]
        copy.switch(base)
        assert said(copy, "ls lib") == ["README.md"]


def test_what_a_prepare_command_builds_is_built_again_for_other_code(project):
    base = project.commit({"code": "old"})
    project.commit({"code": "new"})
    with project.copy(prepare="mkdir out && cp code out") as copy:
        assert said(copy, "cat out/code") == ["new"]
        copy.lay(base, ["code"])
        assert said(copy, "cat out/code") == ["old"]


def test_libraries_are_installed_again_only_for_another_lock_file(project, on_path, tmp_path):
    script(on_path / "npm", f"mkdir -p node_modules; cat package-lock.json >> '{tmp_path}/installs'")
    first = project.commit({"package-lock.json": "1"})
    second = project.commit({"package-lock.json": "2"})
    project.commit({"code": ""})
    with project.copy() as copy:
        for step in (project.head, second, first):
            copy.switch(step)
            said(copy, "test -d node_modules")
    assert (tmp_path / "installs").read_text() == "21"


@pytest.mark.parametrize("is_full_path", [False, True])
def test_a_workspaces_borrowed_libraries_lead_to_the_copys_code(project, is_full_path):
    project.needs("node")
    package = json.dumps({"workspaces": ["calc"], "dependencies": {"library": "1"}})
    project.commit(
        {"package.json": package, "calc/index.js": "console.log('commit')", ".gitignore": "node_modules"}
    )
    write(project.repo / "calc/index.js", "console.log('checkout')")
    write(project.repo / "node_modules/library/index.js", "require('calc')")
    (project.repo / "node_modules/calc").symlink_to(project.repo / "calc" if is_full_path else "../calc")
    before = contents(project.repo)
    with project.copy(prepare="npm install --no-package-lock") as copy:
        assert said(copy, "node node_modules/library && echo >> node_modules/library/index.js") == ["commit"]
    assert contents(project.repo) == before


def test_an_ignored_file_is_left_behind_until_it_is_named(project):
    project.commit({".gitignore": ".env\ndata\n__pycache__\n", "settings.ini": "commit "})
    for name in (".env", "data/a.csv", "__pycache__/a.pyc", "settings.ini"):
        write(project.repo / name, "checkout ")
    repo, named = str(project.repo), clean_copy.Setup(bring=[".env", "data", "*.ini", "absent"])
    assert clean_copy.left_behind(repo, clean_copy.Setup()) == [".env", "data"]
    assert clean_copy.left_behind(repo, named) == []
    assert project.run("cat .env").has_failed
    with project.copy(bring=named.bring) as copy:
        assert said(copy, "cat .env data/a.csv settings.ini") == ["checkout", "checkout", "commit"]
    before = clean_copy.fingerprint(repo, named)
    assert clean_copy.fingerprint(repo, named) == before
    write(project.repo / ".env", "other")
    assert clean_copy.fingerprint(repo, named) != before


@pytest.mark.parametrize("name", ["../notes", "/notes", "~/notes"])
def test_only_the_repos_own_files_are_brought(project, name):
    project.commit({})
    with project.copy(bring=[name]) as copy, pytest.raises(UnknownError, match="outside the repo"):
        copy.run("true")


def test_each_run_has_a_log_and_both_their_size_and_number_are_bounded(project, tmp_path, monkeypatch):
    monkeypatch.setattr(run_logs, "KEPT_RUNS", 2)
    project.commit({})
    with project.copy(logs=str(tmp_path / "logs")) as copy:
        logs = [copy.run(command, label="the base").log for command in ("true", "seq 40000", "echo a")]
    assert sorted(map(str, (tmp_path / "logs").iterdir())) == logs[1:]
    assert os.path.getsize(logs[1]) < run_logs.KEPT_BYTES + 100
    assert (tmp_path / logs[2]).read_text() == "== the base: echo a (exit code 0)\na\n"


def test_an_install_that_fails_matters_only_to_a_check_that_fails(project, on_path):
    script(on_path / "npm", "echo no network; exit 1")
    project.commit({"package-lock.json": "1"})
    with project.copy() as copy:
        assert copy.run("true").code == 0
        with pytest.raises(UnknownError, match="`npm ci` did not prepare"):
            copy.run("false")


@pytest.mark.parametrize("needs_results", [True, False])
def test_unread_tests_are_unknown_unless_the_exit_code_is_all_that_is_asked(project, needs_results):
    project.commit({})
    with project.copy(needs_results=needs_results) as copy:
        assert bool(copy.run("echo 3 passed in 0.1s").why_unknown) == needs_results
