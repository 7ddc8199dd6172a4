import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.secrets import token
from support.slack import DM, SAM, TEAM

from hub_checks.adapters.chat.slack import markup
from hub_checks.base.errors import UsageError
from hub_checks.features.comms import (
    drafts,
    gate,
)

pytest_plugins = ["support.comms", "support.github"]
TS = "1761000100.000200"
PR = "https://github.com/acme/api/pull/"
PIECES = st.lists(
    st.sampled_from([*"<>&|![]() \na", "<!here>", "<@U1>", "https://a.b", "&lt;", "---", "to: "])
)


def check(comms, text, to=f"{TEAM} reply {TS}", header=""):
    return gate.check(comms.hub, drafts.parse(f"to: {to}\n{header}\n---\n{text}"))


def test_the_whole_header_is_read():
    header = "comms-hub draft\nto: C0TEAM top-level\nfrom: app\nkind: reply\nclaims:\n- it is | there\n"
    draft = drafts.parse(f'{header}user-approved: "yes"\nfold-in: expected\n---\nHello\n---\nto: more\n')
    assert (draft.to, draft.claims, draft.expects_more) == ("C0TEAM top-level", ["it is | there"], True)
    assert draft.text == "Hello\n---\nto: more"
    for bad in (
        "Hello",
        "to: #team top-level\n---\nHi",
        f"{header}to: C0ELSE top-level\n---\nHi",
        f"{header}---\n",
        f"{header}fold-in: yes\n---\nHi",
    ):
        with pytest.raises(UsageError):
            drafts.parse(bad)


@pytest.mark.parametrize(
    "typed",
    [
        f"\ufeffTo: {TEAM}\tReply {TS}\rKind: Reply\rFold-in: Expected\rClaims:\r* a | b\r----\rHi\r",
        f"---\nto : {TEAM}\xa0reply {TS}\nkind:\nfold-in: expected\nclaims:\n  -\ta | b\n --- \n\nHi",
    ],
)
def test_a_header_is_read_as_people_type_it(typed):
    draft = drafts.parse(typed)
    assert (draft.to, draft.claims, draft.text) == (f"{TEAM} reply {TS}", ["a | b"], "Hi")
    assert draft.expects_more


def test_code_goes_out_as_it_was_approved():
    assert markup.to_slack("`[a](https://b.c)` [`a`](https://b.c)") == "`[a](https://b.c)` <https://b.c|`a`>"


@given(PIECES.map("".join))
def test_any_text_stays_text_and_cannot_ping(text):
    out = markup.to_slack(text)
    assert "<!" not in out
    assert not re.search("[<>]", markup.CONTROL.sub("", out))
    assert markup.from_slack(out) == markup.with_slack_links(text)
    assert drafts.parse(f"to: {TEAM} top-level\n---\nx{text}").text == f"x{text}".strip()


def test_wording_is_checked_with_no_service(comms, slack):
    rules = {"forbidden": ["Initech"], "style": {"—": "use a comma"}, "tickets": ["OPS"], "most_words": 70}
    comms.configure(comms=rules)
    failing = {
        f"use {token()} for #12": "a secret",
        "for INI\u200bTECH": "term 1 of comms.forbidden",
        "yes — no": "use a comma",
        "see PR 12": "PR 12 has no link",
        "see acme/api#12": "#12 has no link",
        f"see <{PR}13|#12>": "links to pull request 13",
        "OPS-7 is done": "ticket OPS-7",
        "fixed in 3fa91c0": "commit 3fa91c0",
        "word " * 71: "71 words",
        "x" * 4001: "over 4000",
        "hi @channel": "ping",
        "hi _@here_": "ping",
        "so...@channel": "ping",
        "_OPS-8_ is done": "ticket OPS-8",
        "hi <!subteam^S1>": "ping",
        "done with o-3fa91c07": "outside this hub",
        "a\x1b[2Kb": "control characters",
    }
    for text, expected in failing.items():
        (problem,) = check(comms, text).problems
        assert expected in problem
        assert token() not in problem
    passing = (
        "`3fa91c0`, UTF-8, [OPS-7](https://acme.example/OPS-7), me@here.example, 1234567, defaced, a > b"
    )
    assert check(comms, passing) == gate.Verdict()
    assert check(comms, "word " * 61).warnings
    assert not slack.calls


def test_a_wrong_thread_fails(comms, slack):
    comms.tick()
    older, newer, direct = slack.say("one?"), slack.say("two?"), slack.say("three?", DM)
    reply = slack.say("and?", thread=older)
    comms.tick()
    answers = f"answers: {older} {newer}"
    assert not check(comms, "Yes", f"{TEAM} reply {newer}", answers).problems
    for to, header, right in [
        (f"reply {older}", answers, newer),
        ("top-level", answers, newer),
        (f"reply {reply}", "", older),
        (f"reply {direct}", "", DM),
    ]:
        (problem,) = check(comms, "Yes", f"{TEAM} {to}", header).problems
        assert problem.startswith("wrong thread")
        assert right in problem


def test_claims_are_held_against_live_github(comms, github):
    github.add(state="MERGED")
    reviewed = github.add(author="robin")
    reviewed.review("sam", "APPROVED")
    github.add(statusCheckRollup={"state": "FAILURE"})
    for text, header, expected in [
        (f"{PR}3 is up. CI is green.", "", "checks of acme/api#3 fail"),
        (f"All checks have passed on {PR}2", "", "do not exist"),
        (f"{PR}1 is still open", "", "is merged"),
        (f"<{PR}1|#1> is awaiting review", "", "is merged"),
        ("Nearly there", f"claims:\n- it isn't merged yet. | {PR}1", "is merged"),
        (f"Merged {PR}3", "", "is not merged"),
        (f"{PR}3 is approved", "", "is not approved"),
        (f"{PR}2 is up. <@{SAM}> could you take a look?", "", "sam has already reviewed"),
        (f"Over to you: {PR}2", "asks: Sam", "sam has already reviewed"),
        (f"See {PR}9", "", "does not exist"),
    ]:
        (problem,) = check(comms, text, header=header).problems
        assert expected in problem, text
    for text in (f"{PR}1 is merged, and {PR}3 is still open", f"I will deploy once {PR}3 is merged"):
        assert check(comms, text) == gate.Verdict()
    assert check(comms, f"CI is still red on {PR}3. I will merge once CI is green.") == gate.Verdict()
    reviewed.push()
    assert check(comms, f"<@{SAM}> please review {PR}2") == gate.Verdict()
    github.fail_next(502, "Bad gateway")
    assert check(comms, f"See {PR}2").unknown


def test_a_restated_review_is_a_reaction(comms, github):
    pull = github.add()
    assert check(comms, "", header=f"kind: react\nclaims:\n- reviewed | {PR}1").problems
    pull.review("robin", "APPROVED")
    assert check(comms, "", header=f"kind: react\nclaims:\n- reviewed | {PR}1").is_reaction
    assert check(comms, f"Approved {PR}1, left two nits").is_reaction
    assert check(comms, f"Approved {PR}1. Merge it after the freeze.") == gate.Verdict()
    assert "only restates" in check(comms, f"Approved {PR}1", f"{TEAM} top-level").problems[0]
