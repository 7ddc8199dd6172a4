import pytest
from support.runners import message, outcomes

from hub_checks.features.orders.runners import results

pytestmark = pytest.mark.slow
CALC = """
    package calc

    func Half(a int) int {
        if a < 0 {
            return 0
        }
        return a / 2
    }
"""
TESTS = """
    package calc

    import "testing"

    func TestWrong(t *testing.T) { t.Parallel(); t.Errorf("got %d", Half(4)) }
    func TestTable(t *testing.T) { t.Run("a case", func(t *testing.T) { print("no line end") }) }
    func TestSkipped(t *testing.T) { t.Skip() }
"""
QUITS = 'package quits\nimport "testing"\nfunc TestA(t *testing.T) { go panic(1); select {} }'
FILES = {"go.mod": "module example.com/calc\n\ngo 1.18\n", "calc.go": CALC, "calc_test.go": TESTS}
EXPECTED = {
    "calc_test.go::TestWrong": "failed",
    "calc_test.go::TestTable": "passed",
    "calc_test.go::TestTable/a_case": "passed",
    "calc_test.go::TestSkipped": "skipped",
}


def test_go(project):
    project.needs("go")
    project.commit(
        {
            **FILES,
            "Makefile": "test:\n\tGOFLAGS=-vet=off go test -failfast ./...\n",
            "new/new_test.go": 'package new\nimport "testing"\nfunc TestNew(t *testing.T) { Missing() }',
            "quits/a_test.go": QUITS,
        }
    )
    with project.copy() as copy:
        check = copy.run("make test")
        assert outcomes(check) == EXPECTED | {"new": "unloaded", "quits/a_test.go::TestA": "error"}
        assert message(check, "calc_test.go::TestWrong") == "calc_test.go:5: got 2"
        assert "undefined: Missing" in message(check, "new")
        check = copy.run("go test -vet=off -json >/dev/null", cover={"calc.go": range(4, 9)})
        assert (outcomes(check), check.missed) == (EXPECTED, {"calc.go": {5}})
        # Go would answer the second from its cache.
        for _ in range(2):
            check = copy.run(
                "go test -vet=off .", only=[results.Test("calc_test.go", "", "TestTable/a_case")]
            )
            assert set(outcomes(check)) == {name for name in EXPECTED if "Table" in name}
