from hypothesis import given
from hypothesis import strategies as st
from support.runners import outcomes, request_in
from support.shell import write

from hub_checks.features.orders.runners import junit
from hub_checks.features.orders.runners.results import Outcome

CASES = {
    # CTest, GoogleTest and Bazel.
    '<testcase status="run" result="completed"/>': Outcome.PASSED,
    '<testcase status="disabled"/>': Outcome.SKIPPED,
    '<testcase status="notrun" result="suppressed"/>': Outcome.SKIPPED,
    '<testcase status="run" result="skipped"/>': Outcome.SKIPPED,
    '<testcase status="run" result="interrupted"/>': Outcome.ERROR,
    '<testcase status="fail"/>': Outcome.FAILED,
    # Criterion, behave and Ginkgo.
    '<testcase status="PASSED"/>': Outcome.PASSED,
    '<testcase status="ERRORED"/>': Outcome.ERROR,
    '<testcase status="untested"/>': Outcome.SKIPPED,
    '<testcase status="pending"><skipped/></testcase>': Outcome.SKIPPED,
    '<testcase status="a word of tomorrow"/>': Outcome.SKIPPED,
    "<testcase><ignored/></testcase>": Outcome.SKIPPED,
    "<testcase><flakyFailure/></testcase>": Outcome.PASSED,
    '<error message="the class did not load"/>': Outcome.ERROR,
    '<testsuite errors="1"/>': Outcome.ERROR,
}


@given(st.sampled_from(list(CASES)), st.sampled_from(["utf-8", "utf-16"]), st.booleans(), st.booleans())
def test_only_a_test_that_ran_and_passed_is_passed(tmp_path_factory, case, encoding, has_space, has_preface):
    opening = '<testsuite xmlns="urn:example">' if has_space else "<testsuite>"
    preface = f"<!-- {'licence ' * 500} -->" if has_preface else ""
    path = write(
        tmp_path_factory.getbasetemp() / "r.xml", f"{preface}{opening}{case}</testsuite>".encode(encoding)
    )
    results = junit.results_in(request_in(path.parent), str(path))
    assert [result.outcome for result in results.values()] == [CASES[case]]


def test_two_packages_may_use_one_id_and_a_report_that_the_run_did_not_write_does_not_count(project):
    report = '<testsuite><testcase classname="A" name="a"/></testsuite>'
    project.commit({"committed.xml": report})
    with project.copy() as copy:
        check = copy.run('cp committed.xml a.xml; cp committed.xml "$HUB_JUNIT_DIR"')
        assert outcomes(check) == {"A::a": "passed", "A::a #2": "passed"}
        assert copy.run("true").runners == []


def test_gradles_report_is_removed_so_that_its_tests_are_never_up_to_date(project):
    project.commit({"made": '<testsuite><testcase name="a"><flakyFailure/></testcase></testsuite>'})
    with project.copy() as copy:
        check = copy.run("mkdir -p build/test-results && cp made build/test-results/TEST-a.xml")
        assert (check.runners, [result.is_flaky for result in check.results.values()]) == (["gradle"], [True])
        assert copy.run("ls build/test-results").tail == ""
        assert "could not be read" in copy.run("echo '> Task :test UP-TO-DATE'").why_unknown
