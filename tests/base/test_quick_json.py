import json
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.shell import PROJECT, run

from hub_checks.base import quick_json

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
)


def outcome(function, *args, **options):
    try:
        return repr(function(*args, **options))
    except (ValueError, TypeError, RecursionError) as error:
        return type(error), str(error)


@given(VALUES, st.booleans(), st.sampled_from([(", ", ": "), (",", ":")]))
@example({1: (2, 3)}, True, (",", ":"))
@example({"set": {1}}, True, (",", ":"))
def test_it_writes_what_json_writes(value, ensure_ascii, separators):
    options = {"ensure_ascii": ensure_ascii, "separators": separators}
    assert outcome(quick_json.dumps, value, **options) == outcome(json.dumps, value, **options)


@given(
    VALUES.map(json.dumps) | st.text('{}[]",:\\ \n1e-.tu'), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
)
@example("[" * 100_000, "utf-8")
@example("{} {}", "utf-8")
@example("\x0c{}", "utf-8")
def test_it_reads_and_refuses_what_json_does(text, encoding):
    for data in (text, text.encode(encoding)):
        assert outcome(quick_json.loads, data) == outcome(json.loads, data)


@pytest.mark.parametrize(("text", "is_json_loaded"), [('{"a": [1.5, NaN]}', False), ('{"a" 1}', True)])
def test_only_an_error_loads_json(text, is_json_loaded):
    code = f"""
import sys
from hub_checks.base import quick_json
try:
    quick_json.dumps(quick_json.loads({text!r}))
except ValueError:
    pass
print("json" in sys.modules)
"""
    assert run(sys.executable, "-S", "-c", code, cwd=PROJECT).stdout == f"{is_json_loaded}\n"
