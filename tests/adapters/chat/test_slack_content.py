"""What a Slack message says, whatever it is made of, and what a draft's Markdown becomes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.secrets import token
from support.slack import ELSEWHERE, ME, TEAM

from hub_checks.adapters.chat.slack import markup
from hub_checks.adapters.chat.slack.message_text import text_of

pytest_plugins = ["support.comms"]
PULL = "https://github.com/acme/api/pull/3"


def words(text, kind="mrkdwn"):
    return {"type": kind, "text": text}


def section(text, **fields):
    return {"type": "section", "text": words(text), **fields}


def run_of(*elements, kind="rich_text_section"):
    return {"type": kind, "elements": list(elements)}


def rich(*parts):
    return {"type": "rich_text", "elements": list(parts)}


TYPED = rich(
    run_of(words("Hi ", "text"), {"type": "user", "user_id": ME}, {"type": "emoji", "name": "wave"}),
    run_of(
        run_of(words("a &lt; b", "text")),
        run_of({"type": "link", "url": PULL, "text": "PR"}),
        kind="rich_text_list",
    ),
)
BUTTON = {"type": "button", "text": words("Open", "plain_text"), "url": PULL, "value": "internal"}
TABLE = {"type": "table", "rows": [[words("disk", "raw_text"), rich(run_of(words("91%", "text")))]]}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"blocks": [section("a &amp; b", fields=[words("Env: prod")])]}, "a & b\nEnv: prod"),
        ({"blocks": [TYPED]}, f"Hi <@{ME}>:wave:\na &lt; b\n<{PULL}|PR>"),
        ({"blocks": [{"type": "actions", "elements": [BUTTON]}, {"type": "divider"}]}, f"Open\n{PULL}"),
        ({"blocks": [TABLE, {"type": "image", "alt_text": "a graph"}]}, "disk | 91%\na graph"),
        (
            {"blocks": [words("**Done**", "markdown"), {"type": "of next year", "title": words("New")}]},
            "**Done**\nNew",
        ),
        ({"text": "New alert", "blocks": [section("Disk is full")]}, "New alert\nDisk is full"),
        (
            {"text": "*Disk* is _full_", "blocks": [rich(run_of(words("Disk is full", "text")))]},
            "*Disk* is _full_",
        ),
        ({"attachments": [{"fallback": "[no preview available]", "blocks": [section("Down")]}]}, "Down"),
        (
            {
                "attachments": [
                    {"title": "Build", "title_link": PULL, "fields": [{"title": "Env", "value": "prod"}]}
                ]
            },
            f"Build\n{PULL}\nEnv\nprod",
        ),
        (
            {"attachments": [{"message_blocks": [{"message": {"blocks": [section("Passed on")]}}]}]},
            "Passed on",
        ),
        ({"attachments": [{"fallback": "Only this"}]}, "Only this"),
        ({"files": [{"name": "log.txt", "preview": "panic: nil"}]}, "(file: log.txt)\npanic: nil"),
        (
            {"files": [{"title": "Invoice", "plain_text": "Due today", "preview": "Due"}]},
            "(file: Invoice)\nDue today",
        ),
        ({"subtype": "huddle_thread", "blocks": [{"type": "call"}]}, "(no text; open it in Slack)"),
    ],
)
def test_a_message_says_what_slack_shows(message, expected):
    assert text_of({"text": "", **message}) == expected


KEYS = st.sampled_from(["type", "text", "elements", "blocks", "attachments", "files", "rows", "url", "name"])
KINDS = st.sampled_from(["text", "link", "user", "rich_text_section", "mrkdwn", ""])


@given(
    st.dictionaries(
        KEYS,
        st.recursive(
            KINDS | st.none() | st.integers(),
            lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
            max_leaves=8,
        ),
    )
)
def test_no_message_is_empty_or_an_error(message):
    assert text_of(message)


@pytest.mark.long
def test_blocks_are_routed_masked_and_found_by_a_search_that_omits_them(comms, slack):
    comms.tick()
    slack.say("", TEAM, blocks=[section(f"<{PULL}|The fix> failed with {token()}")])
    slack.say("", ELSEWHERE, blocks=[TYPED])
    assert comms.tick() == "2 new event(s)."
    watched, mention = comms.mail(APP)
    assert "failed with [masked" in watched
    assert f"Hi <@{ME}>" in mention


@pytest.mark.parametrize(
    ("draft", "sent"),
    [
        ("([Go](https://w.example/Go_(game_(board))))", "(<https://w.example/Go_(game_(board))|Go>)"),
        (r"[a](https://b.c/x\)y) and [d](https://e.f)", "<https://b.c/x)y|a> and <https://e.f|d>"),
        ('[a](https://b.c "The (title)")', "<https://b.c|a>"),
        ("[a]( <https://b.c/x y> )", "<https://b.c/x%20y|a>"),
        ("[a](https://b.c/?q=x|y&r=1)", "<https://b.c/?q=x%7Cy&amp;r=1|a>"),
        (r"[[OPS-7] Vec<T> \[x](https://b.c)", "<https://b.c|[OPS-7] Vec&lt;T&gt; [x>"),
        ("[two\nlines](HTTPS://b.c) [](https://b.c)", "<HTTPS://b.c|two lines> <https://b.c>"),
        (
            "![graph](https://b.c/g.png) Done![a](https://b.c)",
            "<https://b.c/g.png|graph> Done!<https://b.c|a>",
        ),
        ("[![CI](https://b.c/i.svg)](https://b.c)", "<https://b.c|CI>"),
        ("[mail](mailto:a@b.c) <mailto:a@b.c>", "<mailto:a@b.c|mail> <mailto:a@b.c>"),
        ("**Done**, ~~[a](https://b.c/**x**)~~, *as is*", "*Done*, ~<https://b.c/**x**|a>~, *as is*"),
        ("2**8 + 3**4, f(**a, **b), src/**/x/**, https://b.c/~~a~~", None),
        ("``[a](https://b.c) ` **b**`` and \\[c](https://b.c)", None),
        ("`<@U1>` <@U1>", "`&lt;@U1&gt;` <@U1>"),
    ],
)
def test_markdown_becomes_slacks_markup(draft, sent):
    assert markup.to_slack(draft) == (sent or draft)


def test_a_dashboards_deeply_nested_address_is_a_link():
    address = "https://kibana.example/app#/d?_a=(filters:!((meta:(params:(query:(a:(b:c)))))))"
    assert markup.to_slack(f"(see [the errors]({address}))") == f"(see <{address}|the errors>)"
