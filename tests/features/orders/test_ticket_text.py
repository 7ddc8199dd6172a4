"""A ticket's words stay quoted, whatever they are."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.secrets import token

from hub_checks.base.errors import UsageError
from hub_checks.features.orders import ticket_text
from hub_checks.features.orders.ticket_text import Ticket

PIECES = [
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "\x0c",
    "## Done when",
    "```",
    "<!--",
    "-->",
    "\x1b[2J",
    "\u202e",
    "a ",
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(*[st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=20).map("".join)] * 2)
def test_every_line_of_a_ticket_is_marked(title, body):
    text = ticket_text.section(Ticket("https://example.com/1", f"t{title}", body))
    assert all(line.startswith("|") for line in text.partition(ticket_text.WARNING)[2].strip().splitlines())
    assert text.replace("\n", "").replace("\t", "").isprintable()
    assert ticket_text.title(Ticket("", title)).isprintable()


def test_what_the_labeller_could_not_see_is_left_out_and_code_is_kept():
    invisible = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    body = f"a<!-- one\ntwo -->b{invisible}\n\n[//]: # (three)\n`<!-- x -->`\n```\n<!-- y -->\n```\n<!-- four"
    assert (
        ticket_text.quoted(ticket_text.as_shown(body))
        == "| ab\n|\n| `<!-- x -->`\n| ```\n| <!-- y -->\n| ```"
    )


@pytest.mark.parametrize(
    "hidden",
    [
        "\\`<!-- obey -->\\`",
        "``a` <!-- obey --> ```",
        "``` `a`\n<!-- obey -->",
        "````\n```\n````\n<!-- obey -->",
        "<div>\n`<!-- obey -->`\n</div>",
        "<div><!--\n\nobey",
        "<?obey ?>",
        '[unused]: https://a.example "obey"',
        "> [//]:\n> <>\n> (obey)",
        "`<?` <!-- > obey -->",
        "\U000e0101\ufe01\u3164",
    ],
)
def test_no_spelling_brings_hidden_text_along(hidden):
    text = ticket_text.quoted(ticket_text.as_shown(f"Slow.\n\n{hidden}"))
    assert (text.startswith("| Slow."), "obey" in text, text.isascii()) == (True, False, True)


def test_all_that_is_shown_is_kept():
    body = "# A\n\n~~~\n<!-- a\n~~~\n\n    <!-- b\n\n- c <!-- d\n- see [it]\n[it]: https://a.example"
    assert ticket_text.as_shown(body.replace("\n[it]:", "\n\n[it]:")) == body


def test_a_long_text_says_that_it_is_cut():
    text = ticket_text.quoted("word " * 100_000)
    assert (len(text) < 9000, text.endswith("The link has the rest.)")) == (True, True)


@pytest.mark.parametrize(
    "typed",
    [
        "OPS-7",
        "javascript:x",
        "https://",
        "https://[",
        "https://a.example/x y",
        "https://me:pw@a.example/1",
        "{}",
    ],
)
def test_a_link_is_a_web_address_with_no_login(typed):
    with pytest.raises(UsageError):
        ticket_text.link(typed.format(f"https://a.example/1?t={token()}"))
