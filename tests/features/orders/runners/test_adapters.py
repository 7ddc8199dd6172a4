import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.runners import request_in
from support.shell import write

from hub_checks.features.orders.runners import adapters, unread
from hub_checks.features.orders.runners.results import Run

PIECES = (
    *("\n", " ", "\x1b[0m", "\0", "é", "9" * 5000, "ok", "not ok 1 - a", "1..", "# SKIP", "Bail out!", "end"),
    *("=== RUN   TestA", "=== NAME  ", "--- FAIL: TestA (0.00s)", "FAIL\ta [build failed]", "# a"),
    *("     Running a.rs (b)", "   Doc-tests a", "test a ... ", "test a.rs - b (line ", ") ... ok"),
    *("test result: ok. 1 passed; 0 failed; ", " ignored", "error: could not compile a", "running 1 test"),
    *("Test project /a", "1/1 Test #1: a ...***Failed 0.1 sec", '["a", "", "b", "passed", "", false]', "[1]"),
)


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["go", "cargo"]))
def test_no_output_breaks_a_reader(tmp_path_factory, text, runner):
    folder = tmp_path_factory.mktemp("run")
    write(folder / f"{runner}.1.output", f"{folder}\n{text}\n1")
    write(folder / "jest.1.events", f"{text}\n")
    run = Run("true", 0)
    adapters.fill_in(run, request_in(folder), str(write(folder / "log", text)), {})
    assert "jest" in run.runners


@pytest.mark.parametrize(
    ("command", "output", "read", "runner"),
    [
        ("make test", "Passed!  - Failed: 0, Passed: 4", {"pytest"}, "a test runner"),
        ("docker compose run app sh test.sh", "=== 3 passed in 0.1s ===", set(), "pytest"),
        ("cd api && /opt/go/bin/go test ./... >log", "", set(), "go"),
        ("make test", "ok  \texample.com/a\t(cached)", {"junit"}, None),
        ("grep -q '; pytest' Makefile && pytest --version", "pytest 9.0", set(), None),
        ("terraform validate", "Success! The configuration is valid.", set(), None),
    ],
)
def test_a_runner_that_was_not_read_is_told_from_a_check_with_no_tests(command, output, read, runner):
    report = unread.report(command, output, read)
    assert (report and report.runner) == runner
