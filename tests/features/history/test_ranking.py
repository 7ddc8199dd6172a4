"""The order of the past sessions that a search finds."""

import pytest
from support.bare_hubs import bare_hub
from support.past_sessions import Transcript
from support.shell import write

from hub_checks.base.hub import Hub
from hub_checks.features.history import intake, search
from hub_checks.features.history.queries import Scope
from hub_checks.flows.operations.reranking import Reranker
from hub_checks.model.notes.privacy import Viewer

FILLER = "Then we went on to something else entirely. " * 45


@pytest.fixture
def root(home, tmp_path):
    root = tmp_path / "hub"
    bare_hub(root)
    write(root / ".hub/run.py", "")
    (root / ".git").mkdir()
    return root


def found(root, text, rerank=None, limit=5):
    intake.take_all(hub := Hub(str(root)))
    return [hit.summary.session for hit in search.search(Scope(Viewer(hub, None)), text, limit, rerank)]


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


def test_the_reranker_reorders_the_best_and_loses_none(root):
    def rerank(question, texts):
        return [10 if "number 3." in text else -10 for text in texts]

    for number in range(15):
        Transcript(f"s{number}", root).prompt(f"{'retry queue ' * (20 - number)}number {number}.")
    by_keyword = found(root, "retry queue", limit=20)
    assert (len(by_keyword), by_keyword[0]) == (15, "s0")
    assert found(root, "retry queue", rerank, limit=1) == ["s3"]
    assert found(root, "retry queue", rerank, limit=20) == ["s3", *(s for s in by_keyword if s != "s3")]
    assert found(root, "retry", rerank) == found(root, "retry")


def test_a_missing_model_leaves_the_order_of_the_keywords(root):
    Transcript("a", root).prompt("Drain the retry queue")
    Transcript("b", root).prompt("Join the queue")
    write(root / "hub.yml", (root / "hub.yml").read_text().replace('"off"', "auto"))
    reranker = Reranker(Hub(str(root)))
    assert found(root, "retry queue", reranker) == ["a", "b"]
    assert reranker.caveat.startswith("by keyword only: ")


@pytest.mark.parametrize(
    ("query", "line"),
    [("retry", "It retries twice."), ("max_idle", "Set `max_idle`."), ("totals", "See fetchTotals.")],
)
def test_the_snippet_is_the_line_with_the_word_in_any_form(root, query, line):
    Transcript("a", root).prompt(f"The max is 3.\nIt is idle.\nThe max is idle.\n{line}\nThat is all.")
    intake.take_all(hub := Hub(str(root)))
    assert [hit.snippet for hit in search.search(Scope(Viewer(hub, None)), query, 1)] == [line]
