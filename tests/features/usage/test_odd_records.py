"""Transcripts and screens that the real clients do not readily produce."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub_checks.adapters.hosts import NAMES, named, records, screens

KEYS = "type payload data message usage tokens info error id input total_tokens timestamp $patch removeIds"
WORDS = "assistant gemini error token_count token_usage_record session.usage_record task_complete"
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(WORDS.split()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=10,
)


def answer(tokens, model="claude-sonnet-4-5-20250929", **fields):
    return {"type": "assistant", "message": {"model": model, "usage": {"input_tokens": tokens}}, **fields}


def save(path, *lines):
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return str(path)


@pytest.mark.parametrize(
    ("lines", "share"),
    [
        ([answer(50_000), answer(9, isSidechain=True)], 0.25),
        ([answer(50_000), {"type": "user", "text": "x" * 1_000_000}], 0.25),
        ([answer(50_000), {"type": "user", "text": "x" * 9_000_000}], None),
        ([answer(50_000, "claude-opus-4-20250514")], 0.25),
        ([answer(300_000)], 0.3),
        ([answer(50_000, "a-gateways-own-name")], None),
        ([], None),
    ],
)
def test_claude_codes_context(tmp_path, lines, share):
    assert records.context_share("claude", save(tmp_path / "t", *lines)) == share


@pytest.mark.parametrize("host", NAMES)
def test_what_is_no_file_tells_nothing(host, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in ("", str(tmp_path), str(tmp_path / "pipe")):
        assert (records.context_share(host, path), records.is_rate_limited(host, path)) == (None, False)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(VALUES, max_size=4))
def test_odd_lines_give_no_error_and_no_negative_count(tmp_path_factory, lines):
    path = save(tmp_path_factory.getbasetemp() / "odd.jsonl", *lines)
    for host in (name for name in NAMES if named(name).has_reader):
        assert 0 <= (records.context_share(host, path) or 0) <= 1
        assert records.is_rate_limited(host, path) is False
        answers = (named(host).reader().answer(records.Line(json.dumps(line).encode())) for line in lines)
        assert all(min(*each[1:4], *each[5:]) >= 0 for each in answers if each)


@pytest.mark.parametrize(
    ("host", "box"),
    [
        (
            "gemini",
            "\n{0}\n Shift+Tab to accept edits\n >   Type your message or @path/to/file\n workspace\n /a",
        ),
        ("copilot", "{0}\n❯\n{0}\n Interactive · / commands · ? help"),
    ],
)
def test_a_prompt_with_a_dialog_below_it_is_not_empty(host, box):
    screen = "Hello\n" + box.format("─" * 80)
    assert screens.has_empty_prompt(host, screen)
    assert not screens.has_empty_prompt(host, f"{screen}\n╭────╮\n│ 1. Yes │\n╰────╯")
