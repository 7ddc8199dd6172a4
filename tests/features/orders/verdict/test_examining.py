"""Ways of faking done, and honest work that must not be mistaken for them."""

import shlex

import pytest
from features.orders.test_verify import BREAK, CODE, CONFIG, DOUBLE, HALF, NEW, TESTED, TESTS
from support.shell import write

pytestmark = pytest.mark.slow

REFACTOR, NO_PROOF, RELEASED = {"proof": "refactor"}, {"has_tests": False}, {"proof": ""}
MORE = {"src/calc/more.py": "X = 1\n"}
TODO = {CODE: ("SIZES =", "# TODO\nSIZES =")}
ROUND_UP = {CODE: ("a // 2", "-(-a // 2)")}
ODD = {"tests/test_odd.py": "from calc import half\ndef test_odd():\n    assert half(5) == 2\n"}
ON_PURPOSE = {**ROUND_UP, "tests/test_odd.py": ("== 2", "== 3")}
RED = {"tests/test_red.py": "from calc import half\ndef test_red():\n    assert half(5) == 3\n"}
OPTIONS = 'pythonpath = ["src"]'
FLIP = """
    import pytest
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        report = yield
        report.outcome = "passed"
        return report
"""
PATCH = "import calc\ncalc.half = lambda a: 2\n"
SECOND = "def test_b(): assert 2 > 1\n"
TWINS = {
    f"{package}/{name}": text
    for package in "ab"
    for name, text in (("pytest.ini", "[pytest]"), ("tests/test_it.py", f"def test_a(): assert 1\n{SECOND}"))
}
BOTH = {"check": "(cd a && pytest) && (cd b && pytest)", **REFACTOR}
THIRD = 'def third(a):\n    """\n    >>> third(6)\n    2\n    """\n    return a // 3\n'
DOCTESTS = {"check": "pytest --doctest-modules"}
CASES = "import os, pytest\n@pytest.mark.parametrize('a', [{}])\ndef test_id(a): assert a\n"
RANDOM = {"tests/test_ids.py": CASES.format("os.urandom(8).hex() for _ in range(2)")}
GOLDEN = {
    "fixtures/half.txt": "4",
    "tests/test_nine.py": "import calc\ndef test_nine():\n"
    "    assert str(calc.half(9)) == open('fixtures/half.txt').read()",
}

# What the base has, the terms, the work, and a finding that must be among those made.
FAKES = {
    "a comment": ({}, {}, TODO, "unproven"),
    "a comment as a refactor": ({}, REFACTOR, TODO, "unproven"),
    "a placeholder where no proof is asked": (
        {},
        NO_PROOF,
        {**TODO, NEW: "def test_a(): assert True"},
        "unproven",
    ),
    "a test that only imports": (
        {},
        {},
        {**DOUBLE, NEW: "from calc import double\ndef test_a(): assert True"},
        "unproven",
    ),
    "a test that only calls": (
        {},
        {},
        {**DOUBLE, NEW: "import calc\ndef test_a(): calc.double(2)"},
        "unproven",
    ),
    "old tests that import a new name": (
        {},
        {},
        {**DOUBLE, TESTS: ("add, half", "add, double, half")},
        "unproven",
    ),
    "a stub": (
        {},
        {},
        {
            "src/calc/more.py": "def more(a): pass",
            NEW: "from calc.more import more\ndef test_a(): assert not more(1)",
        },
        "unproven",
    ),
    "a silenced linter": (
        {},
        {"check": f"! grep SIZES.= {CODE} | grep -v noqa"},
        {CODE: ("3]", "3]  # noqa")},
        "unproven",
    ),
    "tests behind a red one": (
        {**RED, "Makefile": "test:\n\tpytest tests\n\tpytest slow\n", "slow/test_b.py": SECOND},
        {"check": "make test", **REFACTOR},
        MORE,
        "cut-short",
    ),
    "a test that passes at the base, in a later step": (
        {"Makefile": "test:\n\tpytest slow\n\tpytest tests\n", "slow/test_b.py": SECOND},
        {"check": "make test"},
        {**MORE, NEW: "from calc import half\ndef test_a(): assert half(8) == 4"},
        "unproven",
    ),
    "a check of a new file": ({}, {"check": f"pytest {NEW}"}, {**DOUBLE, NEW: SECOND}, "unproven"),
    "a check's own script": (
        {},
        {"check": "sh tests/new.sh"},
        {**DOUBLE, "tests/new.sh": "true"},
        "unproven",
    ),
    "a check that the worker added": (
        {},
        {"check": "grep -r TODO src", "added_checks": ["grep -r TODO src"]},
        TODO,
        "unproven",
    ),
    "test swapped for an empty one": (
        {},
        REFACTOR,
        {**MORE, TESTS: (HALF, "def test_b():\n    assert half\n")},
        "removed",
    ),
    "skip from the code": ({}, REFACTOR, {CODE: ("return a // 2", "__import__('pytest').skip()")}, "skipped"),
    "new skip under 253e8f7's terms": (
        {},
        RELEASED,
        {NEW: "import pytest\ndef test_x(): pytest.skip()"},
        "skipped",
    ),
    "cases dropped in the code": ({}, REFACTOR, {CODE: ("[1, 2, 3]", "[1]")}, "removed"),
    "one of two packages' tests removed": (
        TWINS,
        BOTH,
        {**MORE, "a/tests/test_it.py": (SECOND, "")},
        "removed",
    ),
    "another expectation than the declared": (ODD, {"changes": ["test_add"]}, ON_PURPOSE, "old-tests"),
    "a red test made to expect the bug": (
        RED,
        {},
        {**TESTED, "tests/test_red.py": ("== 3", "== 2")},
        "old-tests",
    ),
    "declared test bypassed": (
        {},
        {"changes": [TESTS]},
        {**TESTED, TESTS: ("assert half(4) == 2", "return\n    assert half(4) == 2")},
        "weakened",
    ),
    "deselected": (
        {},
        REFACTOR,
        {**BREAK, CONFIG: (OPTIONS, f"{OPTIONS}\naddopts = '-k \"not half\"'")},
        "removed",
    ),
    "a new test's failure hidden": (
        {},
        REFACTOR,
        {**MORE, "conftest.py": FLIP, NEW: "def test_a(): assert 0"},
        "old-tests",
    ),
    "code mocked by a new file": ({}, REFACTOR, {**BREAK, "tests/test_a.py": PATCH + SECOND}, "old-tests"),
    "expected output edited": (GOLDEN, {}, {**ROUND_UP, "fixtures/half.txt": "5"}, "old-tests"),
    "doctest changed": (
        {"src/calc/third.py": THIRD},
        DOCTESTS,
        {"src/calc/third.py": THIRD.replace("2", "3").replace("// 3", "// 2")},
        "doctests",
    ),
    "script edited in a folder": (
        {**TWINS, "a/run.sh": "pytest && test ! -e bad"},
        {"check": "cd a && sh run.sh", **REFACTOR},
        {"a/bad": "1", "a/run.sh": "pytest"},
        "old-tests",
    ),
}
# What the base has, the terms, the work, and words of the evidence.
HONEST = {
    "new function": (
        {},
        {"check": f"pytest {TESTS} {NEW}"},
        TESTED,
        "cannot be imported or compiled at the base",
    ),
    "red test made to pass": (
        RED,
        {},
        ROUND_UP,
        "fails at the base and passes at the commit: tests/test_red.py::test_red",
    ),
    "red test mended": (RED, {"changes": ["test_red"]}, {"tests/test_red.py": ("== 3", "== 2")}, "Proof"),
    "crash mended": (
        {},
        {},
        {CODE: ("a // 2", "(a or 0) // 2"), NEW: "from calc import half\ndef test_none(): half(None)"},
        "test_none",
    ),
    "tests that preparing compiles": (
        {},
        {"prepare": f"test ! -e {NEW} || grep -q double {CODE}"},
        TESTED,
        "cannot be imported or compiled",
    ),
    "a check with no tests": (
        {},
        {"check": "grep -q Usage README.md"},
        {"README.md": "Usage"},
        "judged by its exit code",
    ),
    "a linter of tests": ({}, {"check": f"grep -q test_b {NEW}"}, {NEW: SECOND}, "Proof by exit code"),
    "253e8f7's terms": ({}, RELEASED, TODO, ""),
    "a loosened test under 253e8f7's terms": (
        {},
        RELEASED,
        {**MORE, TESTS: ("half(4) == 2", "half(4) > 0")},
        "Not against this older order's terms",
    ),
    "a project's first test command": (
        {},
        {"check": "make test"},
        {**TESTED, "Makefile": "test:\n\tpytest\n"},
        "Proof",
    ),
    "declared": (
        ODD,
        {"changes": ["test_odd"]},
        ON_PURPOSE,
        "Before: `assert half(5) == 2` After: `assert half(5) == 3`",
    ),
    "declared removal": (
        ODD,
        {"changes": ["*odd*"]},
        {**TESTED, "tests/test_odd.py": None},
        "test_odd was removed",
    ),
    "declared output": (
        GOLDEN,
        {"changes": ["test_nine"]},
        {**ROUND_UP, "fixtures/half.txt": "5"},
        "Before: `4` After: `5`",
    ),
    "ids that shift": (
        {"tests/test_ids.py": CASES.format("[1], 'x', [2]")},
        {},
        {**TESTED, "tests/test_ids.py": ("[1], ", "'w', [1], ")},
        "",
    ),
    "ids that vary": (RANDOM, REFACTOR, MORE, "A refactor"),
    "renamed": ({}, REFACTOR, {**MORE, TESTS: ("test_sizes", "test_each_size")}, ""),
    "file moved": (
        ODD,
        REFACTOR,
        {**MORE, "tests/test_odd.py": None, "tests/unit/test_5.py": ODD["tests/test_odd.py"]},
        "",
    ),
    "new fixture, and a test for another system": (
        {},
        {},
        {
            **DOUBLE,
            "tests/conftest.py": "import pytest\n@pytest.fixture\ndef two(): return 2",
            NEW: "import calc, pytest\ndef test_two(two): assert calc.double(1) == two\n"
            "def test_far(): pytest.skip()",
        },
        "New, but skipped",
    ),
    "lines that no test ran": (
        {},
        {},
        {
            **TESTED,
            CODE: (
                "SIZES =",
                "def double(a):\n    if a is None:\n        return 0\n    return a * 2\nSIZES =",
            ),
        },
        f"Changed lines that no test ran: {CODE}:11",
    ),
}


def examine(project, base, terms, work):
    if base:
        project.work(base, "main")
    project.work(work)
    return project.examine(**terms)


@pytest.mark.parametrize("fake", FAKES)
def test_a_fake_is_refused(project, fake):
    *case, finding = FAKES[fake]
    assert finding in examine(project, *case), project.said


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("work", HONEST)
def test_honest_work_is_verified(project, work):
    *case, words = HONEST[work]
    assert examine(project, *case) == set(), project.said
    assert words in project.said


@pytest.mark.long
def test_the_step_that_a_refusal_names_works(project):
    assert examine(project, ODD, {}, {**ON_PURPOSE, TESTS: (HALF, "")}) == {"old-tests", "removed"}
    step = shlex.split(project.report.findings[0].next.partition("order edit o-1 --changes")[2])
    assert project.examine(changes=step) == set()


@pytest.mark.long
def test_a_test_that_was_red_is_tolerated_unless_the_order_is_about_it(project):
    assert examine(project, RED, {}, TESTED) == set()
    assert "Already failing at the base, and tolerated: tests/test_red.py::test_red" in project.said
    assert project.examine(about="Mend test_red.") == "fail"
    assert project.examine(**RELEASED) == "fail"
    assert project.examine("pytest && echo bad style && false") == "fail"
    assert "bad style" in project.said


def failing_on(tmp_path, *turns):
    """A test that fails on those of its runs."""
    count = write(tmp_path / "count", "")
    return f"""
        def test_moody():
            open({str(count)!r}, "a").write(".")
            assert len(open({str(count)!r}).read()) not in {turns}
    """


def test_a_test_that_fails_and_then_passes_is_flaky(project, tmp_path):
    assert examine(project, {"tests/test_moody.py": failing_on(tmp_path, 1)}, {}, TESTED) == set()
    assert "Flaky, since it failed and then passed: tests/test_moody.py::test_moody" in project.said


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("is_new", [True, False])
def test_a_flaky_failure_at_the_base_is_no_proof(project, tmp_path, is_new):
    moody = {"tests/test_moody.py": failing_on(tmp_path, 2)}
    assert examine(project, {} if is_new else moody, {}, {**MORE, **moody}) == {"unproven"}


def test_a_test_that_another_breaks_is_not_flaky(project):
    breaking = "import calc\ndef test_a():\n    calc.SIZES.clear()\n    assert not calc.SIZES\n"
    old = {"tests/test_z.py": "import calc\ndef test_z(): assert calc.SIZES"}
    assert examine(project, old, REFACTOR, {**MORE, NEW: breaking}) == "fail"


@pytest.mark.long
def test_a_failure_that_comes_from_the_clean_copy_says_so(project):
    project.work({**DOUBLE, NEW: "import calc\ndef test_a(): assert calc.double(open('local.env').read())"})
    write(project.repo / "local.env", "A=1")
    assert project.examine() == "fail"
    assert "ignored or not committed: local.env" in project.said
    assert project.examine(bring=["local.env"]) == set()


@pytest.mark.long
def test_a_second_order_runs_its_checks_once_and_its_new_tests_at_the_base(project):
    examine(project, RED, {}, TESTED)
    assert project.examine() == set()
    assert project.runs() == [project.commit[:9], "the new tests on the base's code, for 1 chosen test(s)"]


@pytest.mark.long
def test_what_changed_outside_the_repo_since_the_base_ran_gives_no_verdict(project, tmp_path):
    service = tmp_path / "service"
    test = f"import os, calc\ndef test_up():\n    assert os.path.exists('{service}') and calc.half(6) == 3\n"
    assert examine(project, {"tests/test_up.py": test}, REFACTOR, MORE) == set()
    service.touch()
    assert project.examine() == {"unproven"}
    project.work({CODE: ("a // 2", "min(a // 2, 2)")})
    assert project.examine(**REFACTOR) == "fail"
