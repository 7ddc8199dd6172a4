import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.parsers import PARSERS
from support.runners import request_in

from hub_checks.base import config_parser
from hub_checks.base.errors import HubError
from hub_checks.features.guard.shell import Shell, TooComplex
from hub_checks.features.orders.runners import junit
from hub_checks.flows.importing import hub_conf
from hub_checks.model.notes import state_parser

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}]\n" for at in range(60))


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=40)
@given(data=st.data())
def test_any_jumble_is_read_or_refused(name, data):
    parse, pieces = PARSERS[name]
    parse("".join(data.draw(st.lists(st.sampled_from(pieces), max_size=30))))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("access_table", "| Repo | Checkout |\n|---|---|\n|`\x0b`|a|\n"),
        ("settings", "%YAML 1.0"),
        ("settings", '"\\U99999999"'),
        ("settings", "format: " + "1" * 5000),
        ("settings", BOMB),
        ("peer_report", '{"a":' * 5000),
        ("chain_line", "[" * 5000),
        ("test_report", '<?xml version="1.0" encoding="a"?><testsuite/>'),
        ("test_report", '<?xml version="1.0" encoding="shift_jis"?><testsuite/>'),
    ],
    ids=lambda value: value[:40],
)
def test_what_once_crashed_a_parser(name, text):
    assert PARSERS[name][0](text) is None


@pytest.mark.parametrize(
    ("text", "problem"),
    [(BOMB, "2: aliases"), ("a: " + "[" * 90_000, "1: nested too")],
    ids=["aliases", "depth"],
)
def test_settings_take_no_alias_and_no_deep_nesting(text, problem):
    with pytest.raises(HubError, match=problem):
        config_parser.parse(text)


@pytest.mark.parametrize(
    "text", ["a=x;" + "a=$a$a;" * 60, "for a in " + "a=)-" * 40_000], ids=["doubling", "errors"]
)
def test_a_command_that_would_fill_the_memory_or_outlast_the_hook_is_refused(text):
    started = time.monotonic()
    with pytest.raises(TooComplex):
        Shell("/").read(text)
    assert time.monotonic() - started < 5


def test_short_text_does_not_grow_without_bound():
    variables, skipped = hub_conf.read_variables("A=x\n" + "A=$A$A\n" * 60)
    assert len(variables["A"]) <= hub_conf.LONGEST_VALUE
    assert skipped
    items = state_parser.parse(f"## Open\n### {'a' * 100_000}\n" + "- b\n" * 1000)[0]["Open"]
    assert sum(map(len, items)) < 400_000


def test_a_list_of_any_depth_is_one_item():
    text = "## Open\n" + "".join(f"{' ' * depth}- level {depth}\n" for depth in range(1200))
    (item,) = state_parser.parse(text)[0]["Open"]
    assert item.endswith("level 1199")


def test_a_test_report_past_its_limits_is_unknown(tmp_path):
    path = tmp_path / "report.xml"
    path.write_text("<testsuite>" * 5000 + "</testsuite>" * 5000)
    with pytest.raises(HubError, match="nested over"):
        junit.results_in(request_in(tmp_path), str(path))
    with path.open("ab") as file:
        file.truncate(5 << 30)
    with pytest.raises(HubError, match="is over 50 MB"):
        junit.results_in(request_in(tmp_path), str(path))
