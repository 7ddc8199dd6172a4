import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.secrets import token
from support.shell import PROJECT

from hub_checks.base.control_codes import harmless
from hub_checks.base.errors import UsageError
from hub_checks.fronts.board import app, rendering
from hub_checks.fronts.cli import commands, output
from hub_checks.fronts.mcp import server

CODES = "\x1b\x07\r\x7f\x9b\u202e\udc9b"
TEXTS = st.text(st.characters() | st.sampled_from(CODES))
# Each way out, and the only functions that may use it.
WAYS_OUT = {
    "sys.stdout.write": set(),
    "sys.stderr.write": set(),
    "sys.stdout.writelines": set(),
    "sys.stderr.writelines": set(),
    "HTMLResponse": {"board/app.py:_reply"},
    "PlainTextResponse": {"board/app.py:_reply"},
    "JSONResponse": set(),
    "types.CallToolResult": {"mcp/server.py:_reply"},
}


def test_no_front_has_another_way_out():
    """Ruff forbids `print`."""
    fronts, found = PROJECT / "hub_checks/fronts", {name: set() for name in WAYS_OUT}
    for path in fronts.rglob("*.py"):
        for top in ast.parse(path.read_text()).body:
            for node in ast.walk(top):
                if isinstance(node, ast.Call) and (name := ast.unparse(node.func)) in found:
                    found[name].add(f"{path.relative_to(fronts)}:{getattr(top, 'name', '')}")
    assert found == WAYS_OUT


@given(TEXTS)
def test_no_control_code_is_left_and_the_rest_is_valid_text(text):
    shown = harmless(text)
    assert not set(CODES) & set(shown)
    assert shown.encode().decode() == harmless(shown) == shown


def test_ordinary_text_stays_as_it_is():
    text = "naïve\u00a0日本語 שלום 👩\u200d💻\n\tC:\\dir"
    assert harmless(text) == text
    assert harmless("a\r\nb\x1b[2J") == "a\nb\\x1b[2J"


@pytest.mark.parametrize("text", [f"a{CODES}b", "lone \ud800 half", "back\\slash\u00a0\n"])
def test_json_reads_back_the_same_without_raw_codes(capsys, text):
    output.write_json({"text": text})
    written = capsys.readouterr().out
    assert json.loads(written) == {"text": text}
    assert not set(CODES) & set(written)


def test_only_a_screens_own_styles_reach_the_terminal(capsys):
    output.write_screen([("1", "a\x1b[31m"), ("", "b")], clears=True)
    assert capsys.readouterr().out == f"{output.CLEAR}\x1b[1ma\\x1b[31m\x1b[0m\nb\n"


def test_an_error_that_quotes_its_input_is_masked_in_every_front(capsys):
    typed = f"no folder \x1b[2J {token()}"

    def fail():
        raise UsageError(typed)

    assert commands.guarded(fail, None) == 2
    from_command = capsys.readouterr().err
    with pytest.raises(SystemExit):
        commands.parse("who", [typed])
    from_tool = server._reply(typed, is_error=True).content[0].text
    for shown in (from_command, capsys.readouterr().err, from_tool, app._reply(typed, 409).body.decode()):
        assert "no folder \\x1b[2J [masked" in shown
        assert token() not in shown


def test_a_page_masks_a_value_that_its_template_does_not():
    shown = rendering._environment.from_string("<p>{{ text }}</p>").render(text=f"<b> {token()}")
    assert shown.startswith("<p>&lt;b&gt; [masked")
    assert token() not in shown
