"""What goes through refs/hub/* keeps its released form, and whatever arrives there is checked."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub_checks.base.records import wire

# Byte for byte as other clones read them.
CLAIM = (
    '{"holder":"claude-0a1b2c","clone":"0000000a","folder":"projects/app","subject":"acme/app:día.py",'
    '"since":1800000000,"until":1800003600,"why":"Say \\"hi\\"","is_exclusive":false}'
)
REPORT = (
    '{"at":1800000000,"machine":"Zoë on box","sessions":[{"address":"claude-0a1b2c","host":"claude",'
    '"folder":null,"state":"busy","task":"","active":1800000000,"clone":"0000000a","machine":"","order":""}],'
    f'"intents":[{CLAIM}],"messages":[{{"id":"m000000-0a1b2c3d","order":1800000000000000000,'
    '"sender":"claude-0a1b2c","sender_folder":null,"to":"","folder":"ops/ci","clone":"","text":"A\\nB 🙂",'
    '"reply_to":"","is_from_person":false,"is_outside":false}],"receipts":["m11111-1"],"private":["ops/hr"],'
    '"hub":"abc"}'
)
TAKES = '{"o-1":[1,"0000000a","claude-0a1b2c",1800000000]}'


@pytest.mark.parametrize(("text", "shape"), [(CLAIM, wire.Claim), (REPORT, wire.Report), (TAKES, wire.Takes)])
def test_the_form_is_read_and_written_unchanged(text, shape):
    assert wire.encode(wire.decode(text.encode(), shape)).decode() == text


def test_the_first_releases_report_lacks_three_fields():
    older = REPORT.replace(',"order":""', "").replace(',"private":["ops/hr"],"hub":"abc"', "")
    report = wire.decode(older.encode(), wire.Report)
    assert (report.sessions[0].order, report.private, report.hub) == ("", [], None)


@pytest.mark.parametrize(
    "change",
    [
        {"holder": "../sync"},
        {"holder": "a.b"},
        {"holder": "é"},
        {"holder": "a\n"},
        {"holder": "a" * 121},
        {"subject": "one\ntwo"},
        {"subject": "\x7f"},
        {"why": "\ud800"},
        {"why": "x" * 5001},
        {"folder": "\x1b[2J"},
        {"since": -1},
        {"until": 10**11},
        {"until": 1.5},
        {"until": True},
        {"is_exclusive": 1},
    ],
    ids=lambda change: ascii(change)[:30],
)
def test_a_value_outside_its_type_is_damage(change):
    with pytest.raises(wire.DAMAGED):
        wire.decode(json.dumps(json.loads(CLAIM) | change).encode(), wire.Claim)


def test_a_field_that_nothing_has_checked_is_not_passed_on():
    arrived = json.dumps(json.loads(CLAIM) | {"note": "anything"}).encode()
    assert wire.encode(wire.decode(arrived, wire.Claim)).decode() == CLAIM


@given(st.integers(0, len(REPORT)), st.binary(max_size=3), st.integers(0, 3))
def test_a_spoiled_report_is_damage_or_can_be_written_again(at, junk, dropped):
    data = REPORT.encode()
    try:
        report = wire.decode(data[:at] + junk + data[at + dropped :], wire.Report)
    except wire.DAMAGED:
        return
    assert wire.decode(wire.encode(report), wire.Report) == report
