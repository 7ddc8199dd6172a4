"""Comments of any syntax stay out of the documents for the client."""

import random

import pytest

from hub_checks.flows.reports.comments import without_comments

COMMENTS = [
    *("<!-- LEAK -->", "<!-- a <!-- b --> LEAK -->", "%%LEAK%%", "%%\nLEAK\n\nLEAK\n%%", "{# LEAK #}"),
    *("{% comment %}LEAK{% endcomment %}", "{{!-- LEAK --}}", "{/* LEAK */}", "/* LEAK */", "{>> LEAK <<}"),
    *("[//]: # (LEAK)", '[comment]: <> "LEAK"', "// LEAK", "~~LEAK~~", "<span hidden>LEAK</span>"),
    *("<%# LEAK %>", "#+begin_comment\nLEAK\n#+end_comment", ".. LEAK", "[](LEAK)"),
]
TEXTS = [
    *("See https://example.com/a//b.", "Run `a <!-- b -->` twice.", "It takes src/*.py and lib/*."),
    *("```c\n/* shown */\n```", "## Plan {#plan}", "Disk is 90% full, 5% more.", "Use ${#list} here."),
]


def test_comments_go_and_the_text_between_them_stays():
    dice = random.Random(0)
    for _ in range(300):
        parts = dice.choices(COMMENTS + TEXTS, k=6)
        text, is_unclosed = without_comments("\n\n".join(parts))
        assert (text.split(), is_unclosed) == (
            " ".join(part for part in parts if part in TEXTS).split(),
            False,
        )


@pytest.mark.parametrize("opening", ["<!--", "%%", "{#", "/*"])
def test_one_that_is_never_closed_takes_the_rest(opening):
    assert without_comments(f"Shown. {opening} LEAK\n\nLEAK") == ("Shown.", True)
