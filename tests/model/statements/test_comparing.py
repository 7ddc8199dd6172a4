import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shell import PROJECT

from hub_checks.model.statements import comparing, parser

PAIRS = [
    line.split(" | ") for line in (PROJECT / "benchmarks/fact_pairs/before.txt").read_text().splitlines()[1:]
]
PIECES = """Postgres 14 1.2.3 $5k 1,2.3.4k runs is not from to replaced by instead of
, . : ` 3pm 99:99 May staging the for 日本 ١٤ ²"""


def relation(one, other):
    return comparing.of_texts(parser.read(one), parser.read(other))[0]


@pytest.mark.parametrize("label", ["changed", "same", "apart"])
def test_only_a_changed_fact_is_a_contradiction(label):
    pairs = [pair for kind, *pair in PAIRS if kind == label]
    assert [pair for pair in pairs if (relation(*pair) == comparing.CHANGED) != (label == "changed")] == []
    assert label != "same" or all(relation(*pair) for pair in pairs)


@given(st.lists(st.lists(st.sampled_from(PIECES.split())).map(" ".join) | st.text(), min_size=2, max_size=2))
def test_any_two_texts_compare_alike_from_both_sides(texts):
    assert relation(*texts) == relation(*reversed(texts))
