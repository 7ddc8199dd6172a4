import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.features.orders.runners import results
from hub_checks.features.orders.verdict import names
from hub_checks.features.orders.verdict.findings import Finding, contrast

PYTHON = results.Test("tests/unit/test_calc.py", "TestHalf", "test_odd[5-a.b]")
GO = results.Test("calc/half_test.go", "", "TestHalf/odd_number")
JS = results.Test("test/url.test.ts", "parse::hosts", "keeps a port")
NAMED = {
    PYTHON: "test_odd, test_odd[5-a.b], TestHalf, TestHalf.test_odd, test_calc.py, tests/unit/, ./tests, "
    "test_o*, "
    "tests/**/test_*.py, "
    "tests/unit/test_calc.py::test_odd, tests.unit.test_calc.TestHalf.test_odd",
    GO: "TestHalf, TestHalf/odd_number, calc, half_test.go::TestHalf",
    JS: "keeps a port, parse > hosts > keeps a port, parse hosts keeps a port, url.test.ts, *port",
}


@pytest.mark.parametrize("test", NAMED)
def test_a_test_is_named_as_people_type_it(test):
    assert [typed for typed in NAMED[test].split(", ") if not names.means(typed, test)] == []
    others = ["test_od", "test_odd[6]", "other.py::test_odd", "TestHal", "port", "", "::", "test_x*"]
    assert [typed for typed in others if names.means(typed, test)] == []


@given(st.text(min_size=1), st.text(), st.text(min_size=1))
def test_any_test_is_named_by_its_own_id(file, place, name):
    test = results.Test(f"a{file}", place, name)
    assert names.means(str(test), test)


def test_a_sentence_mentions_a_test_only_by_its_whole_name():
    assert names.is_mentioned(PYTHON, "Mend `test_odd`.")
    assert not names.is_mentioned(PYTHON, "Mend test_odd_one")
    assert not names.is_mentioned(JS._replace(name="works"), "Make sure that it works")


def test_long_code_is_shown_where_it_differs():
    shown = contrast("same " * 100 + "== 2", "same " * 100 + "== 3")
    assert shown.endswith("== 3`")
    assert "== 2`" in shown


def test_a_finding_stays_small_and_its_id_follows_the_work():
    many = [f"test_{number}" * 100 for number in range(1000)]
    one, other = (Finding("removed", "gone", many, shows=many, change=work).as_record("/r") for work in "ab")
    assert len(str(one)) < 10_000
    assert one["id"] != other["id"]
