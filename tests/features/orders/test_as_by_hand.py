"""A check gives the verdict that it gives by hand in a whole checkout of the commit."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from features.orders.test_verify import BREAK, CODE, CONFIG
from support.hubs import APP
from support.shell import commit, git, new_repo, run, wait_for, write

MORE = {"src/calc/more.py": "X = 1\n"}
BROKEN_TEST = "def test_far(): assert 0\n"
LOCAL = ("-c", "protocol.file.allow=always")


@pytest.mark.long
@pytest.mark.parametrize(
    "check",
    [
        "! grep -q 'PYTHONPATH=src' Makefile",
        "! grep -qF '; .venv/bin/pytest' Makefile",
        "! [[ -f Makefile ]]",
        "! git diff work~1 -- Makefile | grep -q pytest",
    ],
)
def test_a_check_that_fails_by_hand_fails(job, check):
    run(sys.executable, "-m", "venv", "--without-pip", job.repo / ".venv")
    job.issue("--no-tests", check=check)
    job.work({"Makefile": "test:\n\texport PYTHONPATH=src; .venv/bin/pytest\n"})
    job.receipt(0)
    assert "failed" in job.verify(1)[1]


@pytest.mark.long
def test_the_base_gets_the_same_text_too(job):
    job.issue("--refactor", check="echo 'pytest -x now' > said && grep -c -- -x said && pytest")
    job.work({**MORE, "tests/test_calc.py": ("def test_half():\n    assert half(4) == 2\n", "")})
    job.receipt(4)
    assert job.verify(1)[0] == {"removed"}


@pytest.fixture
def installed(job, on_path):
    """The checkout's venv has the checkout's code, which is sound, as an editable install."""
    project = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["pytest"]\n'
    job.work({CONFIG: project, "check.sh": ".venv/bin/pytest", ".gitignore": ".venv\n*.egg-info"}, "main")
    run("uv", "venv", "-q", "-p", sys.executable, job.repo / ".venv")
    run("uv", "pip", "install", "-q", "-e", ".", cwd=job.repo)
    (on_path / "pytest").unlink()
    return job


@pytest.mark.long
def test_however_the_checkouts_venv_is_started_it_tests_the_commit(installed):
    job = installed
    job.work(BREAK)
    for check in (
        "sh check.sh",
        "PYTHONPATH=tests .venv/bin/pytest",
        "source .venv/bin/activate; python -Im pytest",
    ):
        job.issue(check=check)
        job.receipt()
        assert "test_half" in job.verify(1)[1]
    job.issue(check=f"PYTHONPATH=tests '{job.repo}/.venv/bin/pytest'")
    job.receipt()
    assert "another checkout" in job.verify(3)[1]


@pytest.mark.long
def test_a_check_may_make_its_own_venv(job):
    run(sys.executable, "-m", "venv", "--without-pip", job.repo / ".venv")
    job.verified(check="uv venv --offline && pytest")


@pytest.fixture
def at_home(job, home):
    """The checkout is ~/code."""
    job.repo = job.repo.rename(home / "code")
    job.hub.set_repos(APP, ("acme/infra", job.repo))


@pytest.mark.long
def test_a_venv_named_by_its_full_path_tests_the_commit(at_home, installed):
    job = installed
    job.issue("--refactor", check=f"PYTHONPATH=src {job.repo}/.venv/bin/pytest")
    job.work(MORE)
    job.receipt()
    job.verify(0)
    job.issue("--refactor", check=f"PYTHONPATH={job.repo}/src pytest")
    job.work({"src/calc/other.py": "Y = 2\n"})
    job.receipt()
    job.verify(0)
    job.work(BREAK)
    for check in (
        "PYTHONPATH=tests ~/code/.venv/bin/pytest",
        'export PYTHONPATH=.; "$HOME/code/.venv/bin/python" -c "import calc; assert calc.half(4) == 2"',
    ):
        job.issue("--refactor", check=check)
        job.receipt()
        assert "failed" in job.verify(1)[1]
    job.issue("--refactor", check="env PYTHONPATH=tests ~/code/.venv/bin/pytest")
    job.receipt()
    assert "another checkout" in job.verify(3)[1]


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("check", ["cd '{}' && grep -q '// 2' {}", "grep -q '// 2' '{}/{}'"])
def test_a_check_that_reaches_into_the_checkout_proves_nothing(job, check):
    job.issue("--no-tests", check=check.format(job.repo, CODE))
    job.work({CODE: ("// 2", "// 3")})
    job.receipt(0)
    assert "names the checkout" in job.verify(3)[1]


@pytest.mark.long
def test_a_check_may_name_a_file_that_only_the_checkout_has(at_home, job, monkeypatch):
    monkeypatch.setenv("APP_DIR", str(job.repo))
    write(job.repo / "local.env", "A=1\n")
    job.verified(check=". ~/code/local.env && APP_DIR=. && pytest $APP_DIR/tests")


def clone_as(job, tmp_path, *options):
    """The checkout becomes a clone of what it was."""
    source = job.repo.rename(tmp_path / "source")
    git(source, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *options, source.as_uri(), job.repo)
    return source


@pytest.mark.long
@pytest.mark.parametrize(
    "options", ["--filter=blob:none --sparse", "--filter=tree:0 --sparse --depth=1", "--sparse", "--depth=1"]
)
def test_a_broken_test_outside_a_thin_checkout_fails(job, tmp_path, options):
    job.work({"far/test_far.py": BROKEN_TEST, ".gitattributes": "far export-ignore\n"}, "main")
    clone_as(job, tmp_path, *options.split())
    if "--sparse" in options:
        git(job.repo, "sparse-checkout", "set", "src", "tests")
    job.issue(title="Mend test_far")
    git(job.repo, "switch", "-q", "--detach")
    job.commit = commit(job.repo, "Work", MORE)
    git(job.repo, "switch", "-q", "main")
    job.receipt()
    assert "test_far" in job.verify(1)[1]


def test_files_that_cannot_be_fetched_make_it_unknown(job, tmp_path):
    job.work({"far/test_far.py": BROKEN_TEST}, "main")
    source = clone_as(job, tmp_path, "--filter=blob:none", "--sparse")
    git(job.repo, "sparse-checkout", "set", "src", "tests")
    shutil.rmtree(source)
    job.issue()
    job.work(MORE)
    job.receipt()
    assert "cannot be fetched" in job.verify(3)[1]


@pytest.mark.long
def test_the_users_git_settings_do_not_change_the_copy(job, home):
    job.issue("--no-tests", check="test -L link && test $(wc -c < a.txt) = 2")
    (job.repo / "link").symlink_to("a.txt")
    job.work({"a.txt": "a\n"})
    job.receipt(0)
    git(home, "config", "--global", "core.autocrlf", "true")
    git(home, "config", "--global", "core.symlinks", "false")
    job.verify(0)


@pytest.mark.long
def test_a_submodules_tests_run_and_one_that_is_missing_is_a_doubt(job, tmp_path):
    library = new_repo(tmp_path / "library")
    commit(library, "Test", {"test_far.py": BROKEN_TEST})
    git(job.repo, *LOCAL, "submodule", "add", library, "lib")
    commit(job.repo)
    job.issue("--refactor", title="Mend test_far")
    job.work(MORE)
    job.receipt()
    assert "test_far" in job.verify(1)[1]
    git(job.repo, "submodule", "deinit", "lib")
    job.receipt()
    assert job.verify(3)[0] == {"incomplete"}


@pytest.mark.long
def test_a_large_file_that_is_only_a_pointer_is_a_doubt(job):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    job.work({".gitattributes": "*.bin filter=lfs\n", "data.bin": pointer}, "main")
    job.issue("--refactor")
    job.work(MORE)
    job.receipt()
    assert job.verify(3)[0] == {"incomplete"}


def test_a_test_that_ctest_disables_is_skipped(job):
    if not shutil.which("ctest"):
        pytest.skip("CMake is not installed")
    job.work({"CTestTestfile.cmake": "add_test(a true)\nadd_test(b true)\n"}, "main")
    job.issue("--refactor", check="ctest --output-junit out.xml")
    job.work({"CTestTestfile.cmake": ("b true)", "b false)\nset_tests_properties(b PROPERTIES DISABLED ON)")})
    job.receipt(2)
    assert job.verify(1)[0] == {"skipped"}


@pytest.mark.long
def test_a_report_that_is_cut_off_is_not_passed_over(job):
    job.issue(check="pytest && printf '<testsuite><testcase><failure>' > more.xml")
    job.work(MORE)
    job.receipt()
    assert "more.xml" in job.verify(3)[1]


def left_in(temporary):
    """All but the empty folders that walls need to exist."""
    # Unlike a glob, a walk goes on past a folder that is removed meanwhile.
    found = {f"{parent}/{name}" for parent, inner, names in os.walk(temporary) for name in inner + names}
    return found - {f"{temporary}/{name}-{os.getuid()}" for name in ("hub-checks", "claude")}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.long
@pytest.mark.parametrize(
    ("command", "ending"), [("verify", signal.SIGKILL), ("land", signal.SIGTERM), ("monitor", signal.SIGKILL)]
)
def test_a_killed_command_leaves_no_process_and_no_copy(job, tmp_path, command, ending):
    pids, go = tmp_path / "pids", tmp_path / "go"
    lasting = f"sh -c 'trap \"\" TERM; echo $$ >> {pids}; exec sleep 100'"
    check = (
        f"test -e {go} || exit 0; mkdir d; touch d/f; chmod 500 d; timeout 100 {lasting} & env -i {lasting}"
    )
    if command == "monitor":
        write(job.hub / APP / "monitors.d/a.sh", f"#!/bin/sh\n{check}").chmod(0o755)
    else:
        job.issue("--no-tests", check=f"test -e src/calc/more.py || exit 0; {check}")
        job.work(MORE)
        job.receipt(0)
        job.verify(0)
    go.touch()
    words = ["monitor"] if command == "monitor" else ["order", command, job.id]
    with subprocess.Popen([job.hub / "bin/hub", *words], stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: pids.exists() and len(pids.read_text().split()) == 2)
        process.send_signal(ending)
    wait_for(lambda: not any(is_running(int(pid)) for pid in pids.read_text().split()), 10)
    wait_for(lambda: not left_in(tmp_path / "tmp"), 10)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_when_a_whole_tree_of_processes_is_ended(job, tmp_path, ending):
    """As an agent's shell tool does at its time limit."""
    started = tmp_path / "started"
    job.issue("--no-tests", check=f"test -e src/calc/more.py || exit 0; touch {started}; sleep 100")
    job.work(MORE)
    job.receipt(0)
    with psutil.Popen([job.hub / "bin/hub", "order", "verify", job.id], stdout=subprocess.DEVNULL) as process:
        wait_for(started.exists)
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.send_signal(ending)
    wait_for(lambda: not left_in(tmp_path / "tmp"), 10)
