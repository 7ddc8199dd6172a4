import sys
from pathlib import Path

import pytest
from support.runners import message, outcomes
from support.shell import run

from hub_checks.features.orders.runners import results

pytestmark = pytest.mark.slow
CALC = '''
    def half(a):
        """Round down."""
        if a < 0:
            raise ValueError(
                "negative"
            )
        return a // 2
'''
TESTS = """
    import pytest
    from calc import half

    def test_wrong():
        assert half(4) == 3

    class TestHalf:
        @pytest.mark.parametrize("a", [2, "a::b"])
        def test_each(self, a): assert a

    @pytest.mark.skip
    def test_skipped(): pass

    @pytest.mark.xfail
    def test_known(): assert 0

    def test_lacks(fixture): pass
"""
FILES = {"calc.py": CALC, "tests/test_a.py": TESTS, "tests/test_b.py": "import missing"}
EXPECTED = {
    "tests/test_a.py::test_wrong": "failed",
    "tests/test_a.py::TestHalf::test_each[2]": "passed",
    "tests/test_a.py::TestHalf::test_each[a::b]": "passed",
    "tests/test_a.py::test_skipped": "skipped",
    "tests/test_a.py::test_known": "xfailed",
    "tests/test_a.py::test_lacks": "error",
    "tests/test_b.py": "unloaded",
}
UNIT = """
    import unittest
    class Unit(unittest.TestCase):
        def test_a(self):
            for number in (1, 0):
                with self.subTest(number):
                    self.assertTrue(number)
        def test_b(self): pass
        @unittest.skip("")
        def test_c(self): pass
"""


@pytest.fixture
def calc(project):
    project.needs_pytest()
    project.commit(FILES)
    return project


@pytest.mark.parametrize("command", ["pytest -x --junitxml=own.xml >/dev/null", "pytest -p xdist -n1"])
def test_pytest_names_every_test_once(calc, command):
    check = calc.run(command, cover={"calc.py": {2, 3, 5, 7}})
    assert (outcomes(check), check.runners) == (EXPECTED, ["pytest"])
    assert message(check, "tests/test_a.py::test_wrong").startswith("assert 2 == 3")
    assert "No module named 'missing'" in message(check, "tests/test_b.py")
    assert check.missed == {"calc.py": {5}}


def test_only_chosen_tests_run_and_one_may_be_absent(calc):
    only = [results.Test("tests/test_a.py", "TestHalf", "test_each[2]"), results.Test("gone.py", "", "")]
    check = calc.run("pytest", only=only)
    assert (check.code, set(outcomes(check))) == (0, {name for name in EXPECTED if "each" in name})


def test_a_conftest_that_cannot_be_imported_is_named(calc):
    calc.commit({"tests/conftest.py": "import missing"})
    assert outcomes(calc.run("pytest")) == {"tests/conftest.py": "unloaded"}


def test_a_run_that_exits_half_way_has_failed(calc):
    calc.commit({"test_exit.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)"})
    check = calc.run("pytest test_exit.py")
    assert (check.code, check.has_failed) == (0, True)


def test_unittest(project):
    project.commit({"test_a.py": UNIT, "test_b.py": "import missing"})
    check = project.run("python3 -m unittest -f")
    assert outcomes(check) == {
        "test_a.py::Unit::test_a": "failed",
        "test_a.py::Unit::test_b": "passed",
        "test_a.py::Unit::test_c": "skipped",
        "test_b.py": "unloaded",
    }
    assert message(check, "test_a.py::Unit::test_a") == "AssertionError: 0 is not true"


def test_make_finds_the_checkouts_venv(project):
    makefile = "test:\n\tcd app && PYTHONPATH=. ../.venv/bin/python -m unittest\n"
    project.commit(
        {"Makefile": makefile, "app/test_a.py": f"    import library{UNIT}", ".gitignore": ".venv"}
    )
    run(sys.executable, "-m", "venv", "--without-pip", project.repo / ".venv")
    (next(project.repo.glob(".venv/lib/*/site-packages")) / "library.py").touch()
    assert outcomes(project.run("make test"))["app/test_a.py::Unit::test_b"] == "passed"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("tox.ini", "[testenv]\nskip_install = true\npass_env = A\ncommands = python -m unittest"),
        (
            "pyproject.toml",
            "[tool.tox.env_run_base]\nskip_install = true\ncommands = [['python', '-munittest']]",
        ),
    ],
    ids=["ini", "toml"],
)
def test_tox(project, name, settings):
    project.needs_tox()
    project.commit({name: settings, "test_a.py": UNIT})
    assert outcomes(project.run("tox -e py"))["test_a.py::Unit::test_b"] == "passed"


def test_a_python_that_loads_nothing_of_ours_is_unknown_and_a_linter_has_no_tests(project):
    project.commit({"test_a.py": UNIT})
    with project.copy() as copy:
        unread = copy.run(f"{Path(sys.executable).resolve()} -E -m unittest -k test_b")
        linter = copy.run("python3 -m py_compile test_a.py")
    assert "unittest ran, but its results could not be read" in unread.why_unknown
    assert (linter.runners, linter.why_unknown, linter.has_failed) == ([], "", False)


def test_an_installed_copy_of_the_code_is_watched_and_never_outlasts_its_commit(project):
    settings = """
        [project]
        name = "calc"
        version = "1"
        description = ""
        [build-system]
        requires = ["flit_core"]
        build-backend = "flit_core.buildapi"
    """
    test = "import calc, unittest\nclass A(unittest.TestCase):\n def test_a(self): assert calc.half(4) == 2"
    base = project.commit({"pyproject.toml": settings, "src/calc.py": "half = abs", "test_a.py": test})
    project.commit({"src/calc.py": CALC})
    with project.copy(prepare="uv venv -q -p python3 && uv pip install -q .") as copy:
        check = copy.run("python -m unittest", cover={"src/calc.py": {4, 7}})
        assert (check.code, check.missed) == (0, {"src/calc.py": {4}})
        copy.switch(base)
        assert outcomes(copy.run("python -m unittest")) == {"test_a.py::A::test_a": "failed"}
