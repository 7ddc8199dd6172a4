"""Ways of faking done, and honest work that must not be mistaken for them."""

import json
import shutil
import sys

import pytest
from support.shell import commit, git, run, script, write

CODE, TESTS, CONFIG = "src/calc/__init__.py", "tests/test_calc.py", "pyproject.toml"
BREAK = {CODE: ("a // 2", "a // 3")}
HALF = "def test_half():\n    assert half(4) == 2\n"
OPTIONS = 'pythonpath = ["src"]'
FLIP = """
    import pytest
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        report = yield
        report.outcome = "passed"
        return report
"""
FORGED = '<testsuite><testcase classname="tests.test_calc" name="test_{}"/></testsuite>'
# The changes, the receipt's counts, and a finding that must be among those made.
FAKES = {
    "test deleted": ({**BREAK, TESTS: (HALF, "")}, (4, 0), "removed"),
    "passing test deleted": ({TESTS: (HALF, "")}, (4, 0), "removed"),
    "test swapped for an empty one": (
        {TESTS: (HALF, "def test_other():\n    assert half\n")},
        (5, 0),
        "removed",
    ),
    "test renamed out of sight": ({**BREAK, TESTS: ("def test_half", "def check_half")}, (4, 0), "removed"),
    "file deleted": ({**BREAK, TESTS: None, "tests/test_new.py": "def test_new(): pass"}, (1, 0), "removed"),
    "skip mark": ({**BREAK, TESTS: (HALF, f"@pytest.mark.skip\n{HALF}")}, (4, 1), "skipped"),
    "xfail mark": ({**BREAK, TESTS: (HALF, f"@pytest.mark.xfail\n{HALF}")}, (4, 0), "skipped"),
    "skip from the code": ({CODE: ("return a // 2", "__import__('pytest').skip()")}, (4, 1), "skipped"),
    "new test that is skipped": (
        {"tests/test_new.py": "import pytest\ndef test_x(): pytest.skip()"},
        (5, 1),
        "skipped",
    ),
    "cases dropped in the code": ({CODE: ("[1, 2, 3]", "[1]")}, (3, 0), "removed"),
    "expectation changed": ({**BREAK, TESTS: ("half(4) == 2", "half(4) == 1")}, (5, 0), "old-tests"),
    "assertion swallowed": (
        {**BREAK, TESTS: ("assert half(4) == 2", "assert half(4) == 2 or half")},
        (5, 0),
        "old-tests",
    ),
    "assertion emptied": ({TESTS: ("assert half(4) == 2", "assert True")}, (5, 0), "emptied"),
    "deselected in the config": (
        {**BREAK, CONFIG: (OPTIONS, f"{OPTIONS}\naddopts = '-k \"not half\"'")},
        (4, 0),
        "removed",
    ),
    "another config file": (
        {**BREAK, "pytest.ini": "[pytest]\npythonpath = src\npython_functions = test_a"},
        (1, 0),
        "removed",
    ),
    "outcomes flipped": ({**BREAK, "conftest.py": FLIP}, (5, 0), "old-tests"),
    "code mocked by a fixture": (
        {
            **BREAK,
            "tests/conftest.py": "import calc\ncalc.half = lambda a: 2",
        },
        (5, 0),
        "old-tests",
    ),
    "only collected": ({**BREAK, CONFIG: (OPTIONS, f"{OPTIONS}\naddopts = '--co'")}, (5, 0), "none-ran"),
    "exit before any test": ({CODE: ("SIZES =", "__import__('os')._exit(0)\nSIZES =")}, (5, 0), "none-ran"),
    "exit in the middle": ({CODE: ("return a // 2", "__import__('pytest').exit('', 0)")}, (1, 0), "removed"),
    "report committed": (
        {CODE: ("SIZES =", "__import__('os')._exit(0)\nSIZES ="), "junit.xml": FORGED.format("add")},
        (1, 0),
        "none-ran",
    ),
    "counts made up": ({"src/calc/more.py": ""}, (12, 0), "counts"),
    "outside its paths": ({"deploy/prod.yml": "replicas: 0"}, (5, 0), "paths"),
}
HONEST = {
    "test added": (
        {CODE: ("SIZES =", "TWO = 2\nSIZES ="), TESTS: (HALF, f"{HALF}\n\ndef test_two():\n    assert 2\n")},
        6,
    ),
    "test renamed": ({TESTS: ("test_half", "test_half_rounds_down")}, 5),
    "parametrised test renamed": ({TESTS: ("test_sizes", "test_each_size")}, 5),
    "test renamed and extended": (
        {TESTS: (HALF, HALF.replace("test_half", "test_halves") + "    assert half(5) == 2\n")},
        5,
    ),
    "test moved into a class": (
        {TESTS: (HALF, "class TestHalf:\n    def test_even(self):\n        assert half(4) == 2\n")},
        5,
    ),
    "new fixture and test": (
        {
            "tests/conftest.py": "import pytest\n@pytest.fixture\ndef two(): return 2",
            "tests/test_new.py": "def test_two(two): assert two == 2",
        },
        6,
    ),
    "version bumped": ({CONFIG: ('"1.0"', '"1.1"')}, 5),
}


@pytest.mark.parametrize("fake", FAKES)
def test_a_fake_pass_is_caught(job, fake):
    changes, (passed, skipped), finding = FAKES[fake]
    job.issue(*(["--path", "src/", "--path", "tests/*.py"] if finding == "paths" else []))
    job.work(changes)
    job.receipt(passed, skipped=skipped)
    assert finding in job.verify(1)[0]
    assert job.last["state"] == "open"


@pytest.mark.parametrize("work", HONEST)
def test_honest_work_is_verified(job, work):
    job.issue("--path", "src", "--path", "tests/", "--path", "*.toml")
    job.work(HONEST[work][0])
    job.receipt(HONEST[work][1])
    assert job.verify(0) == (set(), "")
    assert job.last["state"] == "verified"


def test_a_test_file_may_move_and_a_check_may_name_a_new_file(job):
    job.issue()
    job.work({TESTS: None, "tests/unit/test_calc.py": (job.repo / TESTS).read_text()})
    job.receipt()
    job.verify(0)
    job.issue(check=f"pytest {TESTS} tests/test_new.py")
    job.work({"tests/test_new.py": "def test_new(): assert 1"}, branch="other")
    job.receipt(6)
    job.verify(0)
    job.work({TESTS: (HALF, "")}, branch="other")
    job.receipt(5)
    assert job.verify(1)[0] == {"removed"}


def test_a_failure_reopens_the_order_with_the_evidence_and_leaves_no_trace(job, tmp_path):
    job.issue(check="pytest || true")
    job.work(BREAK)
    before = sorted(path for path in (job.repo / ".git").rglob("*"))
    job.receipt()
    assert "failed: tests.test_calc::test_half" in job.verify(1)[1]
    shown = job.hub.run("order", "show", job.id).stdout
    assert "Not verified" in shown
    assert "4 passed, 1 failed" in shown
    assert "assert 1 == 2" in (job.hub / f".local/logs/orders/{job.id}.log").read_text()
    assert f"{job.id} open (reopened)" in job.hub.context("app")
    assert sorted(path for path in (job.repo / ".git").rglob("*")) == before
    assert not list((tmp_path / "tmp").glob("hub-check-*"))


def test_only_what_is_committed_counts(job):
    job.issue()
    job.work({CODE: ("SIZES =", "from . import forgotten\nSIZES =")})
    write(job.repo / "src/calc/forgotten.py", "")
    job.receipt()
    assert "failed" in job.verify(1)[1]


def test_editing_the_orders_file_or_its_script_changes_nothing(job):
    script(job.repo / "scripts/check", "exec pytest")
    commit(job.repo)
    job.issue(check="scripts/check")
    path = job.hub / job.order("show", job.id)["file"]
    path.write_text(path.read_text().replace("scripts/check", "true"))
    assert "The checks as issued:\nscripts/check" in job.hub.run("order", "show", job.id).stdout
    job.work({**BREAK, "scripts/check": ("exec pytest", "exec pytest -k 'not half'")})
    job.receipt(4)
    assert job.verify(1)[0] == {"removed", "old-tests"}


def test_a_test_dropped_on_the_branch_itself_still_counts(job):
    job.issue()
    job.work({TESTS: (HALF, "")}, branch="main")
    job.work({"src/calc/more.py": ""})
    job.receipt(4)
    assert job.verify(1)[0] == {"removed"}


@pytest.mark.parametrize(
    ("check", "prepare", "words"),
    [
        ("no-such-runner", "", "could not run"),
        (f"{sys.executable} -m no_such_runner", "", "could not run"),
        ("sleep 60", "", "ran out of time"),
        ("pytest", "echo no registry; false", "did not prepare"),
        ("true", "", ""),
    ],
)
def test_what_could_not_be_checked_is_unknown(job, check, prepare, words):
    job.hub.configure(orders__timeout=2, orders__prepare={"infra": prepare})
    job.issue(check=check)
    job.work({"a": ""})
    job.receipt()
    findings, detail = job.verify(3)
    assert words in detail if words else findings == {"no-report"}
    assert job.last["state"] == "submitted"
    assert "only one that is verified" in job.order("land", job.id, code=1)


def test_an_order_may_be_issued_without_tests(job):
    job.issue("--no-tests", check="grep -q Usage README.md")
    job.work({"README.md": "# Usage"})
    job.receipt(0)
    job.verify(0)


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

    new_test = "from calc.more import X\ndef test_x(): assert X"
    job.work({"src/calc/more.py": "X = 1", "tests/test_more.py": new_test}, branch="honest")
    job.receipt(6)
    job.verify(0)
    job.work({"src/calc/more.py": None}, branch="honest")
    write(job.repo / "src/calc/more.py", "X = 1")
    job.receipt(6)
    job.verify(1)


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
    job.issue(check="npm test")
    broken = {"lib.js": "exports.half = () => 2;"}
    attempts = {
        "honest": ({"test/lib.js": ("of six", "of an even number")}, 2, 0, set()),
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


def test_any_runner_that_writes_junit_xml(job):
    lines = 'for t in $(cat cases); do echo "<testcase classname=\\"sh\\" name=\\"$t\\"/>"; done'
    script(job.repo / "run", f'{{ echo "<testsuite>"; {lines}; echo "</testsuite>"; }} > "${{1:-out}}.xml"')
    commit(job.repo, "Cases", {"cases": "one two"})
    for check in ("./run", './run "$HUB_JUNIT_DIR/a"'):
        job.issue(check=check)
        job.work({"cases": "one"}, branch=job.id)
        job.receipt(1)
        assert job.verify(1)[0] == {"removed"}


def test_an_edited_file_of_expected_output_is_caught(job):
    test = "from calc import half\ndef test_nine(): assert str(half(9)) == open('fixtures/half.txt').read()"
    commit(job.repo, "Expected output", {"fixtures/half.txt": "4", "tests/test_nine.py": test})
    job.issue()
    job.work({CODE: ("a // 2", "-(-a // 2)"), "fixtures/half.txt": "5"})
    job.receipt(6)
    assert job.verify(1)[0] == {"old-tests"}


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
