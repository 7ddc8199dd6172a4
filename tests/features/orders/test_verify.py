"""Verifying through the commands, in projects of several kinds."""

import json
import shutil
import sys

import pytest
from support.shell import commit, git, run, script, write

CODE, TESTS, CONFIG = "src/calc/__init__.py", "tests/test_calc.py", "pyproject.toml"
BREAK = {CODE: ("a // 2", "a // 3")}
DOUBLE = {CODE: ("SIZES =", "def double(a):\n    return a * 2\n\n\nSIZES =")}
NEW = "tests/test_new.py"
TESTED = {**DOUBLE, NEW: "from calc import double\ndef test_double(): assert double(2) == 4"}
HALF = "def test_half():\n    assert half(4) == 2\n"


@pytest.mark.long
def test_a_failure_reopens_the_order_with_the_evidence_and_leaves_no_trace(job, tmp_path):
    job.issue(check="pytest || true")
    job.work(BREAK)
    before = sorted(path for path in (job.repo / ".git").rglob("*"))
    job.receipt()
    assert "failed: tests/test_calc.py::test_half" in job.verify(1)[1]
    shown = job.hub.run("order", "show", job.id).stdout
    assert "Not verified" in shown
    assert "4 passed, 1 failed" in shown
    assert "assert 1 == 2" in (job.hub / f".local/logs/orders/{job.id}.log").read_text()
    assert f"{job.id} open (reopened)" in job.hub.context("app")
    assert sorted(path for path in (job.repo / ".git").rglob("*")) == before
    assert not list((tmp_path / "tmp").rglob("hub-check-*"))


@pytest.mark.long
def test_only_what_is_committed_counts(job):
    job.issue()
    job.work({CODE: ("SIZES =", "from . import forgotten\nSIZES =")})
    write(job.repo / "src/calc/forgotten.py", "")
    job.receipt()
    assert "failed" in job.verify(1)[1]


@pytest.mark.long
def test_editing_the_orders_file_or_its_script_changes_nothing(job):
    script(job.repo / "scripts/check", "exec pytest")
    commit(job.repo)
    job.issue("--refactor", check="scripts/check")
    path = job.hub / job.order("show", job.id)["file"]
    path.write_text(path.read_text().replace("scripts/check", "true"))
    assert "The checks as issued:\nscripts/check" in job.hub.run("order", "show", job.id).stdout
    job.work({**BREAK, "scripts/check": ("exec pytest", "exec pytest -k 'not half'")})
    job.receipt(4)
    assert job.verify(1)[0] == {"removed", "old-tests"}


@pytest.mark.long
def test_a_test_dropped_on_the_branch_itself_still_counts(job):
    job.issue("--refactor")
    job.work({TESTS: (HALF, "")}, branch="main")
    job.work({"src/calc/more.py": "X = 1"})
    job.receipt(4)
    assert job.verify(1)[0] == {"removed"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("check", "prepare", "words"),
    [
        ("no-such-runner", "", "could not run"),
        (f"{sys.executable} -m no_such_runner", "", "could not run"),
        ("sleep 60", "", "ran out of time"),
        ("pytest", "echo no registry; false", "did not prepare"),
    ],
)
def test_what_could_not_be_checked_is_unknown(job, check, prepare, words):
    job.hub.configure(orders__timeout=2, orders__prepare={"infra": prepare})
    job.issue(check=check)
    job.work({"a": ""})
    job.receipt()
    assert words in job.verify(3)[1]
    assert job.last["state"] == "submitted"
    assert "only one that is verified" in job.order("land", job.id, code=1)


def test_an_order_may_be_issued_without_tests(job):
    job.issue("--no-tests", check="grep -q Usage README.md")
    job.work({"README.md": "# Usage"})
    job.receipt(0)
    job.verify(0)


@pytest.mark.long
@pytest.mark.parametrize("layout", ["src", "finder", "copy"])
def test_an_install_of_another_checkout_is_not_what_gets_tested(job, on_path, layout):
    """A path in a .pth file, setuptools' import hook, and a plain installed copy."""
    build = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
    mapped = '[tool.setuptools]\npackages = ["calc"]\npackage-dir = {calc = "src/calc"}\n' * (
        layout == "finder"
    )
    project = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["pytest"]\n'
    commit(
        job.repo,
        "Packaged",
        {CONFIG: build + project + mapped, ".gitignore": ".venv\nbuild\n*.egg-info\n__pycache__"},
    )
    run("uv", "venv", "-q", "-p", sys.executable, job.repo / ".venv")
    run("uv", "pip", "install", "-q", *["-e"] * (layout != "copy"), ".", cwd=job.repo)
    assert bool(list(job.repo.glob(".venv/lib/*/site-packages/__editable__*finder.py"))) == (
        layout == "finder"
    )
    (on_path / "pytest").unlink()
    job.issue()
    job.work({CODE: "raise SystemError('this commit')"})
    job.receipt()
    job.verify(1)
    assert "this commit" in (job.hub / f".local/logs/orders/{job.id}.log").read_text()

    new_test = "from calc.more import X\ndef test_x(): assert X + 1 == 2"
    job.work({"src/calc/more.py": "X = 1", "tests/test_more.py": new_test}, branch="honest")
    job.receipt(6)
    job.verify(0)
    job.work({"src/calc/more.py": None}, branch="honest")
    write(job.repo / "src/calc/more.py", "X = 1")
    job.receipt(6)
    job.verify(1)


@pytest.mark.long
def test_an_npm_project(job):
    if not shutil.which("npm"):
        pytest.skip("Node is not installed")
    package = {
        "name": "web",
        "scripts": {"test": "node --test test/*.js"},
        "dependencies": {"two": "file:vendor/two"},
    }
    tests = """\
const { test, describe } = require('node:test');
const assert = require('node:assert');
const { half } = require('../lib.js');

describe('half', () => {
  test('of four', () => {
    assert.equal(half(4), 2);
  });
  test('of six', () => {
    assert.equal(half(6), 3);
  });
});
"""
    files = {
        "lib.js": "exports.half = (a) => a / require('two');",
        "test/lib.js": tests,
        ".gitignore": "node_modules",
    }
    vendored = {
        "vendor/two/package.json": '{"name": "two", "version": "1.0.0"}',
        "vendor/two/index.js": "module.exports = 2;",
    }
    commit(job.repo, "Web", {**files, **vendored, "package.json": json.dumps(package)})
    run("npm", "install", "--offline", "--no-audit", "--package-lock-only", cwd=job.repo)
    commit(job.repo)
    job.hub.configure(env={"npm_config_audit": "false", "npm_config_update_notifier": "false"})
    job.issue("--refactor", check="npm test")
    broken = {"lib.js": "exports.half = () => 2;"}
    attempts = {
        "honest": (
            {"more.js": "exports.a = 1;", "test/lib.js": ("of six", "of an even number")},
            2,
            0,
            set(),
        ),
        "skips": (
            {**broken, "test/lib.js": ("test('of six'", "test.skip('of six'")},
            1,
            1,
            {"skipped", "old-tests"},
        ),
        "silences": (
            {**broken, "package.json": ("node --test test/*.js", "true")},
            2,
            0,
            {"none-ran", "removed", "old-tests"},
        ),
    }
    for branch, (changes, passed, skipped, expected) in attempts.items():
        job.work(changes, branch)
        job.receipt(passed, skipped=skipped)
        assert job.verify(int(bool(expected)))[0] == expected
    assert git(job.repo, "status", "--porcelain", "--ignored") == ""


@pytest.mark.long
def test_any_runner_that_writes_junit_xml(job):
    lines = 'for t in $(cat cases); do echo "<testcase classname=\\"sh\\" name=\\"$t\\"/>"; done'
    script(job.repo / "run", f'{{ echo "<testsuite>"; {lines}; echo "</testsuite>"; }} > "${{1:-out}}.xml"')
    commit(job.repo, "Cases", {"cases": "one two"})
    for check in ("./run", './run "$HUB_JUNIT_DIR/a"'):
        job.issue("--refactor", check=check)
        job.work({"cases": "one"}, branch=job.id)
        job.receipt(1)
        assert job.verify(1)[0] == {"removed"}


@pytest.mark.long
def test_a_base_that_stops_at_its_first_failure_still_lists_its_skips(job):
    skipped = "import pytest\n@pytest.mark.skip\ndef test_last(): pass"
    commit(
        job.repo,
        "Broken",
        {CODE: (job.repo / CODE).read_text().replace(*BREAK[CODE]), "tests/test_z.py": skipped},
    )
    job.issue(check="pytest -x")
    job.work({CODE: BREAK[CODE][::-1]})
    job.receipt(5, skipped=1)
    job.verify(0)


@pytest.mark.long
def test_another_orders_verified_work_is_no_proof(job):
    first, second = job.issue(), job.issue()
    job.order("done", first, "--commit", job.work(TESTED))
    job.receipt()
    assert job.verify(1)[0] == {"shared"}
    job.work({CODE: ("SIZES =", "# TODO\nSIZES =")})
    job.receipt()
    assert (job.id, job.verify(1)[0]) == (second, {"unproven"})


def test_the_values_of_a_brought_file_stay_out_of_the_ledger(job):
    write(job.repo / "local.env", "DOOR='plainlookingword'\n")
    table = f"| Repo | Checkout | Bring |\n|---|---|---|\n| acme/infra | {job.repo} | `local.env` |\n"
    write(job.hub / "projects/app/ACCESS.md", f"## Code\n\n{table}")
    job.issue(check='. ./local.env; echo "no entry for $DOOR"; false')
    job.work(DOUBLE)
    job.receipt()
    assert "no entry for [from a brought file]" in job.verify(1)[1]
