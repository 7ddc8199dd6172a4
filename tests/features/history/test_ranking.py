"""The order of the past sessions that a search finds."""

import pytest
from support.bare_hubs import bare_hub
from support.past_sessions import Transcript
from support.shell import write

from hub_checks.base.hub import Hub
from hub_checks.features.history import intake, search
from hub_checks.features.history.queries import Scope
from hub_checks.model.notes.privacy import Viewer

FILLER = "Then we went on to something else entirely. " * 45


@pytest.fixture
def root(home, tmp_path):
    root = tmp_path / "hub"
    bare_hub(root)
    write(root / ".hub/run.py", "")
    (root / ".git").mkdir()
    return root


def found(root, text):
    intake.take_all(hub := Hub(str(root)))
    return [hit.summary.session for hit in search.search(Scope(Viewer(hub, None)), text, 5)]


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_words_that_are_far_apart_in_a_session_add_up(root, names):
    both, one = (Transcript(name, root).prompt(f"The webhook. {FILLER}") for name in names)
    both.answer(f"The signature. {FILLER}")
    one.answer(f"The calendar. {FILLER}")
    Transcript("other", root).prompt(f"The signature. {FILLER}").answer(FILLER)
    assert found(root, "webhook signature")[0] == both.name


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_a_session_that_keeps_to_the_subject_comes_before_one_that_touches_on_it(root, names):
    short, long = (Transcript(name, root).prompt(f"The webhook. {FILLER}") for name in names)
    long.answer(FILLER * 10)
    assert found(root, "webhook") == [short.name, long.name]


@pytest.mark.parametrize(
    ("query", "line"),
    [("retry", "It retries twice."), ("max_idle", "Set `max_idle`."), ("totals", "See fetchTotals.")],
)
def test_the_snippet_is_the_line_with_the_word_in_any_form(root, query, line):
    Transcript("a", root).prompt(f"The max is 3.\nIt is idle.\nThe max is idle.\n{line}\nThat is all.")
    intake.take_all(hub := Hub(str(root)))
    assert [hit.snippet for hit in search.search(Scope(Viewer(hub, None)), query, 1)] == [line]
